"""The shipped chess and Go leagues, on positions that they never trained on."""

from functools import partial
from itertools import islice

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.evaluation.puzzles.marking import attempt
from league.evaluation.puzzles.puzzle import ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.recipes.presets import builtin_path, presets, resolve_config
from league.recipes.registry import agent_for

CHESS = "builtin:chess"


@pytest.mark.parametrize("name", ["chess", "go-9x9"])
def test_a_league_is_small_and_has_the_network_of_its_preset(name):
    shipped, preset = open_league(f"builtin:{name}").config, resolve_config(presets()[name])
    for section in "game", "network", "population", "search", "play":
        assert getattr(shipped, section) == getattr(preset, section)
    assert builtin_path(name).stat().st_size < 2_000_000


def test_chess_solves_far_more_lichess_puzzles_than_an_untrained_league(public_data):
    teams = [agent_for(open_league(spec)) for spec in ("untrained:chess", CHESS)]
    path = public_data / "chess-puzzles" / "lichess_11col.csv"
    puzzles = list(islice(read_puzzles(teams[0].game, path, ReadOptions()), 150))
    before, after = (attempt(puzzles, partial(t.choose, simulations=200))[0] for t in teams)
    assert np.mean(after - before) > 0.2


@pytest.mark.parametrize("name", ["chess", "go-9x9"])
def test_a_league_beats_random_play_every_time(name):
    assert league.match(f"builtin:{name}", "random", games=10, simulations=100)["wins"] == 10


def test_a_tempting_capture_that_stalemates_is_passed_over():
    position = "r1b5/pp1p1k2/2p4p/8/8/2q5/K7/4qR2 b - - 1 42"
    advice = league.load(CHESS).advise(position=position, simulations=200)
    assert advice.move != "e1f1"
    assert advice.value > 0.5


@pytest.mark.parametrize("member", [None, 1])
def test_a_bare_fen_gets_the_same_advice_as_its_moves(member):
    advise = partial(league.load(CHESS).advise, simulations=200, member=member)
    by_moves = advise("e2e4 e7e5 g1f3 b8c6 f1b5 a7a6")
    by_fen = advise(position="r1bqkbnr/1ppp1ppp/p1n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R w KQkq -")
    assert (by_fen.move, by_fen.value) == (by_moves.move, by_moves.value)


def test_there_is_advice_after_a_repetition_that_nobody_claimed(cli):
    moves = "g1f3 g8f6 f3g1 f6g8 " * 2
    move = cli("advise", CHESS, "--moves", moves, "--simulations", 60, "--json").json["move"]
    assert move in cli("show", "chess", "--json").json["legal_moves"]


def test_before_a_go_games_last_pass_advice_names_the_records_winner(public_data):
    team = league.load("builtin:go-9x9")
    for number in 10, 11, 13, 15:
        (path,) = (public_data / "go").glob(f"game_{number}_*")
        text = path.read_text()
        advice = team.advise(position=text[: text.rindex(";")] + ")", simulations=300)
        sign = 1 if "RE[" + "BW"[advice.player] in text else -1
        assert sign * advice.value > 0.5
        assert [c.value for c in advice.candidates if c.move == "pass"] == [sign]
