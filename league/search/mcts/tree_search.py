"""Monte Carlo tree search behind the interface of every search."""

from collections.abc import Callable

import numpy as np

from league.search.interface import ALL_LINES, Progress, Scope, Search, allowed_slots
from league.search.mcts.forest import Forest
from league.search.mcts.split_root import SplitRoot
from league.search.roots import Roots
from league_base.arrays import Array, Bools, Floats, Ints

SIMULATIONS_AT_DEPTH_0 = 32  # MCTS has no depth, so each doubling of the search counts as one.
_MOST_THREADS = 4  # They take turns at Python's lock between kernels, so more slow each other.
_SIMULATIONS_TO_RANK = 256  # Before the moves are dealt to threads.
# For each move beside a proven win, where all are shown. A slow win may hide a quicker one.
_BESIDE_A_QUICK_WIN, _BESIDE_A_SLOW_WIN, _QUICK_PLIES = 64, 512, 3


class TreeSearch(Search):
    """`plant` makes fresh trees for the states."""

    def __init__(self, plant: Callable[[], Forest], scope: Scope, keeps_trees: bool) -> None:
        self._plant, self._limits, self._lines = plant, scope.limits, scope.lines
        self._trees: Forest | SplitRoot
        self._trees = forest = plant()
        forest.max_bytes = self._max_bytes = scope.limits.megabytes * 2**20
        if scope.allowed is not None:
            forest.restrict(allowed_slots(forest.roots().actions, scope.allowed))
        if keeps_trees and isinstance(scope.earlier, TreeSearch) and scope.earlier_rows is not None:
            forest.inherit(scope.earlier.forest, scope.earlier_rows, scope.limits.usual_seconds)
        self._threads = (
            min(scope.threads, _MOST_THREADS) if scope.lines == 1 == len(forest.spent) else 1
        )
        self._beside_wins = np.zeros_like(forest.spent)  # Simulations on the moves that do not win.

    @property
    def forest(self) -> Forest:
        return self._trees.leader if isinstance(self._trees, SplitRoot) else self._trees

    @property
    def spent(self) -> Array:
        return self._trees.spent

    @property
    def bytes_used(self) -> int:
        return self._trees.bytes_used

    @property
    def is_out_of_memory(self) -> bool:
        return self._trees.is_full

    def run(self, simulations: int | Array) -> None:
        if self._threads > 1 and self.spent[0] >= _SIMULATIONS_TO_RANK:
            self._split()
        budgets = self.spent + simulations
        self._trees.run(simulations)
        self._search_beside_wins(budgets)

    def settle(self, simulations: int) -> None:
        budgets = self.spent + simulations
        with self.forest.settling():
            self._trees.run(simulations)
        self._search_beside_wins(budgets)

    def roots(self) -> Roots:
        return self._trees.roots()

    def lines(self, rows: Array, slots: Array) -> Ints:
        return self._trees.lines(rows, slots)

    def progress(self) -> Progress:
        nodes = int(self.spent.sum())
        depth = max(1, (nodes // SIMULATIONS_AT_DEPTH_0).bit_length() - 1)
        share = 1.0 if self.is_out_of_memory else self.bytes_used / self._max_bytes
        return Progress(nodes, depth, memory_share=share)

    def values_after(self, rows: Array, actions: Ints) -> Floats:
        return self.forest.values_after(rows, actions)

    def is_finished(self) -> Bools:
        return self._trees.is_solved & (self._owed() == 0)

    def _owed(self) -> Array:
        """[B] the simulations that other moves still need, where a proven win stopped the tree."""
        if self._lines == 1 or not self._trees.is_solved.any():
            return np.zeros_like(self._beside_wins)
        roots = self.roots()
        wins, is_open = roots.is_won.sum(axis=1), roots.is_allowed & (roots.proof == 0)
        is_owed = (wins > 0) & (wins < self._lines) & is_open.any(axis=1)
        if self._lines < ALL_LINES:
            return is_owed * ALL_LINES
        is_quick = (roots.is_won & (roots.proof <= _QUICK_PLIES)).any(axis=1)
        most = np.where(is_quick, _BESIDE_A_QUICK_WIN, _BESIDE_A_SLOW_WIN) * roots.is_allowed.sum(
            axis=1
        )
        return is_owed * np.maximum(most - self._beside_wins, 0)

    def _search_beside_wins(self, budgets: Array) -> None:
        while self._lines > 1 and not self.is_out_of_memory:
            before = self.spent
            if not (more := np.minimum(budgets - before, self._owed())).any():
                return
            self.forest.run_without(self.roots().is_won & (more > 0)[:, None], more)
            self._beside_wins += self.spent - before

    def _split(self) -> None:
        """Each thread takes a copy of its moves' trees, if there is time and room for that."""
        whole, threads, self._threads = self.forest, self._threads, 1
        seconds = self._limits.usual_seconds
        if whole.bytes_used > self._max_bytes / 2 or not whole.is_quick_to_copy(seconds):
            return

        def part_for(is_allowed: Bools) -> Forest:
            part = self._plant()
            part.max_bytes = self._max_bytes / threads
            part.restrict(is_allowed)
            part.inherit(whole, np.zeros(1, np.int32))
            return part

        self._trees = SplitRoot(whole, part_for, threads)
