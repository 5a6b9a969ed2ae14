"""A spot solved to the end of the hand, and best responses to its average."""

from collections import Counter

import numpy as np

from league.solvers.sequence_form.size import GameTooLargeError, memory_limit
from league.solvers.spot.boards import live_hands, symmetries
from league.solvers.spot.cfr import Cfr, Pass, Street, Workspace
from league.solvers.spot.passes import FOLLOW, RESPOND, add_at
from league.solvers.spot.spot import Spot
from league.solvers.spot.tree import SMALLER, Round
from league_base.arrays import Doubles
from league_envs.games.holdem.cards import DECK, HANDS

RIVERS = DECK - 8  # that can come, once both hands are known


class SpotSolver(Cfr):
    """Of river cards that a symmetry makes alike, only the lowest is solved."""

    def __init__(self, spot: Spot, gigabytes: float | None = None) -> None:
        tree = Round(spot.state()[None], spot.sizing)
        first = Street(tree, *live_hands(spot.ranges, spot.board))
        super().__init__(first, spot.ranges[:, None].astype(np.float32), None)
        self.spot, self.symmetries = spot, symmetries(spot)
        self.rivers: dict[int, Street] = {}
        if len(tree.deals):
            self._plan_rivers()
            self.later = self
        stride, streets = max(first.widths), [first, *self.rivers.values()]
        trees = {street.tree for street in streets}
        rows = sum(len(tree.states) for tree in trees) * stride
        self.bytes = 12 * rows + 8 * sum(sum(street.sizes) for street in streets)
        if self.bytes > (limit := memory_limit(gigabytes)):
            raise GameTooLargeError(
                f"this spot needs {self.bytes / 1e9:.3g} GB of memory, and the limit is "
                f"{limit / 1e9:.3g} GB. Raise --memory, narrow the ranges, or {SMALLER}"
            )
        work = {tree: Workspace(tree, stride) for tree in trees}
        for street in streets:
            street.allocate(work[street.tree])

    def _plan_rivers(self) -> None:
        spot, turn = self.spot, self.first
        tree = turn.tree.after_deal(turn.tree.deals, spot.sizing)
        lowest = np.min([swap.cards for swap in self.symmetries], axis=0)
        self._copies = Counter(np.delete(lowest, spot.board).tolist())
        self.rivers = {
            card: Street(tree, *live_hands(spot.ranges, [*spot.board, card]))
            for card in self._copies
        }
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

    def value_deals(self, walk: Pass) -> None:
        player, other, turn = walk.player, 1 - walk.player, self.first
        reach = turn.reach_at(other, deals := turn.tree.deals)
        values = np.zeros((len(deals), len(turn.numbers[player])), np.float32)
        for card, river in self.rivers.items():
            places = self._places[card]
            river.enter(other, reach, places[other])
            river.descend(walk)
            river.settle(player)
            add_at(values, places[player], river.ascend(walk), self._copies[card] / RIVERS)
        # The mean over hands that are alike stands for the river cards left out.
        turn.work.values[deals, : values.shape[1]] = values[:, self._alike[player]].mean(axis=1)

    def value(self) -> float:
        return self._measure(0, FOLLOW)

    def guarantees(self) -> tuple[float, float]:
        """The value if the first player meets a best response, and if the second does."""
        return -self._measure(1, RESPOND), self._measure(0, RESPOND)

    def _measure(self, player: int, mode: int) -> float:
        weights = self.spot.ranges[player, self.first.numbers[player]]
        return float(self.walk(Pass(player, mode))[0, : len(weights)] @ weights) / self.spot.pairs

    def strategy(self, node: int, card: int | None = None) -> Doubles:
        """[H, A] at a node of the first round, or of the round after the river `card`."""
        if card is None:
            return self.first.strategy(node)
        swap = next(swap for swap in self.symmetries if swap.cards[card] in self.rivers)
        return self.rivers[swap.cards[card]].strategy(node)[swap.hands]
