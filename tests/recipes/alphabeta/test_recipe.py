"""The alpha-beta recipe through the loop that every recipe shares, and as people use it."""

import subprocess
import sys
from pathlib import Path

import chess
import numba
import numpy as np
import pytest

import league
from league.agents.perfect.timed_search import search_within
from league.recipes.alphabeta.targets import intrinsic_returns
from league.recipes.presets import read_source, resolve_config
from league.search.interface import Scope
from league.search.limits import Limits
from league_envs import InputError, make_game
from support.alphabeta import CHESS, CONNECT_FOUR, agent_of, random_states

OTHELLO = str(Path(__file__).parents[3] / "examples" / "othello.py")
ALONE = {"cluster.workers": 0, "tracking.yardstick_seconds": 1000, "self_play.games": 32}


def one_state_check(game):
    return next(c for c in league.check(game, games=3)["checks"] if c["name"] == "one-state rules")


@pytest.mark.parametrize("game", ["chess", "chess960", "connect-four"])
def test_our_one_state_rules_pass_the_checker(game):
    assert one_state_check(game)["outcome"] == "passed"


@pytest.mark.slow
def test_a_users_compiled_game_is_checked_learned_resumed_and_warm_started(tmp_path):
    assert one_state_check(OTHELLO)["outcome"] == "passed"
    settings = ALONE | {"recipe": "alphabeta", "search.simulations": 4, "replay.minimum": 1000}
    run = tmp_path / "run"
    first = league.train(OTHELLO, run, overrides=settings | {"max_games": 30})
    league.export(run, tmp_path / "early.safetensors")
    later = league.train(OTHELLO, run, overrides={"max_games": 600})
    assert later.learner_steps > first.learner_steps > 0
    result = league.match(run, tmp_path / "early.safetensors", games=40, simulations=8)
    assert result["score"] > 0.7
    child = tmp_path / "child"
    league.train(OTHELLO, child, parent=run, overrides=ALONE | {"max_steps": 0})
    own, parents = (league.load(each).advise("d3", simulations=50) for each in (child, run))
    assert own.candidates == parents.candidates


def test_othello_has_the_published_counts_of_paths():
    game = make_game(OTHELLO)
    states, counts = game.initial(), []
    for _ in range(7):
        legal = game.legal(states)
        rows, slots = np.nonzero(legal >= 0)
        states = game.step(states[rows], legal[rows, slots])
        counts.append(len(states))
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092]


def test_the_checker_names_a_fault_in_one_state_rules(tmp_path):
    broken = tmp_path / "broken.py"
    broken.write_text(Path(OTHELLO).read_text().replace("num_kinds=64", "num_kinds=20"))
    assert "not below num_kinds" in one_state_check(str(broken))["fault"]


@pytest.mark.slow
def test_chess960_trains_with_snapshots_and_keeps_legal_records(tmp_path):
    import chess.pgn

    settings = {"game": "chess960", "self_play.records": True, "search.simulations": 2}
    settings |= {"population.snapshot_share": 0.5, "population.snapshot_steps": 5}
    settings |= {"max_games": 150, "replay.minimum": 500}
    assert league.train("chess", tmp_path, overrides=ALONE | settings).learner_steps > 10
    with (tmp_path / "games.pgn").open() as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert len(games) >= 150 and not any(game.errors for game in games)
    assert any("snapshot" in game.headers["White"] + game.headers["Black"] for game in games)
    assert any(len(game.board().piece_map()) < 12 for game in games)


@pytest.mark.parametrize(
    ("config", "changes", "cause"),
    [
        ("chess", {"network.body": "tower"}, "chess-alphazero"),
        ("chess", {"network.width": 100}, "multiple of 64"),
        ("tic-tac-toe", {"recipe": "alphabeta"}, "one-state rules"),
    ],
)
def test_what_the_recipe_cannot_use_is_refused(config, changes, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        league.train(config, tmp_path, overrides=ALONE | changes)


def test_a_file_that_names_no_recipe_keeps_tree_search():
    own, preset = resolve_config({"game": "chess"}), resolve_config(read_source("chess-alphazero"))
    assert own == preset and own.recipe is None


def test_intrinsic_returns_follow_their_definition():
    lengths, rewards = np.array([4, 1, 5]), np.random.default_rng(0).random((10, 3), np.float32)
    returns, ends = intrinsic_returns(lengths, rewards), np.cumsum(lengths).repeat(lengths)
    for at, end in enumerate(ends):
        later = rewards[at:end] * 0.9 ** np.arange(end - at)[:, None]
        wanted = np.stack([later[::2].sum(axis=0), later[1::2].sum(axis=0)], axis=1)
        np.testing.assert_allclose(returns[at], wanted, rtol=1e-5)


def test_the_optimist_hopes_and_the_pessimist_fears_on_either_turn():
    agent = agent_of(CHESS)
    states = np.stack(random_states(agent.game, 10, 14, seed=1))
    for is_own_turn, sign in (True, 1), (False, -1):
        main, _, optimist, pessimist = (
            sign * agent.searcher.network.for_turns(states, is_own_turn).T
        )
        assert (optimist - main).mean() > 0.01 and (pessimist - main).mean() < -0.01


def test_each_thread_is_another_member_and_they_share_one_table():
    agent = agent_of(CHESS)
    scope = Scope(Limits(simulations=3000), threads=3)
    team_search = agent.begin_search(agent.game.initial(), scope=scope)
    search_within(agent.searcher, team_search, scope.limits, 3)
    (row,) = team_search.search.rows
    assert len({thread.worker["head"].tobytes() for thread in row.threads}) == 3
    assert all(thread.worker["finished_depth"] > 4 for thread in row.threads)
    assert team_search.spent()[0] == 3000


def test_every_candidate_has_its_own_value_and_a_legal_line():
    moves = "e4 e5 Nf3 Nc6 Bc4 Nf6"
    advice = league.load(CHESS).advise(moves)
    board = chess.Board(make_game("chess").format_position(make_game("chess").replay(None, moves)))
    values = {candidate.move: candidate.value for candidate in advice.candidates}
    assert values.keys() == {move.uci() for move in board.legal_moves}
    assert list(values.values()) == sorted(values.values(), reverse=True)
    assert values["c4a6"] < advice.value - 0.2 < values["d2d3"]
    for candidate in advice.candidates:
        assert len(candidate.line) > 2
        board.variation_san(map(chess.Move.from_uci, candidate.line))
    assert len(advice.members) == 4 and sum(advice.wdl) == pytest.approx(1)


@pytest.mark.parametrize("rule", ["joint", "visit", "value", "lcb", "gap"])
def test_every_rule_takes_a_hanging_queen(rule):
    assert league.load(CHESS).advise("e4 e5 Nf3 Qh4", rule=rule, simulations=400).move == "f3h4"


def test_the_won_pawn_ending_is_kept_won():
    advice = league.load(CHESS).advise(position="3k4/8/8/8/8/8/3KP3/8 w - - 0 1")
    assert advice.candidates[0].san in ("Ke3", "Kd3", "Kc3", "Kc2") and advice.wdl[2] == 0


def test_leagues_join(tmp_path):
    league.join(CONNECT_FOUR, CONNECT_FOUR, out=tmp_path / "both.safetensors")
    both, one = league.load(tmp_path / "both.safetensors"), league.load(CONNECT_FOUR)
    assert both.advise("44", member=one.members + 2, simulations=99).value == (
        one.advise("44", member=2, simulations=99).value
    )
    with pytest.raises(InputError, match="different ways"):
        league.join(CONNECT_FOUR, "builtin:connect-four")


def test_a_later_process_compiles_nothing_and_loads_no_torch():
    program = (
        "import sys, league; from league.search.alphabeta import deepening\n"
        f"league.load('{CHESS}').advise('e4', simulations=20)\n"
        "print(len(deepening.search.stats.cache_misses), 'torch' in sys.modules)"
    )
    league.load(CHESS).advise("e4", simulations=20)
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == [
        "0",
        "False",
    ]


def test_a_kernel_is_compiled_anew_only_when_the_rules_change(tmp_path):
    def name_with(old, new):
        file = tmp_path / f"game{len(new)}.py"
        file.write_text(Path(OTHELLO).read_text().replace(old, new))
        return numba.typeof(make_game(str(file)).state_rules()).name

    usual = numba.typeof(make_game(OTHELLO).state_rules()).name
    assert name_with("# Each side sees", "# A comment.") == usual
    assert name_with("CORNERS = 0x81", "CORNERS = 0x18") != usual
