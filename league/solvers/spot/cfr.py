"""Alternating discounted CFR (Brown and Sandholm 2019) on a round of hold'em.

A spot and a league's search are both this. They differ in how they value the next cards.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from league.solvers.spot.boards import NO_TWIN
from league.solvers.spot.passes import LEARN, Endings, Hands, ascend, descend, settle, take
from league.solvers.spot.simd import LANES
from league.solvers.spot.tree import Round
from league_base.arrays import Array, Doubles, Floats
from league_envs.games.holdem.cards import HANDS

POSITIVE, NEGATIVE, AVERAGE = 1.5, 0.5, 3.0  # α; the share of a negative regret kept; γ


class Pass(NamedTuple):
    """One player's walk of the tree. Without a `weight`, the opponent plays its average."""

    player: int
    mode: int
    weight: float = 0.0  # in the opponent's average
    discounts: tuple[float, float] = 1.0, 1.0


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line."""
    block = np.zeros(math.prod(shape) + LANES, np.float32)
    start = -(block.ctypes.data // 4) % LANES
    return block[start : start + math.prod(shape)].reshape(shape)


def padded(count: int) -> int:
    return count + -count % LANES


class Workspace:
    """The rows that a pass over a round works in. All the round's boards share them."""

    def __init__(self, tree: Round, stride: int, bonus: Doubles | None = None) -> None:
        self._tree, self._bonus, self.stride = tree, bonus, stride
        self.reach, self.values = (
            aligned(2, len(tree.states), stride),
            aligned(len(tree.states), stride),
        )

    @cached_property
    def scratch(self) -> Floats:
        return aligned(3, (NO_TWIN + LANES) * LANES)

    @cached_property
    def endings(self) -> list[Endings]:
        return [self._tree.endings(player, self.stride, self._bonus) for player in range(2)]


class Tables:
    """Both players' regrets and averages in a round. A column is whatever chooses on its own."""

    def __init__(self, tree: Round, columns: Sequence[int]) -> None:
        self.tree, self.widths = tree, [padded(count) for count in columns]
        self.sizes = [slots * width for slots, width in zip(tree.slots, self.widths, strict=True)]

    def allocate(self, work: Workspace) -> None:
        self.work = work
        self.regrets, self.averages = ([aligned(size) for size in self.sizes] for _ in range(2))

    def descend(self, walk: Pass) -> None:
        """The opponent's reach, from that in the roots' rows."""
        other, weight = 1 - walk.player, walk.weight
        rows, average = self.work.reach[other], self.averages[other]
        table = self.regrets[other] if weight else average
        descend(self.tree.decisions, other, self.widths[other], table, rows, average, weight)

    def ascend(self, walk: Pass) -> Floats:
        """The player's values at the roots, from those at the endings."""
        player, mode, _, discounts = walk
        table, values = (self.regrets if mode == LEARN else self.averages)[player], self.work.values
        ascend(self.tree.decisions, player, self.widths[player], table, values, mode, discounts)
        return values[: self.tree.roots]


class Street(Tables):
    """A betting round on one board, with a column for each of the hands in `numbers`."""

    def __init__(self, tree: Round, numbers: list[Array], hands: list[Hands]) -> None:
        super().__init__(tree, [len(own) for own in numbers])
        self.numbers, self.hands = numbers, hands

    def enter(self, player: int, reach: Floats, places: Array) -> None:
        """Set the reach at each root, from rows in which the player's hands lie at `places`."""
        take(reach, places, self.work.reach[player])

    def settle(self, player: int) -> None:
        work, own, other = self.work, self.hands[player], self.hands[1 - player]
        settle(work.endings[player], own, other, work.reach[1 - player], work.values, work.scratch)

    def reach_at(self, player: int, nodes: Array) -> Floats:
        return self.work.reach[player].take(self.tree.decisions.source[player, nodes], axis=0)

    def average_at(self, node: int) -> Floats:
        """[width / 16, A, 16] a view of the mover's summed strategies."""
        decisions, d = self.tree.decisions, self.tree.decision_at[node]
        mover, slot, count = decisions.mover[d], decisions.slot[d], decisions.actions[d]
        width = self.widths[mover]
        return self.averages[mover][slot * width : (slot + count) * width].reshape(-1, count, LANES)

    def strategy(self, node: int) -> Doubles:
        """[H, A] the average strategy. It is uniform for a hand that never comes here."""
        blocks, d = self.average_at(node), self.tree.decision_at[node]
        numbers, count = self.numbers[self.tree.decisions.mover[d]], blocks.shape[1]
        shares = np.zeros((HANDS, count))
        shares[numbers] = blocks.mT.reshape(-1, count)[: len(numbers)]
        shares[~shares.any(axis=1)] = 1
        return shares / shares.sum(axis=1, keepdims=True)


class Continuation(Protocol):
    def value_deals(self, walk: Pass) -> None:
        """Fill the street's values at its deals, where each holds the reach that a hand meets."""


class Cfr:
    """`ranges` [2, roots, H] are by number of hand."""

    def __init__(self, first: Street, ranges: Floats, later: Continuation | None) -> None:
        self.first, self.ranges, self.later, self.iterations = first, ranges, later, 0

    def run(self, count: int) -> None:
        for t in range(self.iterations + 1, self.iterations + count + 1):
            discounts = 1 / (1 + t**-POSITIVE), NEGATIVE
            for player in range(2):
                self.walk(Pass(player, LEARN, float(t) ** AVERAGE, discounts))
        self.iterations += count

    def walk(self, walk: Pass) -> Floats:
        """The player's values at the roots, in chips, summed over the opposing reach."""
        self.spread(walk)
        self.first.settle(walk.player)
        if self.later:
            self.later.value_deals(walk)
        return self.first.ascend(walk)

    def spread(self, walk: Pass) -> None:
        """Set the opponent's reach at every node."""
        other, first = 1 - walk.player, self.first
        first.enter(other, self.ranges[other], first.numbers[other])
        first.descend(walk)
