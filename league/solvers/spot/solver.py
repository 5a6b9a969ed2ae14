"""Discounted CFR (Brown and Sandholm 2019) on a spot, and best responses to its average."""

import math
from collections import Counter

import numpy as np

from league.solvers.sequence_form.size import GameTooLargeError, memory_limit
from league.solvers.spot.boards import NO_TWIN, live_hands, symmetries
from league.solvers.spot.passes import FOLLOW, LEARN, RESPOND, add_at, ascend, descend, settle, take
from league.solvers.spot.simd import LANES
from league.solvers.spot.spot import Spot
from league.solvers.spot.tree import SMALLER, Round
from league_base.arrays import Array, Doubles, Floats
from league_envs.games.holdem.cards import DECK, HANDS

POSITIVE, NEGATIVE, AVERAGE = 1.5, 0.5, 3.0  # α; the share of a negative regret kept; γ
RIVERS = DECK - 8  # that can come, once both hands are known
_LINE = 16  # float32s in a cache line

Discounts = tuple[float, float]


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line."""
    block = np.zeros(math.prod(shape) + _LINE, np.float32)
    start = -(block.ctypes.data // 4) % _LINE
    return block[start : start + math.prod(shape)].reshape(shape)


def _padded(count: int, multiple: int) -> int:
    return count + -count % multiple


class Workspace:
    """The rows that a pass over a round works in. All the round's boards share them."""

    def __init__(self, tree: Round, stride: int, unit: float) -> None:
        self.reach, self.values = (_aligned(len(tree.states), stride) for _ in range(2))
        self.scratch = _aligned(3, (NO_TWIN + LANES) * LANES)
        self.endings = [tree.endings(player, stride, unit) for player in range(2)]


class Street:
    """A betting round on one board, with both players' tables."""

    def __init__(self, spot: Spot, tree: Round, board: list[int]) -> None:
        self.tree, self.board = tree, board
        self.numbers, self.hands = live_hands(spot.ranges, board)
        self.widths = [_padded(len(numbers), LANES) for numbers in self.numbers]
        self.sizes = [slots * width for slots, width in zip(tree.slots, self.widths, strict=True)]

    def allocate(self, work: Workspace) -> None:
        self.work = work
        self.regrets, self.averages = ([_aligned(size) for size in self.sizes] for _ in range(2))

    def descend(self, player: int, reach: Floats, places: Array, weight: float) -> None:
        """From the reach at each root, whose hands lie at `places`. No `weight` is to measure."""
        rows, average = self.work.reach, self.averages[player]
        take(reach, places, rows)
        table = self.regrets[player] if weight else average
        descend(self.tree.decisions, player, self.widths[player], table, rows, average, weight)

    def ascend(self, player: int, mode: int, discounts: Discounts) -> Floats:
        """`player`'s values at the roots."""
        work, own, other = self.work, self.hands[player], self.hands[1 - player]
        settle(work.endings[player], own, other, work.reach, work.values, work.scratch)
        table = (self.regrets if mode == LEARN else self.averages)[player]
        ascend(
            self.tree.decisions, player, self.widths[player], table, work.values, mode, discounts
        )
        return work.values[: self.tree.roots]

    def strategy(self, node: int) -> Doubles:
        """[H, A] the average strategy. It is uniform for a hand that never comes here."""
        decisions, d = self.tree.decisions, self.tree.decision_at[node]
        mover, slot, count = decisions.mover[d], decisions.slot[d], decisions.actions[d]
        width, numbers = self.widths[mover], self.numbers[mover]
        blocks = self.averages[mover][slot * width : (slot + count) * width]
        shares = np.zeros((HANDS, count))
        shares[numbers] = blocks.reshape(-1, count, LANES).mT.reshape(-1, count)[: len(numbers)]
        shares[~shares.any(axis=1)] = 1
        return shares / shares.sum(axis=1, keepdims=True)


class SpotSolver:
    """Of river cards that a symmetry makes alike, only the lowest is solved."""

    def __init__(self, spot: Spot, gigabytes: float | None = None) -> None:
        self.spot, self.iterations, self._ranges = spot, 0, spot.ranges.astype(np.float32)
        self.first = Street(spot, Round(spot, [spot.state()]), spot.board)
        self.symmetries = symmetries(spot)
        self.rivers: dict[int, Street] = {}
        if self.first.tree.deals:
            self._plan_rivers()
        stride = _padded(max(self.first.widths), _LINE)
        streets = [self.first, *self.rivers.values()]
        trees = {street.tree for street in streets}
        rows = sum(len(tree.states) for tree in trees) * stride
        self.bytes = 8 * (rows + sum(sum(street.sizes) for street in streets))
        if self.bytes > (limit := memory_limit(gigabytes)):
            raise GameTooLargeError(
                f"this spot needs {self.bytes / 1e9:.3g} GB of memory, and the limit is "
                f"{limit / 1e9:.3g} GB. Raise --memory, narrow the ranges, or {SMALLER}"
            )
        work = {tree: Workspace(tree, stride, spot.pot) for tree in trees}
        for street in streets:
            street.allocate(work[street.tree])

    def _plan_rivers(self) -> None:
        spot, turn = self.spot, self.first
        tree = turn.tree.after_deal(spot)
        lowest = np.min([swap.cards for swap in self.symmetries], axis=0)
        self._copies = Counter(np.delete(lowest, spot.board).tolist())
        self.rivers = {card: Street(spot, tree, [*spot.board, card]) for card in self._copies}
        places = np.zeros((2, HANDS), np.uint32)
        for player, numbers in enumerate(turn.numbers):
            places[player, numbers] = np.arange(len(numbers))
        # Where each player's hands on a river stand among those on the turn.
        self._places = {
            card: [places[player, numbers] for player, numbers in enumerate(river.numbers)]
            for card, river in self.rivers.items()
        }
        images = np.sort([swap.hands for swap in self.symmetries], axis=0)
        self._alike = [places[p, images[:, numbers]] for p, numbers in enumerate(turn.numbers)]

    def run(self, count: int) -> None:
        for t in range(self.iterations + 1, self.iterations + count + 1):
            discounts = 1 / (1 + t**-POSITIVE), NEGATIVE
            for player in range(2):
                self._pass(player, LEARN, float(t) ** AVERAGE, discounts)
        self.iterations += count

    def value(self) -> float:
        return self._measure(0, FOLLOW)

    def guarantees(self) -> tuple[float, float]:
        """The value if the first player meets a best response, and if the second does."""
        return -self._measure(1, RESPOND), self._measure(0, RESPOND)

    def _measure(self, player: int, mode: int) -> float:
        weights = self.spot.ranges[player, self.first.numbers[player]]
        return (
            float(self._pass(player, mode)[0, : len(weights)] @ weights)
            * self.spot.pot
            / self.spot.pairs
        )

    def _pass(
        self, player: int, mode: int, weight: float = 0.0, discounts: Discounts = (1.0, 1.0)
    ) -> Floats:
        other, first = 1 - player, self.first
        first.descend(other, self._ranges[other, None], first.numbers[other], weight)
        if self.rivers:
            deals = first.tree.deals
            reach = first.work.reach[first.tree.decisions.source[other, deals]]
            values = np.zeros((len(deals), len(first.numbers[player])), np.float32)
            for card, river in self.rivers.items():
                places = self._places[card]
                river.descend(other, reach, places[other], weight)
                found = river.ascend(player, mode, discounts)
                add_at(values, places[player], found, self._copies[card] / RIVERS)
            # The mean over hands that are alike stands for the river cards left out.
            first.work.values[deals, : values.shape[1]] = values[:, self._alike[player]].mean(1)
        return first.ascend(player, mode, discounts)

    def strategy(self, node: int, card: int | None = None) -> Doubles:
        """[H, A] at a node of the first round, or of the round after the river `card`."""
        if card is None:
            return self.first.strategy(node)
        swap = next(swap for swap in self.symmetries if swap.cards[card] in self.rivers)
        return self.rivers[swap.cards[card]].strategy(node)[swap.hands]
