"""An exact solver that knows only the rules: alpha-beta with a table, and expectation at chance.

Each search is a generator that yields the move it wants played. So many run in step, and the rules
are called once for all of them.
"""

from collections import Counter
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from league_base.arrays import State, States
from league_envs.core.game import CHANCE, PAD, TERMINAL, Game

Results = dict[int, float]  # Each legal move's exact payoff for the mover.
_MAX_PLIES = 64  # A search that goes deeper has no hope of finishing.


class _Node(NamedTuple):
    state: State
    player: int
    payoff: float  # Player 0's
    moves: list[int]


Found = TypeVar("Found")
_Task = Generator[tuple[State, int], _Node, Found]


class _OutOfReachError(Exception):
    """The nodes are used up, or the line is too long."""


def solve_backward(game: Game, lines: Sequence[States], nodes: int) -> list[list[Results]]:
    """Each line's positions, from its last to the earliest that `nodes` in all can solve.

    The game's own solver is used if it has one, with that many nodes for each position.
    """
    if game.solvable_plies is None:
        return solve_by_rules(game, lines, nodes)
    solved: list[list[Results]] = [[] for _ in lines]
    for line, found in zip(lines, solved, strict=True):
        for state in line[::-1]:
            if (results := game.solve_moves(state, nodes)) is None:
                break
            found.append(results)
    return solved


def solve_by_rules(game: Game, lines: Sequence[States], nodes: int) -> list[list[Results]]:
    solved: list[list[Results]] = [[] for _ in lines]
    tasks = [
        _Search(game, nodes).solve_each(_nodes_of(game, line)[::-1], found)
        for line, found in zip(lines, solved, strict=True)
    ]
    children: Sequence[Any] = [None] * len(tasks)
    while True:
        waiting = []
        for task, child in zip(tasks, children, strict=True):
            try:
                waiting.append((task, *task.send(child)))
            except (StopIteration, _OutOfReachError):
                continue
        if not waiting:
            return solved
        tasks, states, moves = map(list, zip(*waiting, strict=True))
        children = _nodes_of(game, game.step(np.array(states), np.array(moves, np.int32)))


def _nodes_of(game: Game, states: States) -> list[_Node]:
    legal = game.legal(states)
    counts = (legal != PAD).sum(axis=1)
    rows = legal[:, : counts.max(initial=0)].tolist()
    moves = [row[:count] for row, count in zip(rows, counts.tolist(), strict=True)]
    players, payoffs = game.player(states).tolist(), game.payoff(states).tolist()
    return list(map(_Node, states, players, payoffs, moves))


class _Search:
    """Values are player 0's, since turns need not alternate."""

    def __init__(self, game: Game, nodes: int) -> None:
        self._game, self._top, self._nodes_left = game, game.max_payoff, nodes
        self._bounds: dict[bytes, tuple[float, float]] = {}
        self._cutoffs = Counter[int](), Counter[int]()  # by player and move, to order moves

    def solve_each(self, positions: Sequence[_Node], solved: list[Results]) -> _Task[None]:
        for node in positions:
            results, sign = {}, 1 - 2 * node.player
            for move in node.moves:
                child = yield node.state, move
                results[move] = sign * (yield from self._value(child, -self._top, self._top, 1))
            solved.append(results)

    def _value(self, node: _Node, low: float, high: float, ply: int) -> _Task[float]:
        """Exact if it is between `low` and `high`, and else a bound."""
        self._nodes_left -= 1
        if self._nodes_left < 0 or ply > _MAX_PLIES:
            raise _OutOfReachError
        if node.player == TERMINAL:
            return node.payoff
        key = node.state.tobytes()
        floor, ceiling = self._bounds.get(key, (-self._top, self._top))
        if floor >= high or floor == ceiling:
            return floor
        if ceiling <= low:
            return ceiling
        if node.player == CHANCE:
            floor = ceiling = value = yield from self._expectation(node, ply)
        else:
            low, high = max(low, floor), min(high, ceiling)
            value = yield from self._best(node, low, high, ply)
            floor, ceiling = value if value > low else floor, value if value < high else ceiling
        self._bounds[key] = floor, ceiling
        return value

    def _best(self, node: _Node, low: float, high: float, ply: int) -> _Task[float]:
        cutoffs, is_first = self._cutoffs[node.player], node.player == 0
        best, nodes_before = -self._top if is_first else self._top, self._nodes_left
        for move in sorted(node.moves, key=cutoffs.__getitem__, reverse=True):
            child = yield node.state, move
            value = yield from self._value(child, low, high, ply + 1)
            if is_first:
                best, low = max(best, value), max(low, value)
            else:
                best, high = min(best, value), min(high, value)
            if low >= high:
                cutoffs[move] += (nodes_before - self._nodes_left).bit_length()
                break
        return best

    def _expectation(self, node: _Node, ply: int) -> _Task[float]:
        total, chances = 0.0, self._game.chance(node.state[None])[0].tolist()
        for move, chance in zip(node.moves, chances, strict=False):
            child = yield node.state, move
            total += chance * (yield from self._value(child, -self._top, self._top, ply + 1))
        return total
