"""Games that are written out in full, as a tree or a payoff matrix."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from league_base.arrays import Doubles
from league_base.errors import InputError
from league_envs.core.game import TERMINAL
from league_envs.tabular.histories import Node

MAX_PAYOFF = 1e100
MAX_PAYOFF_RATIO = 1e12
MAX_MATRIX_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class TreeGame:
    """A history is a node's number, and the root is 0."""

    spec: str
    nodes: list[Node]
    children: list[list[int]]

    @cached_property
    def digest(self) -> str:
        return _digest(repr([tuple(node) for node in self.nodes]).encode())

    def root(self) -> int:
        return 0

    def node(self, history: int) -> Node:
        return self.nodes[history]

    def child(self, history: int, index: int) -> int:
        return self.children[history][index]


@dataclass(frozen=True, eq=False)
class MatrixGame:
    """The first player picks a row, and the second a column without seeing it."""

    spec: str
    payoffs: Doubles  # the first player's
    actions: tuple[Sequence[str], Sequence[str]]

    @classmethod
    def of(
        cls, spec: str, payoffs: Doubles, rows: Sequence[str] = (), columns: Sequence[str] = ()
    ) -> "MatrixGame":
        if payoffs.ndim != 2 or not payoffs.size:
            raise InputError(f"{spec} needs at least one row and one column of payoffs")
        require_range(spec, payoffs)
        rows, columns = rows or [""] * len(payoffs), columns or [""] * payoffs.shape[1]
        return cls(spec, payoffs, (distinct_labels(rows), distinct_labels(columns)))

    @cached_property
    def digest(self) -> str:
        return _digest(repr(self.actions).encode() + (self.payoffs + 0.0).astype("<f8").tobytes())

    def root(self) -> tuple[int, ...]:
        return ()

    def node(self, history: tuple[int, ...]) -> Node:
        player = len(history)
        if player == 2:
            return Node(TERMINAL, payoff=float(self.payoffs[history]))
        return Node(player, ("row", "column")[player], self.actions[player])

    def child(self, history: tuple[int, ...], index: int) -> tuple[int, ...]:
        return (*history, index)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def distinct_labels(labels: Sequence[str]) -> list[str]:
    """The labels if they tell their owners apart; otherwise each one after its number."""
    if all(labels) and len(set(labels)) == len(labels):
        return list(labels)
    return [f"{number} {label}".strip() for number, label in enumerate(labels, start=1)]


def require_two_players(spec: str, count: int) -> None:
    if count != 2:
        raise InputError(
            f"{spec} is not a game of two players: it has {count}. "
            "The solvers take two-player zero-sum games only"
        )


def require_range(spec: str, payoffs: Doubles) -> None:
    sizes = np.abs(payoffs[payoffs != 0])
    high, low = sizes.max(initial=0), sizes.min(initial=np.inf)
    if not high <= MAX_PAYOFF or high > MAX_PAYOFF_RATIO * max(low, 1):
        raise InputError(
            f"the payoff range of {spec}, from {low:g} to {high:g} in size, is more than floating "
            f"point can solve. Keep payoffs below {MAX_PAYOFF:g} and within a factor of "
            f"{MAX_PAYOFF_RATIO:g} of each other"
        )


def require_constant_sum(spec: str, payoffs: Doubles) -> None:
    """`payoffs` is [endings, 2]."""
    require_range(spec, payoffs)
    sums = payoffs.sum(axis=1)
    if np.ptp(sums) > 1e-9 * np.abs(payoffs).max():
        raise InputError(
            f"{spec} is general-sum: its payoffs add up to {sums.min():g} in one ending and "
            f"{sums.max():g} in another. The solvers take zero-sum and constant-sum games only"
        )
