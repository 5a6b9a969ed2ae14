"""`league check` passes every game of ours, and catches a broken game for each property."""

import numpy as np
import pytest

import league
from league_envs import TERMINAL, make_game
from league_envs.core.registry import GAMES
from support.leagues import random_states
from support.own_games import EXAMPLES, edited, line_of

SMALL = {"go": "go:size=5"}
HEADER = """\
import random
import numpy as np
from league_envs import CHANCE, TERMINAL, Rules
from league_envs.core.hidden_game import Moves
from league_envs.games.kuhn import Kuhn
from league_envs.games.stormy_fate import StormyFate
from league_envs.games.tic_tac_toe import TicTacToe
"""
# The check that must fail, a part of its message, the game that is broken, and how.
BROKEN = [
    ("shapes", "int64 [50]; it must be an array, int32 [50]", "TicTacToe", """
    def player(self, states):
        return states[:, 2].copy()"""),
    ("purity", "changed its arguments", "TicTacToe", """
    def step(self, states, branches):
        states[:] = super().step(states, branches)
        return states"""),
    ("purity", "gave two answers", "TicTacToe", """
    def observe(self, states):
        return super().observe(states) / len(states)"""),
    ("legality", "lists a move twice", "TicTacToe", """
    def legal(self, states):
        return np.where((legal := super().legal(states)) == 8, 7, legal)"""),
    ("legality", "not over, but it lists no move", "TicTacToe", """
    def legal(self, states):
        return np.where((legal := super().legal(states)) == 8, -1, legal)"""),
    ("termination", "not over after 9 moves", "TicTacToe", """
    def player(self, states):
        return np.zeros(len(states), np.int32)
    def step(self, states, branches):
        return states.copy()"""),
    ("zero sum", "from -1 to 1 (max_payoff)", "TicTacToe", """
    def payoff(self, states):
        return 2 * super().payoff(states)"""),
    ("zero sum", "payoffs do not add up to 0", "Kuhn", """
    def terminal_values(self, states, reach):
        return super().terminal_values(states, reach) * np.array([[1], [0.9]])"""),
    ("features", "not below 216", "TicTacToe", """
    def patterns(self, states):
        return super().patterns(states) + 100"""),
    ("symmetries", "changes the legal moves", "TicTacToe", """
    def transform(self, states, symmetries):
        return super().transform(states, symmetries // 2)"""),
    ("symmetries", "changes these features", "TicTacToe", """
    def occupancy(self, states, movers):
        return (states[:, :1] >> np.arange(3) & 1).astype(np.float32)"""),
    ("notation", "each move needs a name of its own", "TicTacToe", """
    def format_move(self, state, branch):
        return str(branch // 2)"""),
    ("private moves", "not in `legal`", "Kuhn", """
    def moves(self, states):
        return (moves := super().moves(states))._replace(branch=moves.branch + 9)"""),
    ("privacy", "shown other hands", "Kuhn", """
    def observe(self, states):
        return super().observe(states) * np.float32(self.card / 2)
    card = 0
    def terminal_values(self, states, reach):
        self.card = reach[0, 0].argmax()
        return super().terminal_values(states, reach)"""),
    ("privacy", "what is dealt there is public", "StormyFate", """
    def initial(self, count=1):
        return np.array([[0, random.randrange(1000)] for _ in range(count)])
    state_width = 2"""),
    ("privacy", "gives player 0's hand away", "StormyFate", """
    def possible(self, states):
        return super().possible(states) & (np.arange(2) == 0)"""),
]  # fmt: skip


def faults(report):
    return {entry["name"]: entry["fault"] for entry in report["checks"] if entry["fault"]}


@pytest.mark.parametrize(
    "spec",
    [
        *(SMALL.get(name, name) for name in GAMES),
        *(str(EXAMPLES / name) for name in ("hex.py", "fast_hex.py", "high_card.py")),
    ],
)
def test_our_games_pass(spec):
    report = league.check(spec, games=6)
    assert (faults(report), report["passed"]) == ({}, True)
    assert {entry["outcome"] for entry in report["checks"]} == {"passed"}


@pytest.mark.parametrize(("check", "message", "base", "body"), BROKEN)
def test_a_broken_batched_game_is_caught_at_its_line(check, message, base, body, tmp_path):
    (path := tmp_path / "broken.py").write_text(f"{HEADER}class Broken({base}):{body}\n")
    found = faults(league.check(str(path)))
    assert list(found) == [check], found
    assert message in found[check]
    assert f"{path}, line {line_of(path, '    def ')}," in found[check]


@pytest.mark.parametrize(
    ("check", "message", "example", "old", "new"),
    [
        ("purity", "two results", "hex.py", "cells[move] = mover + 1",
         "move = __import__('random').choice(self.legal(state)); cells[move] = mover + 1"),
        ("legality", "each from 0 to 24", "hex.py", "return [cell for", "return [cell + 1 for"),
        ("legality", "within values", "hex.py", "mover + 1 if has_won", "7 if has_won"),
        ("legality", "not 0, 1, CHANCE", "hex.py", "- state.count(2)", "+ state.count(2)"),
        ("termination", "max_plies is 2", "high_card.py", "max_plies = 3", "max_plies = 2"),
        ("zero sum", "one number", "hex.py", "1 if state[-1] == 1 else -1", "1, 1"),
        ("zero sum", "max_payoff = 2", "high_card.py", "max_payoff = 4", "max_payoff = 2"),
        ("symmetries", "symmetry 1 changes what the last move does", "hex.py",
         "list(reversed(range(self.num_actions)))", "[c // 5 * 5 + 4 - c % 5 for c in range(25)]"),
        ("notation", "may hold no space", "hex.py", "}{move //", "} {move //"),
        ("notation", "the same name", "high_card.py", "str(card + 1)", "str(card // 2)"),
    ],
)  # fmt: skip
def test_a_broken_plain_game_is_caught(check, message, example, old, new, tmp_path):
    found = faults(league.check(str(edited(tmp_path, example, old, new))))
    assert list(found) == [check], found
    assert message in found[check]


def test_chance_must_add_up(tmp_path):
    path = edited(
        tmp_path,
        "hex.py",
        "    def payoff",
        "    def chance(self, s): return [0.5]\n    def payoff",
    )
    path.write_text(
        path.read_text().replace("return TERMINAL if", "return -1 if not any(state) else -2 if")
    )
    assert "25 shares that add up to 1" in faults(league.check(str(path)))["legality"]


def test_an_exception_comes_with_moves_that_reproduce_it(tmp_path, cli):
    new = "1 / (state[0] != 2)\n        return [cell for"
    path = edited(tmp_path, "hex.py", "return [cell for", new)
    outcome, place = cli("check", path), f"{path}, line {line_of(path, '1 / (')}, in legal: Zero"
    assert outcome.code == 1 and place in outcome.out and "skipped purity" in outcome.out
    moves = outcome.out.partition("after the moves ")[2].splitlines()[0]
    assert place in cli("show", path, "--moves", moves).refusal


def test_training_refuses_a_broken_game_before_it_writes(tmp_path, cli):
    path = edited(tmp_path, "hex.py", "return [cell for", "return [cell + 1 for")
    assert "fails `league check` on legality" in cli("train", path, "--out", tmp_path / "r").refusal
    assert not (tmp_path / "r").exists()


def test_both_hex_examples_play_openspiels_hex():
    pyspiel = pytest.importorskip("pyspiel")
    games, rng = (
        [make_game(str(EXAMPLES / n)) for n in ("hex.py", "fast_hex.py")],
        np.random.default_rng(0),
    )
    for _ in range(40):
        peer = pyspiel.load_game("hex(board_size=5)").new_initial_state()
        states = [game.initial() for game in games]
        while not peer.is_terminal():
            for game, state in zip(games, states, strict=True):
                assert list(game.legal_moves(state[0]).values()) == peer.legal_actions()
            peer.apply_action(move := rng.choice(peer.legal_actions()))
            states = [g.step(s, np.int32([move])) for g, s in zip(games, states, strict=True)]
        for game, state in zip(games, states, strict=True):
            assert (game.player(state)[0], game.payoff(state)[0]) == (TERMINAL, peer.returns()[0])


def test_plain_features_tell_states_apart():
    game = make_game(str(EXAMPLES / "hex.py"))
    states = np.unique(random_states(game, 200, 3), axis=0)
    assert len(np.unique(game.patterns(states), axis=0)) == len(states) > 100
