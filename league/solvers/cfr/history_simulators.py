"""A simulator for any game, through the history protocol."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from league.solvers.sequence_form.walk import DecisionPoints
from league_base.arrays import Array, Doubles, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.core.hidden_game import HiddenGame
from league_envs.tabular.histories import HistoryGame, NativeHistories, Node
from league_envs.tabular.simulators import (
    NO_REFERENCE_COUNTS,
    Entered,
    Simulator,
    uniform,
)
from league_envs.tabular.solvable import Solvable
from league_envs.tabular.transit import Transit

MAX_COPIED_HISTORIES = 20_000
MAX_DEPTH = 100_000
_PLAYER, _WIDTH, _FIRST_CHILD, _POINT = range(4)
_PAYOFF, _CUMULATIVE = range(2)


def simulator_for(game: Solvable) -> Simulator:
    if isinstance(game, Transit):
        raise InputError("transit is built as flows and has no tree to sample; use --method dcfr")
    histories = NativeHistories(game) if isinstance(game, HiddenGame) else game
    return CopiedSimulator.of(histories) or LiveSimulator(histories)


class _HistorySimulator(Simulator):
    """The major key is the number of the player's decision point."""

    def __init__(self, game: HistoryGame) -> None:
        self.game, self.spec, self.digest = game, game.spec, game.digest
        self.points = DecisionPoints(game.spec), DecisionPoints(game.spec)

    def describe(self, player: int, major: int, minor: int) -> tuple[str, Sequence[str]]:
        return self.points[player].names[major]

    def _point(self, node: Node, sequences: tuple[int, int]) -> tuple[int, list[tuple[int, int]]]:
        """The node's decision point, and both players' sequences after each of its moves."""
        if node.player < 0:
            return 0, [sequences] * node.width
        point, first = self.points[node.player].enter(node, sequences[node.player])
        played = range(first, first + node.width)
        return point, [(sequences[0], s) if node.player else (s, sequences[1]) for s in played]


class CopiedSimulator(_HistorySimulator):
    """A tiny game, copied into arrays so that sampling it needs no Python."""

    @classmethod
    def of(cls, game: HistoryGame) -> "CopiedSimulator | None":
        self, rules, amounts = cls(game), [], []
        queue, depth = [(game.root(), (0, 0), 1.0, 0)], 0
        for history, sequences, cumulative, depth in queue:  # The list grows as it is read.
            node = game.node(history)
            if len(queue) + node.width > MAX_COPIED_HISTORIES:
                return None
            point, after = self._point(node, sequences)
            rules.append((node.player, node.width, len(queue), point))
            amounts.append((node.payoff, cumulative))
            totals = np.cumsum(node.probabilities or [0.0] * node.width)
            queue += [
                (game.child(history, k), after[k], t, depth + 1) for k, t in enumerate(totals)
            ]
        self.enter, self.path = _enter_copy, np.zeros((depth + 1, 2), dtype=np.int64)
        self.rules, self.amounts = np.array(rules, dtype=np.int64), np.array(amounts)
        return self


@kernel(**NO_REFERENCE_COUNTS)
def _enter_copy(
    rules: States, amounts: Doubles, path: States, depth: int, index: int, noise: int
) -> Entered:
    node = rules[path[depth - 1, 0], _FIRST_CHILD] + index if depth else 0
    draws = path[depth - 1, 1] if depth else 0
    while rules[node, _PLAYER] == CHANCE:
        last, draw = rules[node, _FIRST_CHILD] + rules[node, _WIDTH] - 1, uniform(noise, draws)
        node, draws = rules[node, _FIRST_CHILD], draws + 1
        while node < last and amounts[node, _CUMULATIVE] <= draw:
            node += 1
    path[depth, 0], path[depth, 1] = node, draws
    return rules[node, _PLAYER], rules[node, _WIDTH], rules[node, _POINT], 0, amounts[node, _PAYOFF]


class LiveSimulator(_HistorySimulator):
    """Calls the game's own Python rules at every step."""

    def __init__(self, game: HistoryGame) -> None:
        super().__init__(game)
        self.enter, self.rules = self._enter, np.zeros((0, 0), dtype=np.int64)
        self.path = np.zeros((MAX_DEPTH, 0), dtype=np.int64)
        self._stack: list[tuple[Any, list[tuple[int, int]], int]] = []

    def _enter(
        self, rules: States, amounts: Doubles, path: States, depth: int, index: int, noise: int
    ) -> Entered:
        game = self.game
        del self._stack[depth:]
        if depth:
            parent, after, draws = self._stack[-1]
            history, sequences = game.child(parent, index), after[index]
        else:
            history, sequences, draws = game.root(), (0, 0), 0
        while (node := game.node(history)).player == CHANCE:
            totals = np.cumsum(node.probabilities[:-1])
            history = game.child(history, int((totals <= uniform(noise, draws)).sum()))
            draws += 1
        if node.player != TERMINAL and depth == MAX_DEPTH - 1:
            raise InputError(f"a game of {self.spec} is past the limit of {MAX_DEPTH:,} moves")
        point, after = self._point(node, sequences)
        self._stack.append((history, after, draws))
        return node.player, node.width, point, 0, node.payoff

    def known_points(self) -> Array:
        """The decision points met so far, as bytes for a checkpoint."""
        known = [[points.names, points.parents] for points in self.points]
        return np.frombuffer(json.dumps(known).encode(), dtype=np.uint8)

    def recall(self, known: Array) -> None:
        for player, (names, parents) in enumerate(json.loads(known.tobytes())):
            for (information, actions), parent in zip(names, parents, strict=True):
                self.points[player].enter(Node(player, information, actions), parent)
