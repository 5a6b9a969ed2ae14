import hashlib
import re

import numpy as np
import pytest
from scipy.sparse import csgraph

from league_base.errors import InputError
from league_envs.core.registry import make_game, recorded_game
from league_envs.games.scotland_yard.city import _Dice, generate_city
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.map_file import pack_map, read_map, unpack_map

PACKED_VILLAGE = "packed1-711121118110711111111111121333114124"


@pytest.fixture
def village(fixtures):
    return (fixtures / "scotland-yard" / "village.txt").read_text()


def read(text, folder, encoding="utf-8"):
    (path := folder / "Map.txt").write_bytes(text.encode(encoding))
    return read_map(path)


def test_the_generator_draws_splitmix64s_published_numbers():
    dice = _Dice(0)
    assert [dice.below(1 << 64) for _ in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize(
    ("seed", "stations", "digest"), [(0, 199, "54721533152d902b"), (7, 40, "52ad98877a9baa0f")]
)
def test_a_city_never_changes(seed, stations, digest):
    """Stored leagues name their map by its seed."""
    packed = pack_map(generate_city(seed, stations))
    assert hashlib.sha256(packed.encode()).hexdigest()[:16] == digest


@pytest.mark.parametrize("stations", [12, 13, 30, 75, 199])
def test_every_city_is_a_sound_map(stations):
    cities = [generate_city(seed, stations) for seed in range(4)]
    assert len(set(map(pack_map, cities))) == 4
    for city in cities:
        assert unpack_map(pack_map(city)) == city  # which checks that it is connected
        assert {s for pair in city.links["taxi"] for s in pair} == set(range(1, stations + 1))
        assert all(city.links.values())


def test_the_default_city_is_like_london(public_data):
    london = ScotlandYard(map=str(public_data / "scotland-yard" / "london.txt"))
    city = make_game("scotland-yard")
    for game in london, city:
        assert [len(pairs) for pairs in game.map.links.values()] == [343, 99, 20, 3]
        assert (game.num_private, game.distances.max(), game.is_large) == (199, 10, True)
        assert len(set(game.map.start_cards)) == 18
    assert city.distances.mean() == pytest.approx(london.distances.mean(), rel=0.05)
    assert len(london.spec) < 1200


def test_distances_and_adjacency_agree_with_scipy():
    game = make_game("scotland-yard:stations=60,seed=3")
    origin, linked = np.repeat(np.arange(60), np.diff(game.first)), np.zeros((60, 60))
    for kind, pairs in enumerate(game.map.links.values()):
        ends = np.stack([origin, game.destination], axis=1)[game.transport == kind] + 1
        assert set(map(tuple, ends)) == {*pairs, *(pair[::-1] for pair in pairs)}
    linked[origin[game.transport < 3], game.destination[game.transport < 3]] = 1
    np.testing.assert_array_equal(game.distances, csgraph.shortest_path(linked))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.upper().replace("\n", "\r\n"),
        lambda text: "My map, 2 of 3\n\nstart,end,type\n" + text.replace(" ", ",") + ",,\n",
        lambda text: re.sub(r"(\d) (\d) (\w+)\n", r'"\3";\2.0;\1.0\n', text),
        lambda text: text.replace(" ", "\t").replace("ferry", "water").replace("taxi", "T"),
        lambda text: (
            text.replace("start 1 2 3", "Start cards: 3, 2, 1\nstart") + "2 1 taxi # again"
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_reads_the_same_however_it_was_saved(village, resave, encoding, tmp_path):
    assert read(resave(village), tmp_path, encoding) == unpack_map(PACKED_VILLAGE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 2 taxi", "1 2 taxy", r", line 2: 'taxy' is not a transport. Did you mean 'taxi'\?"),
        ("1 2 taxi", "l 2 taxi", ", line 2: 'l' is not a station"),
        ("1 2 taxi", "about 1 2 taxi", ", line 2: expected two stations"),
        ("1 2 taxi", "1 2", ", line 2: expected two stations and a transport"),
        ("3 4 taxi", "3 4 5 taxi", ", line 4: expected two stations"),
        ("3 4 taxi", "and so on", ", line 4: 'and' is not a station"),
        ("3 4 taxi", "0 4 taxi", ", line 4: '0' is not a station; number them from 1 to 500"),
        ("3 4 taxi", "3 501 taxi", ", line 4: '501' is not a station"),
        ("3 4 taxi", "#REF! 4 taxi", ", line 4: '#ref!' is not a station"),
        ("3 4 taxi", "3 3 taxi", ", line 4: station 3 is linked to itself"),
        ("3 4 taxi", "3 40 taxi", ": station 9 has no link, though the numbers run to 40"),
        ("3 4 taxi", "9 10 taxi", ": station 9 is cut off from station 1"),
        ("3 4 taxi", "3 9 ferry", ": station 9 is cut off"),
        ("start 1", "start 9", ", line 14: start card 9 is not a station"),
        ("start 1", "start 2", ", line 14: start card 2 is given twice"),
    ],
)
def test_a_broken_map_gets_an_error_that_names_the_place(village, old, new, message, tmp_path):
    with pytest.raises(InputError, match=re.escape(str(tmp_path / "Map.txt")) + message):
        read(village.replace(old, new), tmp_path)


def test_empty_missing_and_oversized_maps_are_refused(tmp_path):
    with pytest.raises(InputError, match="has no links"):
        read("from,to,transport\n", tmp_path)
    with pytest.raises(InputError, match="past the limit of 2,500"):
        read("".join(f"{a} {b} bus\n" for a in range(1, 80) for b in range(1, a)), tmp_path)
    with pytest.raises(InputError, match=r"cannot read .*absent\.txt"):
        make_game(f"scotland-yard:map={tmp_path}/absent.txt")


def test_a_files_map_travels_in_the_spec(village, tmp_path):
    (path := tmp_path / "Village.TXT").write_text(village)
    game = make_game(spec := f"scotland-yard:map={path},detectives=2")
    assert game.spec == f"scotland-yard:map={PACKED_VILLAGE},detectives=2"
    path.write_text(village + "3 7 bus")
    assert make_game(spec).spec != game.spec
    for stored in spec, f"Scotland_Yard: map=city, MAP = {path}":
        with pytest.raises(InputError, match="may not name a path"):
            recorded_game(stored)
    path.unlink()
    assert recorded_game(game.spec).map == game.map


def test_a_damaged_packed_map_is_refused_or_is_still_a_sound_map():
    start, refused = len("packed1-"), 0
    for end in range(start, len(PACKED_VILLAGE)):
        with pytest.raises(InputError, match="damaged or cut short"):
            unpack_map(PACKED_VILLAGE[:end])
        for character in "09uZ/":
            try:
                board = unpack_map(PACKED_VILLAGE[:end] + character + PACKED_VILLAGE[end + 1 :])
            except InputError:
                refused += 1
            else:
                assert ScotlandYard(map=pack_map(board), detectives=1).distances.max() < 127
    assert refused > 100
