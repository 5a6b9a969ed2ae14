"""One position on several threads: each searches some of its moves, in a tree of its own."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from league.agents.perfect.selector import Kept, Selection, TeamSearch
from league.search.mcts.roots import at_slots
from league_base.arrays import Array

_CAUTION = 0.3
_DECISIVE = 1e6

Begin = Callable[[list[int], Kept], TeamSearch]


class SplitRoot(TeamSearch):
    """The moves are dealt as `whole` ranks them, so that rivals go to different trees.

    Trees that shared all the moves would repeat each other's work. Threads meet after each slice,
    so a report never reads a tree that is growing.
    """

    def __init__(self, whole: TeamSearch, begin: Begin, threads: int, pool: Executor) -> None:
        super().__init__(whole.search, whole.members, 1)
        roots, kept = whole.selection().roots, Kept(whole, np.zeros(1, np.int32))
        ranked = np.argsort(-roots.ranking()[0], kind="stable")
        moves = roots.actions[0, ranked[roots.is_allowed[0, ranked]]].tolist()
        shares = [moves[first::threads] for first in range(min(threads, len(moves)))]
        self._parts = list(pool.map(lambda share: begin(share, kept), shares))
        self._pool, self._before, self.search = pool, whole.spent(), self._parts[0].search

    @property
    def leader(self) -> TeamSearch:
        """The tree with the best move."""
        return max(self._parts, key=_merit)

    def think(self, simulations: int) -> None:
        going = [part for part in self._parts if not part.is_solved()[0]]
        each = -(-simulations // max(1, len(going)))
        list(self._pool.map(lambda part: part.think(each), going))

    def selection(self) -> Selection:
        leader = self.leader
        self.search = leader.search
        return leader.selection()._replace(spent=self.spent())

    def spent(self) -> Array:
        return self._before + sum(part.spent() for part in self._parts)

    def is_solved(self) -> Array:
        roots = [part.search.roots() for part in self._parts]
        return np.array([any(r.is_won.any() for r in roots) or all(r.is_solved[0] for r in roots)])


def _merit(part: TeamSearch) -> float:
    """Of its best move: the quickest win, a lower bound on the value, or the slowest loss."""
    roots = part.search.roots()
    best = roots.best_slots()
    value, visits, proof = (
        at_slots(f, best).item() for f in (roots.values, roots.visits, roots.proof)
    )
    if proof:
        return value * (_DECISIVE - proof) if abs(value) >= 1 else value
    return value - _CAUTION / max(visits, 1) ** 0.5
