"""What each hand wins against a whole range, in time linear in the number of hands.

A hand meets every opposing hand but those that share a card with it. So its sum over them is the
total, less a subtotal for each of its two cards.
"""

import numpy as np

from league_base.arrays import Array, Doubles, Whole
from league_base.jit import kernel
from league_envs.games.holdem.cards import DECK, HAND_BITS, HANDS, HIGH, LOW
from league_envs.games.holdem.evaluator import Ranking

Index = np.uint32  # Numba tests a signed index for wrapping round, at every use.


@kernel(fastmath=True)
def add_compatible(board: int, opposing: Doubles, scale: float, out: Doubles) -> None:
    """Add to each live hand `scale` times the opposing reach that it can meet."""
    by_card, live, total = np.zeros(DECK), np.empty(HANDS), 0.0
    for hand in range(HANDS):
        live[hand] = 0.0 if HAND_BITS[hand] & board else scale * opposing[hand]
        total += live[hand]
    for high in range(Index(DECK)):
        first, subtotal = Index(high * (high - 1) // 2), 0.0
        for low in range(Index(high)):
            subtotal += live[first + low]
            by_card[low] += live[first + low]
        by_card[high] += subtotal
    for high in range(Index(DECK)):
        first, rest = Index(high * (high - 1) // 2), total - by_card[high]
        for low in range(Index(high)):
            live[first + low] += rest - by_card[low]
    for hand in range(HANDS):
        out[hand] += 0.0 if HAND_BITS[hand] & board else live[hand]


@kernel
def compatible(board: int, opposing: Array) -> Doubles:
    """[B, H] the reach of each row that each live hand can meet."""
    met = np.zeros((len(opposing), HANDS))
    for row in range(len(opposing)):
        add_compatible(board, opposing[row].astype(np.float64), 1.0, met[row])
    return met


@kernel(fastmath=True)
def add_showdown(hands: Array, ends: Array, reach: Doubles, scale: float, out: Doubles) -> None:
    """Add to each hand [2, H] `scale` times the reach that it beats, less that which beats it.

    The sweep starts with every hand counted as stronger, at −1. Each run of equal hands is raised
    to 0 while it is read, and then to +1.
    """
    by_card, totals = np.zeros((DECK, 2)), (0.0, 0.0)
    totals = _shift(hands, 0, len(hands), reach, -scale, by_card, totals)
    start: Whole = 0
    while start < len(hands):
        end = np.int64(ends[start])
        totals = _shift(hands, start, end, reach, scale, by_card, totals)
        for place in range(Index(start), Index(end)):
            hand = hands[place]
            high, low = HIGH[hand], LOW[hand]
            out[0, hand] += totals[1] - by_card[high, 1] - by_card[low, 1]
            out[1, hand] += totals[0] - by_card[high, 0] - by_card[low, 0]
        totals = _shift(hands, start, end, reach, scale, by_card, totals)
        start = end


@kernel(fastmath=True, inline="always")
def _shift(
    hands: Array,
    start: int,
    end: Whole,
    reach: Doubles,
    scale: float,
    by_card: Doubles,
    totals: tuple[float, float],
) -> tuple[float, float]:
    first_total, second_total = totals
    for place in range(Index(start), Index(end)):
        hand = hands[place]
        first, second = scale * reach[0, hand], scale * reach[1, hand]
        first_total, second_total = first_total + first, second_total + second
        high, low = HIGH[hand], LOW[hand]
        by_card[high, 0] += first
        by_card[high, 1] += second
        by_card[low, 0] += first
        by_card[low, 1] += second
    return first_total, second_total


@kernel
def summed_showdowns(ranking: Ranking, reach: Doubles) -> Doubles:
    """[2, H] over all the boards of `ranking`."""
    values = np.zeros((2, HANDS))
    for row in range(len(ranking.hands)):
        add_showdown(ranking.hands[row], ranking.ends[row], reach, 1.0, values)
    return values
