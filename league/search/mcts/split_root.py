"""One position on several threads: each searches some of its moves, in a tree of its own."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from league.search.mcts.forest import Forest
from league.search.roots import Roots, at_slots
from league_base.arrays import Array, Bools, Ints
from league_envs.core.game import PAD

_CAUTION = 0.3
_DECISIVE = 1e6
_THREADS = ThreadPoolExecutor(thread_name_prefix="search")


class SplitRoot:
    """The moves are dealt as `whole` ranks them, so that rivals go to different trees.

    Trees that shared all the moves would repeat each other's work. Threads meet after each run,
    so a report never reads a tree that is growing.
    """

    def __init__(self, whole: Forest, part_for: Callable[[Bools], Forest], threads: int) -> None:
        roots = whole.roots()
        places = np.argsort(-roots.ranking()[0], kind="stable").argsort()
        threads = min(threads, int(roots.is_allowed.sum()))
        self._owners = places % threads
        shares = (roots.is_allowed & (self._owners == part) for part in range(threads))
        self._parts, self._before = list(_THREADS.map(part_for, shares)), whole.spent

    @property
    def leader(self) -> Forest:
        """The tree with the best move."""
        return max(self._parts, key=_merit)

    @property
    def spent(self) -> Array:
        return self._before + sum(part.spent for part in self._parts)

    @property
    def bytes_used(self) -> int:
        return sum(part.bytes_used for part in self._parts)

    @property
    def is_full(self) -> bool:
        return any(part.is_full for part in self._parts)

    @property
    def is_solved(self) -> Bools:
        solved = [part for part in self._parts if part.is_solved[0]]
        is_won = any(part.roots().is_won.any() for part in solved)
        return np.array([is_won or len(solved) == len(self._parts)])

    def run(self, simulations: int | Array) -> None:
        going = [part for part in self._parts if not part.is_solved[0]]
        each = -(-simulations // max(1, len(going)))
        list(_THREADS.map(lambda part: part.run(each), going))

    def roots(self) -> Roots:
        """Each move as its own tree has it. Visits cannot rank moves of different trees."""
        each, slots = [part.roots() for part in self._parts], np.arange(len(self._owners))
        columns = zip(*(roots[:-1] for roots in each), strict=True)
        merged = Roots(*(np.concatenate(own)[self._owners, slots][None] for own in columns))
        ranks = merged.values.astype(np.float64)
        ranks[0, self.leader.roots().best_slots()] = _DECISIVE
        return merged._replace(ranks=ranks)

    def lines(self, trees: Array, slots: Array) -> Ints:
        each = [part.lines(trees, slots) for part in self._parts]
        lines = np.full((len(slots), max(own.shape[1] for own in each)), PAD, np.int32)
        for row, owner in enumerate(self._owners[slots]):
            lines[row, : each[owner].shape[1]] = each[owner][row]
        return lines


def _merit(part: Forest) -> float:
    """Of its best move: the quickest win, a lower bound on the value, or the slowest loss."""
    roots = part.roots()
    best = roots.best_slots()
    value, visits, proof = (
        at_slots(f, best).item() for f in (roots.values, roots.visits, roots.proof)
    )
    if proof:
        return value * (_DECISIVE - proof) if abs(value) >= 1 else value
    return value - _CAUTION / max(visits, 1) ** 0.5
