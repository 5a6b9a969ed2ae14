"""The hands that are live on each board, and the river cards that differ only in their suit."""

from typing import NamedTuple

import numpy as np

from league.solvers.spot.passes import Hands
from league.solvers.spot.simd import LANES
from league.solvers.spot.spot import Spot
from league_base.arrays import Array, Doubles
from league_envs.games.holdem import suits
from league_envs.games.holdem.cards import HAND_BITS, HANDS, HIGH, LOW, bits_of
from league_envs.games.holdem.evaluator import strengths

NO_TWIN = HANDS + -HANDS % LANES  # a place past every list of hands


class Symmetry(NamedTuple):
    """A swap of suits, as what becomes of each card and of each hand."""

    cards: Array  # [52]
    hands: Array  # [H]


def symmetries(spot: Spot) -> list[Symmetry]:
    """The swaps that leave the board and both ranges as they are. The first changes nothing."""
    swaps = suits.keeping(bits_of(spot.board), np.arange(len(suits.CARDS)))
    return [
        Symmetry(suits.CARDS[swap], suits.HANDS[swap])
        for swap in swaps
        if (spot.ranges[:, suits.HANDS[swap]] == spot.ranges).all()
    ]


def live_hands(ranges: Doubles, board: list[int]) -> tuple[list[Array], list[Hands]]:
    """Each player's hands, by number and as the passes take them. Before the river, all tie."""
    bits = bits_of(board)
    is_live = HAND_BITS & bits == 0
    strength = np.zeros(HANDS, np.int64)
    if len(board) == 5:
        strength[is_live] = strengths(HAND_BITS[is_live] | bits)
    # Neighbours that share a card would wait for each other's sums. Those of one total share none.
    order = np.lexsort((HIGH + LOW, strength)).astype(np.uint32)
    numbers = [order[(weights * is_live)[order] > 0] for weights in ranges]
    return numbers, hands_of(numbers, strength)


def hands_of(numbers: list[Array], strength: Array) -> list[Hands]:
    """Each player's `numbers` are in order of `strength` [H]."""
    levels = np.unique(strength[np.concatenate(numbers)])
    hands = []
    for own, other in (numbers, numbers[::-1]):
        twin = np.full(HANDS, NO_TWIN)
        twin[other] = np.arange(len(other))
        places = (LANES * column[own].astype(np.uint32) for column in (HIGH, LOW, twin))
        ends = np.searchsorted(strength[own], levels, side="right").astype(np.uint32)
        hands.append(Hands._make([*places, ends]))
    return hands
