import csv
from dataclasses import replace

import numpy as np
import pytest

import league
from league.agents.requests import Turn
from league.api.loading import open_league
from league.evaluation.matches.teams import LeaguePlayer
from league.evaluation.openings.choice import choose_specialists, estimate_gain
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


def test_all_openings_are_the_published_counts_of_positions():
    four, chess = make_game("connect-four"), make_game("chess")
    assert [len(all_openings(four, depth)) for depth in (0, None, 3, 4)] == [1, 49, 238, 1120]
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


def test_the_command_stores_its_table_and_repeats_itself(cli, tmp_path):
    book, file, page = tmp_path / "book.csv", tmp_path / "team", tmp_path / "page.html"
    book.write_text("name,moves\n=1+1<b>,1 5 9\nagain,9 5 1\ncentre,5\n")
    first = ["untrained:tic-tac-toe", book, "--out", file, "--report", page]
    result = cli("openings", *first, *QUICK, "--json").json
    assert [row["name"] for row in result["openings"]] == ["=1+1<b>", "centre"]
    assert result["games"] == 40 >= result["distinct_games"] > 5
    assert result["elo_interval"][0] < result["elo"] < result["elo_interval"][1]
    assert league.load(file).advise("5").member == result["openings"][1]["specialists"][1]
    assert "=1+1&lt;b&gt;" in page.read_text()
    assert list(csv.reader(page.with_suffix(".csv").open()))[1][0] == "'=1+1<b>"
    assert cli("openings", file, book, *QUICK, "--json").json == result
    assert "Stored in" in cli("openings", file, "--depth", 1, *QUICK).out
    assert len(open_league(file).specialists.openings) == 9
    assert "exists" in cli("openings", *first).refusal


def test_a_hidden_game_gets_one_specialist_for_each_seat(cli, tmp_path):
    result = cli("openings", "untrained:kuhn", *QUICK, "--out", tmp_path / "team", "--json").json
    [row] = result["openings"]
    assert league.load(tmp_path / "team").advise(hand="K").member == row["specialists"][0]
    assert "from the deal on" in cli("openings", "untrained:kuhn", "--depth", 2).refusal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--seeds", 1], "left out"), (["--depth", 10], "is over"), (["--log"], "not a run folder")],
)
def test_a_bad_request_is_refused(cli, arguments, message):
    assert message in cli("openings", "untrained:tic-tac-toe", *arguments).refusal


def test_the_choice_is_tried_on_a_separately_trained_league(cli):
    quick = {"depth": 1, "seeds": 2, "simulations": 8, "store": False}
    weak = league.openings("untrained:connect-four", against="builtin:connect-four", **quick)
    assert weak["against"]["specialists"]["high"] < -100 > weak["against"]["member_0"]["high"]
    refused = cli("openings", "untrained:connect-four", "--against", "builtin:chess").refusal
    assert "plays chess, not connect-four" in refused
