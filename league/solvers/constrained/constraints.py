"""Convex constraints f(x) ≤ 0 on one player's flow x."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import linprog

from league.solvers.sequence_form.treeplex import Treeplex
from league_base.arrays import Doubles
from league_base.errors import InputError

INFEASIBLE = "the constraints are infeasible: no strategy meets them all. Loosen or remove one"


class Constraints(Protocol):
    @property
    def player(self) -> int: ...

    def excess(self, flow: Doubles) -> Doubles:
        """[K] each f(x), which is positive where its constraint is broken."""

    def tilt(self, flow: Doubles, multipliers: Doubles) -> Doubles:
        """[Q] the gradient of multipliers · f(x)."""


@dataclass(frozen=True, eq=False)
class LinearConstraints:
    """matrix · x ≤ limits"""

    player: int
    matrix: sparse.csr_array  # [K, Q]
    limits: Doubles  # [K]

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        return self.matrix.T.tocsr()

    def excess(self, flow: Doubles) -> Doubles:
        return self.matrix @ flow - self.limits

    def tilt(self, flow: Doubles, multipliers: Doubles) -> Doubles:
        return self._transposed @ multipliers

    def require_feasible(self, tree: Treeplex) -> None:
        conservation = tree.conservation()
        root = np.eye(1, conservation.shape[0])[0]
        if linprog(np.zeros(tree.size), self.matrix, self.limits, conservation, root).status == 2:
            raise InputError(INFEASIBLE)


@dataclass(frozen=True)
class ConvexConstraints:
    """Linear constraints, then functions of some sequences that return f and a subgradient."""

    linear: LinearConstraints
    functions: Sequence[tuple[list[int], Callable[[Doubles], tuple[float, ArrayLike]]]]

    @property
    def player(self) -> int:
        return self.linear.player

    def excess(self, flow: Doubles) -> Doubles:
        values = [function(flow[sequences])[0] for sequences, function in self.functions]
        if not np.isfinite(values).all():
            raise InputError("a constraint's function gave NaN or infinity; keep it finite at 0")
        return np.append(self.linear.excess(flow), values)

    def tilt(self, flow: Doubles, multipliers: Doubles) -> Doubles:
        count = len(self.linear.limits)
        tilt = self.linear.tilt(flow, multipliers[:count])
        for (sequences, function), price in zip(self.functions, multipliers[count:], strict=True):
            slope = np.asarray(function(flow[sequences])[1], dtype=np.float64)
            if slope.shape != (len(sequences),) or not np.isfinite(slope).all():
                raise InputError("a constraint's gradient needs a finite number for each sequence")
            np.add.at(tilt, sequences, price * slope)
        return tilt
