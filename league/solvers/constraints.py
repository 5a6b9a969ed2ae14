"""Convex constraints f(x) ≤ 0 on one player's flow x."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from league.solvers.treeplex import Treeplex
from league_envs.arrays import Doubles
from league_envs.errors import InputError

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
    """Each function takes the player's flow and returns f(x) and a subgradient of f at x."""

    player: int
    functions: Sequence[Callable[[Doubles], tuple[float, Doubles]]]

    def excess(self, flow: Doubles) -> Doubles:
        return np.array([function(flow)[0] for function in self.functions], dtype=np.float64)

    def tilt(self, flow: Doubles, multipliers: Doubles) -> Doubles:
        return multipliers @ np.array([function(flow)[1] for function in self.functions])
