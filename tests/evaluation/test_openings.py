import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import league
from league.agents.requests import Turn
from league.api.loading import open_league
from league.api.measure import openings as measuring
from league.api.measure.specialist_store import SpecialistStore
from league.evaluation.intervals import Estimate
from league.evaluation.matches.teams import LeaguePlayer
from league.evaluation.openings.choice import choose_specialists, estimate_gain
from league.evaluation.openings.confirmation import confirm, gaining_specialists
from league.evaluation.openings.listing import all_openings
from league.population.specialists import Specialists, Specialty, opening_key
from league.recipes.registry import agent_for
from league.serving.thinking import Thinker
from league.serving.uci.commands import Options
from league.serving.uci.engine import UciEngine
from league.storage.league_file import pack_league
from league_envs import make_game

QUICK = ["--seeds", 2, "--simulations", 4]


def scores_from(odds, rng, seeds=6):
    return (rng.random((*odds.shape, seeds)) < odds[..., None]).astype(float)


def test_members_of_equal_strength_gain_nothing_and_the_interval_says_so():
    rng = np.random.default_rng(0)
    edges = rng.uniform(-0.3, 0.3, (40, 1, 1)) * np.array([1, -1])[:, None]
    tables = [scores_from(np.broadcast_to(0.5 + edges, (40, 2, 5)), rng) for _ in range(400)]
    values, lows, highs = np.array([estimate_gain(table) for table in tables]).T
    assert abs(values.mean()) < 3 * values.std() / 400**0.5
    assert 0.92 < np.mean((lows <= 0) & (highs >= 0)) < 0.99
    assert np.mean([table.mean(axis=3).max(axis=2) for table in tables]) > 0.65  # The naive figure.


def test_real_specialists_are_found_and_the_interval_covers_their_gain():
    rng, covered = np.random.default_rng(1), []
    for _ in range(300):
        odds = np.clip(rng.normal(0.5, 0.15, (40, 2, 5)), 0, 1)
        odds[:, :, 0] = 0.5
        table = scores_from(odds, rng)
        chosen = choose_specialists(table[..., 1:], looks_ahead=False)
        truth = np.take_along_axis(odds, chosen[..., None], axis=2).mean()
        gain = estimate_gain(table)
        covered.append(gain.low <= 400 * np.log10(truth / (1 - truth)) <= gain.high)
    assert truth > 0.53
    assert np.mean(covered) > 0.92


def test_all_openings_are_the_published_counts_of_positions_less_mirror_images():
    four, chess = make_game("connect-four"), make_game("chess")
    assert [len(all_openings(four, depth)) for depth in (0, None, 3, 4)] == [1, 25, 121, 568]
    assert [len(all_openings(make_game("tic-tac-toe"), d)) for d in (1, 2, 3)] == [3, 12, 38]
    assert len(all_openings(make_game("go:size=9"), 1)) == 15 + 1  # With the pass.
    assert len(all_openings(chess, 3)) == 5362


def with_specialist(name, moves, members):
    base, game = open_league(f"untrained:{name}"), make_game(name)
    row = Specialty(opening_key(game, game.replay(moves=moves)), "line", 4, members)
    return replace(base, specialists=Specialists((row,)))


def test_advice_and_matches_use_the_specialist_transpositions_included(tmp_path):
    team = with_specialist("connect-four", "1234", [3, 2])
    (tmp_path / "team").write_bytes(pack_league(team))
    loaded, player = (
        league.load(tmp_path / "team"),
        LeaguePlayer(agent_for(team), 20, None, None, None),
    )
    for moves, member in ("1234", 3), ("3214", 3), ("34125", 2), ("341256", 3):
        advice = loaded.advise(moves, simulations=20)
        assert (advice.member, advice.rule) == (member, "opening")
        states, branches = team.game.history(None, moves)
        turn = Turn(None, tuple(branches), states[-1], len(moves) % 2, 0, [])
        assert player.choose([turn]) == [int(advice.move) - 1]
    assert [loaded.advise(moves).rule for moves in ("123", "2134")] == [
        agent_for(team).check_rule(None)
    ] * 2
    assert loaded.advise("1234", rule="lcb").rule == "lcb"


def test_uci_uses_the_specialist_whatever_the_clocks_say():
    team, said = agent_for(with_specialist("chess", "e2e4 e7e5 g1f3 b8c6", [1, 1])), []
    commands = ["position startpos moves g1f3 b8c6 e2e4 e7e5 d2d4", "go nodes 20"]
    UciEngine(team, "test", Options(team), said.append).run(commands)
    assert "info string member 1" in said
    history = team.game.history(None, "e2e4 e7e5 g1f3 b8c6")[0]
    assert Thinker(team, rule="gap").after(team.game, history).member is None


def test_the_command_measures_changes_nothing_and_repeats_itself(cli, tmp_path):
    book, file, page = tmp_path / "book.csv", tmp_path / "team", tmp_path / "page.html"
    book.write_text("name,moves\n=1+1<b>,1 5 9\nagain,9 5 1\nmirrored,3 5 7\ncentre,5\n")
    first = ["untrained:tic-tac-toe", book, "--out", file, "--report", page]
    result = cli("openings", *first, *QUICK, "--json").json
    assert [row["name"] for row in result["openings"]] == ["=1+1<b>", "centre"]
    assert result["games"] == 40 >= result["distinct_games"] > 5
    assert result["elo_interval"][0] < result["elo"] < result["elo_interval"][1]
    assert result["stored"] is None and not open_league(file).specialists  # It is all noise.
    assert "=1+1&lt;b&gt;" in page.read_text()
    assert list(csv.reader(page.with_suffix(".csv").open()))[1][0] == "'=1+1<b>"
    before = file.read_bytes()
    assert cli("openings", file, book, *QUICK, "--json").json == result | {"out": None}
    assert "No clear gain" in cli("openings", file, book, *QUICK, "--store").out
    assert file.read_bytes() == before


def test_only_members_that_gain_on_other_seeds_are_kept_and_for_every_mirror_image():
    game, scores = make_game("tic-tac-toe"), np.full((3, 2, 3, 6), 0.5)
    scores[0, 1, 2] = 1  # After a corner, member 2 always wins.
    scores[1, 0, 1, 0] = 1  # After an edge, member 1 won once.
    table, _ = gaining_specialists(game, all_openings(game, 1), scores)
    found = {move: table.find(game, game.history(None, move)[0]) for move in "123456789"}
    assert found == dict.fromkeys("1379", 2) | dict.fromkeys("24568")
    assert table.find(game, game.history(None, "1 5")[0]) is None
    assert len(table.listed) == 1


LOPSIDED = {"depth": 2, "seeds": 3, "simulations": 2}


@pytest.fixture
def lopsided(tmp_path):
    """Its untrained member 0 plays every game, though its later members are strong."""
    team = open_league(league.join("untrained:connect-four", "builtin:connect-four"))
    start = Specialty(opening_key(team.game, team.game.initial()[0]), "start", 0, [0, 0])
    (tmp_path / "team").write_bytes(pack_league(replace(team, specialists=Specialists((start,)))))
    return tmp_path / "team"


def test_specialists_that_gain_are_stored_when_asked(lopsided, tmp_path):
    lopsided.chmod(0o640)
    before = lopsided.read_bytes()
    assert league.openings(lopsided, **LOPSIDED)["elo_interval"][0] > 0
    assert lopsided.read_bytes() == before
    result = league.openings(lopsided, store=True, **LOPSIDED)
    assert result["stored"] == str(lopsided) and result["confirmation"]["low"] > 0
    assert lopsided.stat().st_mode & 0o777 == 0o640
    team = league.load(lopsided)
    left, right = (team.advise(move, simulations=2) for move in ("23", "65"))
    assert (left.rule, left.member) == ("opening", right.member)
    team.puzzles([{"moves": "4453", "best": "3"}], simulations=20, report=tmp_path / "p.html")
    page = (tmp_path / "p.html").read_text()
    assert page.count("<th>23</th>") == 1 and "<th>65</th>" not in page


def test_specialists_that_beat_member_0_but_not_the_selector_are_not_stored(lopsided, monkeypatch):
    monkeypatch.setattr(measuring, "confirm", lambda *_: Estimate(-20, -60, 20))
    before = lopsided.read_bytes()
    assert league.openings(lopsided, store=True, **LOPSIDED)["stored"] is None
    assert lopsided.read_bytes() == before


def test_a_league_that_is_replaced_meanwhile_stays(lopsided, caplog):
    def replace_it(done, total):
        league.export("untrained:kuhn", lopsided, force=True)

    result = league.openings(lopsided, store=True, on_progress=replace_it, **LOPSIDED)
    assert result["stored"] is None and "changed while it was measured" in caplog.text
    assert league.load(lopsided).game == "kuhn"


def test_a_run_takes_specialists_unless_its_league_was_written_meanwhile(fixtures, tmp_path):
    run = shutil.copytree(fixtures / "runs" / "tic-tac-toe-v1", tmp_path / "run")
    first, second, measured = SpecialistStore(run), SpecialistStore(run), open_league(run)
    table = with_specialist("tic-tac-toe", "5", [1, 1]).specialists
    assert first.store(replace(measured, specialists=table)) == str(run)
    assert second.store(measured) is None
    assert league.load(run).advise("5", simulations=8).rule == "opening"


def test_only_a_run_or_a_writable_league_file_takes_specialists(cli, fixtures, tmp_path):
    run = shutil.copytree(fixtures / "runs" / "tic-tac-toe-v1", tmp_path / "run")
    checkpoint = shutil.copy(next(run.glob("checkpoints/*")), tmp_path)
    locked = league.export(run, tmp_path / "locked")
    locked.chmod(0o400)
    for source, cause in [
        (checkpoint, "not an exported league"),
        (run / "league.safetensors", "part of the run"),
        (locked, "read-only"),
        ("builtin:connect-four", "--out"),
    ]:
        assert cause in cli("openings", source, "--store", "--force").refusal
    (run / "league.safetensors").chmod(0o400)
    assert "read-only" in cli("openings", run, "--store").refusal


def test_a_hidden_game_gets_one_specialist_for_each_seat(cli, tmp_path):
    [row] = cli("openings", "untrained:kuhn", *QUICK, "--json").json["openings"]
    assert len(row["specialists"]) == 2
    team, scores = open_league("untrained:kuhn"), np.full((1, 2, 3, 4), 0.5)
    scores[0, 0, 2] = 1
    table, _ = gaining_specialists(team.game, all_openings(team.game, 0), scores)
    changed = replace(team, specialists=table)
    lead = confirm(agent_for(changed), agent_for(team), all_openings(team.game, 0), 2, seed=0)
    assert lead.low < lead.value < lead.high
    (tmp_path / "team").write_bytes(pack_league(changed))
    team = league.load(tmp_path / "team")
    assert [team.advise(moves, hand="K").member for moves in ("", "c")] == [2, 0]
    assert "from the deal on" in cli("openings", "untrained:kuhn", "--depth", 2).refusal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--seeds", 1], "left out"), (["--depth", 10], "is over"), (["--log"], "not a run folder")],
)
def test_a_bad_request_is_refused(cli, arguments, message):
    assert message in cli("openings", "untrained:tic-tac-toe", *arguments).refusal


def test_the_choice_is_tried_on_a_separately_trained_league(cli):
    quick = {"depth": 1, "seeds": 2, "simulations": 8}
    weak = league.openings("untrained:connect-four", against="builtin:connect-four", **quick)
    assert weak["against"]["specialists"]["high"] < -100 > weak["against"]["member_0"]["high"]
    refused = cli("openings", "untrained:connect-four", "--against", "builtin:chess").refusal
    assert "plays chess, not connect-four" in refused


def test_a_users_own_symmetries_fold_its_openings():
    game = make_game(f"{Path(__file__).parents[2]}/examples/hex.py:Hex")
    assert len(all_openings(game, 1)) == (game.num_actions + 1) // 2  # By a half turn.
