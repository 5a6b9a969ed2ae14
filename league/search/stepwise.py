"""The short way to write a search: as a generator, for one position."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from league.search.deadline import check_deadline
from league.search.interface import Progress, Scope, Search, Searcher, allowed_slots
from league.search.roots import Line, Roots
from league.search.values import first_values
from league_base.arrays import Array, Bools, Floats, Ints, State, States
from league_envs.core.game import PAD
from league_envs.own.faults import RulesError, locate

_NOISE = 0.05  # On each value that a noisy copy sees.

Steps = Iterator[Sequence[Line]]


class StepwiseSearcher(Searcher):
    """Batches, clocks, teams and noisy copies are seen to. A simulation is one evaluated state."""

    @abstractmethod
    def think(self, state: State, moves: list[int], evaluate: Callable[[States], Floats]) -> Steps:
        """Yield lines for some of `moves`, the best first, after each short step. Return when done.

        `evaluate` gives the values of any states for the player who is to move in `state`.
        """

    def begin(self, states: States, members: Ints, seeds: Array | None, scope: Scope) -> Search:
        return _Stepwise(self, states, members, seeds, scope)

    def advance(self, steps: Steps) -> Sequence[Line] | None:
        """A method, so that a plug-in's fault within its generator is told with its line."""
        return next(steps, None)


class _Stepwise(Search):
    def __init__(
        self,
        searcher: StepwiseSearcher,
        states: States,
        members: Ints,
        seeds: Array | None,
        scope: Scope,
    ) -> None:
        self._searcher, self._game, self._depth = searcher, searcher.game, scope.limits.depth
        self._states, self._members, self._legal = states, members, self._game.legal(states)
        self._is_allowed = allowed_slots(self._legal, scope.allowed)
        self._signs = 1 - 2 * self._game.player(states)
        self._noise = None if seeds is None else list(map(np.random.default_rng, seeds))
        self._spent, self._budget = np.zeros((2, len(states)), np.int64)
        self._is_finished = np.zeros(len(states), bool)
        self._found: list[Sequence[Line]] = [() for _ in states]
        self._steps = [
            searcher.think(state, legal[is_allowed].tolist(), partial(self._evaluate, row))
            for row, (state, legal, is_allowed) in enumerate(
                zip(states, self._legal, self._is_allowed, strict=True)
            )
        ]

    @property
    def spent(self) -> Array:
        return self._spent.copy()

    def run(self, simulations: int | Array) -> None:
        """A step is never cut short, so the last may pass the budget."""
        self._budget = self._spent + simulations
        for row, steps in enumerate(self._steps):
            while self._spent[row] < self._budget[row] and not self._is_finished[row]:
                before = self._spent[row]
                if (lines := self._searcher.advance(steps)) is not None:
                    self._found[row] = self._checked(row, lines)
                    self._spent[row] = max(self._spent[row], before + 1)
                is_deep = lines and self._depth and len(lines[0].moves) >= self._depth
                self._is_finished[row] = lines is None or bool(is_deep)
                check_deadline()

    def roots(self) -> Roots:
        shape = self._legal.shape
        visits, proof = np.zeros((2, *shape), np.int32)
        values, ranks = np.zeros(shape, np.float32), np.full(shape, -float(shape[1]))
        for row, lines in enumerate(self._found):
            for rank, line in enumerate(lines):
                at = row, self._legal[row].tolist().index(line.moves[0])
                values[at], proof[at], ranks[at] = line.value, line.proof, -rank
                visits[at] = max(line.visits, 1)
        prior = (self._is_allowed / self._is_allowed.sum(axis=1, keepdims=True)).astype(np.float32)
        return Roots(self._legal, self._is_allowed, prior, visits, values, proof, ranks)

    def lines(self, rows: Array, slots: Array) -> Ints:
        found = [
            next((line.moves for line in self._found[row] if line.moves[0] == move), [move])
            for row, move in zip(rows, self._legal[rows, slots], strict=True)
        ]
        width = 1 + max(map(len, found))
        return np.array([[*moves, *[PAD] * (width - len(moves))] for moves in found], np.int32)

    def progress(self) -> Progress:
        depth = max((len(lines[0].moves) for lines in self._found if lines), default=1)
        return Progress(int(self._spent.sum()), depth)

    def values_after(self, rows: Array, actions: Ints) -> Floats:
        return self._values(rows, self._game.step(self._states[rows], actions))

    def is_finished(self) -> Bools:
        return self._is_finished

    def _evaluate(self, row: int, states: States) -> Floats:
        self._spent[row] += len(states)
        values = self._values(np.full(len(states), row), np.ascontiguousarray(states))
        if self._noise:
            values += self._noise[row].normal(0, _NOISE, len(values)) * (1 - np.abs(values))
        return values

    def _values(self, rows: Array, states: States) -> Floats:
        network = self._searcher.network.values
        values = first_values(self._game, network, states, self._members[rows])
        return (values * self._signs[rows]).astype(np.float32)

    def _checked(self, row: int, lines: Sequence[Line]) -> Sequence[Line]:
        moves = self._legal[row, self._is_allowed[row]].tolist()
        for line in lines:
            is_line = isinstance(line, Line) and len(line.moves) and line.moves[0] in moves
            if not (is_line and -1 <= line.value <= 1):
                raise RulesError(
                    f"{locate(self._searcher, 'think')}: it gave {line!r:.80}, not a Line that "
                    "begins with one of its moves and has a value from -1 to 1"
                )
        return lines
