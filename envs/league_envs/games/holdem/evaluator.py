"""The strength of the best five among five to seven cards, from their bits alone."""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Ints, Whole
from league_base.jit import kernel
from league_envs.games.holdem.cards import HAND_BITS, HANDS

CATEGORY_SHIFT = 26  # Below it: 13 bits for the ranks that make the hand, and 13 for the kickers.
LIVE_HANDS = 1081  # Those that miss a board of five

_RANK_SETS = np.arange(1 << 13)
_COUNT = np.bitwise_count(_RANK_SETS)


def _highest_ranks() -> Array:
    """[6, 8192] the n highest ranks of each set."""
    kept = np.tile(_RANK_SETS, (6, 1))
    for _ in range(13):
        kept = np.where(np.bitwise_count(kept) > np.arange(6)[:, None], kept & (kept - 1), kept)
    return kept.astype(np.int16)


_HIGHEST = _highest_ranks()


@kernel
def _straight(ranks: int) -> int:
    """Above 0 if the ranks hold a straight, and larger for a higher one."""
    ranks = (ranks << 1) | (ranks >> 12)  # The ace also counts as low.
    return _HIGHEST[1, ranks & (ranks >> 1) & (ranks >> 2) & (ranks >> 3) & (ranks >> 4)]


@kernel
def _score(category: Whole, made: Whole, others: Whole, kickers: Whole) -> int:
    return (category << CATEGORY_SHIFT) | (made << 13) | _HIGHEST[kickers, others & ~made]


@kernel
def strength(cards: int) -> int:
    """A larger number wins, and equal numbers tie."""
    c, d, h, s = cards & 0x1FFF, (cards >> 16) & 0x1FFF, (cards >> 32) & 0x1FFF, cards >> 48
    for suit in (c, d, h, s):
        if _COUNT[suit] >= 5:  # Seven cards cannot also hold a full house or four of a kind.
            run = _straight(suit)
            return _score(8, run, 0, 0) if run else _score(5, 0, suit, 5)
    once, four_times = c | d | h | s, c & d & h & s
    twice = (c & d) | (h & s) | ((c | d) & (h | s))
    thrice = (c & d & (h | s)) | (h & s & (c | d))
    if four_times:
        return _score(7, four_times, once, 1)
    if thrice and _COUNT[twice] > 1:
        return _score(6, np.int64(_HIGHEST[1, thrice]), twice, 1)
    run = _straight(once)
    if run:
        return _score(4, run, 0, 0)
    if thrice:
        return _score(3, thrice, once, 2)
    pairs: Whole = min(np.int64(_COUNT[twice]), 2)
    return _score(pairs, np.int64(_HIGHEST[2, twice]), once, 5 - 2 * pairs)


@kernel
def strengths(sets: Array) -> Ints:
    found = np.empty(len(sets), np.int32)
    for row in range(len(sets)):
        found[row] = strength(sets[row])
    return found


class Ranking(NamedTuple):
    """The live hands on each of R full boards, weakest first."""

    hands: Array  # [R, 1081] uint16
    ends: Array  # [R, 1081] uint16: the hands from place i up to ends[i] tie, if a tie starts at i


def rank_hands(boards: Array) -> Ranking:
    """`boards` [R] are sets of five cards."""
    return Ranking(*_split_keys(np.sort(_sort_keys(boards), axis=1)))


@kernel
def _sort_keys(boards: Array) -> Array:
    keys = np.empty((len(boards), LIVE_HANDS), np.int64)
    for row in range(len(boards)):
        place = 0
        for hand in range(HANDS):
            if not HAND_BITS[hand] & boards[row]:
                keys[row, place] = (strength(HAND_BITS[hand] | boards[row]) << 16) | hand
                place += 1
    return keys


@kernel
def _split_keys(keys: Array) -> tuple[Array, Array]:
    hands, ends = np.empty(keys.shape, np.uint16), np.empty(keys.shape, np.uint16)
    for row in range(len(keys)):
        end = LIVE_HANDS
        for place in range(LIVE_HANDS - 1, -1, -1):
            if keys[row, place] >> 16 != keys[row, end - 1] >> 16:
                end = place + 1
            hands[row, place], ends[row, place] = keys[row, place] & 0xFFFF, end
    return hands, ends
