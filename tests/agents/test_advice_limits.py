"""What one question gets by default, what ends it, and what its numbers may claim."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.marking import Solver, mark
from league.recipes.registry import agent_for
from league.search.limits import Limits
from league.serving.thinking import Thinker
from league_envs import make_game
from support.own_games import EXAMPLES

MATES_IN_TWO = {
    "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1": "a1a6",
    "4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 1 1": "b3b8",
    "r2qkb1r/pp2nppp/3p4/2pNN1B1/2BnP3/3P4/PPP2PPP/R2bK2R w KQkq - 1 1": "d5f6",
    "r1bq2r1/b4pk1/p1pp1p2/1p2pP2/1P2P1PB/3P4/1PPQ2P1/R3K2R w KQ - 0 1": "d2h6",
    "6K1/pN2R1PQ/p7/r2k3r/N2n4/1P2p3/BB5p/2Rb2bq w - - 0 1": "c1c7",
}


@pytest.fixture(scope="module", params=["chess", "chess-alphazero"])
def chess_team(request):
    return league.load(f"builtin:{request.param}")


@pytest.mark.parametrize("fen", MATES_IN_TWO)
def test_the_default_finds_a_mate_in_two(chess_team, fen):
    advice = chess_team.advise(position=fen)
    assert (advice.move, advice.mate) == (MATES_IN_TWO[fen], 2)


def test_the_default_finds_a_pawn_breakthrough(chess_team):
    assert chess_team.advise(position="7k/ppp5/8/PPP5/8/8/8/7K w - - 0 1").move == "b5b6"


def test_one_question_gets_a_fixed_budget_that_follows_the_games_cost_and_batches_keep_theirs():
    games = "connect-four", "go", "go:size=19", f"{EXAMPLES}/fast_hex.py", f"{EXAMPLES}/hex.py"
    agents = [agent_for(open_league(f"untrained:{game}")) for game in games]
    small, middling, large, compiled, plain = (agent.advice_simulations for agent in agents)
    assert small > middling > large > 600 and compiled > plain > 600
    assert {agent.default_simulations for agent in agents} == {600}
    team = league.load("builtin:go-9x9")
    advice = team.advise("E5")
    assert advice == team.advise("E5") and advice.simulations > 5000


def test_a_cap_that_ends_a_timed_search_is_named(cli):
    asked = "advise", "builtin:connect-four", "--json", "--seconds"
    capped, timed = cli(*asked, 60, "--simulations", 500).json, cli(*asked, 0.02).json
    assert (capped["ended_by"], timed["ended_by"]) == ("simulations", None)
    assert "cap of 500 simulations" in capped["reason"]
    assert "above 0" in cli(*asked, 0).refusal


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_a_search_stops_at_a_limit_of_memory_and_says_so():
    command = f"ulimit -v 4000000; {sys.executable} -m league advise builtin:go-9x9 --json "
    said = subprocess.check_output(["sh", "-c", command + "--simulations 2000000"])
    advice = json.loads(said)
    assert advice["ended_by"] == "memory" and "limit of memory" in advice["reason"]


def test_moves_beside_a_proven_win_are_searched_too(chess_team):
    win, *others = chess_team.advise(position="6k1/5ppp/8/8/8/5bPq/5P1P/3R2K1 w - - 0 1").candidates
    assert (win.move, win.value) == ("d1d8", 1)
    assert others[0].value == others[-1].value == -1


@pytest.mark.parametrize("level", [1, 10])
def test_nobody_loses_to_a_bare_king(chess_team, level):
    for mover, never, sign in ("w", 2, 1), ("b", 0, -1):
        fen = f"8/8/4k3/8/8/4K3/4P3/8 {mover} - - 0 1"
        advice = chess_team.advise(position=fen, simulations=100, level=level, seed=0)
        assert advice.wdl[never] == 0 and sum(advice.wdl) == pytest.approx(1)
        assert advice.wdl[0] - advice.wdl[2] == pytest.approx(advice.value)
        assert min(sign * each.value for each in (*advice.candidates, *advice.members)) >= 0


def test_chess_rules_out_a_win_only_where_python_chess_does():
    chess, game, rng = pytest.importorskip("chess"), make_game("chess"), random.Random(0)
    ruled_out = 0
    for _ in range(400):
        board, men = chess.Board(None), ["K", "k", *rng.choices("NBRPnbrp", k=rng.randint(1, 3))]
        for square, man in zip(rng.sample(range(8, 56), len(men)), men, strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(man))
        board.turn = rng.random() < 0.5
        if board.is_valid():
            (can_win,) = game.can_win(game.parse_position(board.fen())[None])
            for colour, can in zip(chess.COLORS, can_win, strict=True):
                assert can or board.has_insufficient_material(colour)
                assert not (can and board.occupied_co[colour].bit_count() == 1)
                ruled_out += not can
    assert ruled_out > 50


@pytest.mark.parametrize(("patience", "least", "most"), [(1, 10, 12), (0.5, 5, 7), (9, 30, 32)])
def test_a_search_stretches_the_target_but_never_the_limit(monkeypatch, patience, least, most):
    """By a clock that ticks once for each slice."""
    agent, slices = agent_for(open_league("builtin:connect-four")), []
    kind = type(agent.begin_search(agent.game.initial(), member=0).search)
    monkeypatch.setattr(kind, "patience", lambda _: slices.append(1) or patience)
    monkeypatch.setattr(Limits, "elapsed", property(lambda _: len(slices)))
    Thinker(agent, member=0).think(agent.game.initial()[0], Limits(30, target_seconds=10))
    assert least <= len(slices) <= most


def test_no_solver_is_charged_for_the_first_search(monkeypatch):
    agent, clock = agent_for(open_league("untrained:connect-four")), [0.0]
    choose, puzzle = agent.choose, next(generate_puzzles(agent.game, 0))

    def slow_at_first(*arguments, **options):
        clock[0] += 1 if clock[0] else 100
        return choose(*arguments, **options)

    monkeypatch.setattr(agent, "choose", slow_at_first)
    monkeypatch.setattr("time.process_time", lambda: clock[0])
    marks = mark(agent, [puzzle], [Solver(20), Solver(20, member=0)]).marks
    assert np.concatenate([own.seconds for own in marks.values()]).tolist() == [1, 1]
