"""The hands on one board, sorted into groups, and how each fares against each group.

The groups mean the same on every board: bands of equity against a random hand, narrower at the
top, each split into its steadier and its more drawing hands. So a network that reads ranges by
group learns from every board at once.
"""

from functools import lru_cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Doubles, Floats, Whole
from league_base.jit import kernel
from league_envs.games.holdem.cards import (
    CARD_BITS,
    CLASS_OF_HAND,
    DECK,
    HAND_BITS,
    HANDS,
    HIGH,
    LOW,
)
from league_envs.games.holdem.endings import Index, add_showdown
from league_envs.games.holdem.evaluator import Ranking, rank_hands

ALL_FLOP_RUNOUTS = comb(49, 2)
_PREFLOP_DECKS = 200  # Each is dealt out into ten boards.
_TOP_HEAVINESS = 1.7
_OPPONENTS = comb(45, 2)  # on a full board


class Buckets(NamedTuple):
    group: Array  # [H] uint8; 0 for a hand that the board blocks
    edge: Floats  # [K, H] a hand's wins less its losses, against an even range over each group
    between: Floats  # [K, K] the mean of `edge` over each group's hands


def runouts(board: int, flop_limit: int = ALL_FLOP_RUNOUTS) -> Array:
    """Full boards that follow: all of them, or a fixed sample in which all cards are as common."""
    rest = CARD_BITS[CARD_BITS & board == 0]
    missing = 5 - (DECK - len(rest))
    shuffler = np.random.RandomState(0)  # NumPy never changes this generator's numbers.
    if missing == 5:
        decks = np.array([shuffler.permutation(rest)[:50] for _ in range(_PREFLOP_DECKS)])
        return decks.reshape(-1, 5).sum(axis=1)
    if missing == 2:
        ring, gaps = shuffler.permutation(rest), range(1, 1 + min(-(-flop_limit // 49), 24))
        return board + np.concatenate([ring + np.roll(ring, gap) for gap in gaps])
    return np.array([board + sum(cards) for cards in combinations(rest, missing)], np.int64)


def unblocked_share(board: int) -> float:
    """The share of the run-outs that miss one hand which also miss an opposing hand."""
    dealt = int(board).bit_count()
    return comb(DECK - dealt - 4, 5 - dealt) / comb(DECK - dealt - 2, 5 - dealt)


def by_class(values: Array) -> Array:
    """[..., H] averaged over the hands that differ only in their suits."""
    members = (CLASS_OF_HAND[:, None] == np.arange(169)).astype(values.dtype)
    return (values @ members / members.sum(axis=0))[..., CLASS_OF_HAND]


@lru_cache(maxsize=4)
def _preflop_buckets(groups: int) -> Buckets:
    return _buckets(0, groups, 0)


@lru_cache(maxsize=256)
def buckets_of(board: int, groups: int, flop_limit: int) -> Buckets:
    return _buckets(board, groups, flop_limit) if board else _preflop_buckets(groups)


def _buckets(board: int, groups: int, flop_limit: int) -> Buckets:
    ranking, is_live = rank_hands(runouts(board, flop_limit)), HAND_BITS & board == 0
    sums = _equity_moments(ranking)
    seen, total, squares = sums if board else by_class(sums)
    mean = total[is_live] / seen[is_live]
    spread = squares[is_live] / seen[is_live] - mean**2
    group = np.zeros(HANDS, np.uint8)
    if len(ranking.hands) == 1:
        group[is_live] = _bands(mean, groups)
    else:
        band = _bands(mean, groups // 2)
        usual = np.bincount(band, spread)[band] / np.bincount(band)[band]
        group[is_live] = 2 * band + (spread > usual + 1e-9)
    members = ((group[:, None] == np.arange(groups)) & is_live[:, None]).astype(np.float32)
    sizes = np.maximum(members.sum(axis=0), 1)
    edge = _wins_by_group(ranking, group, groups).T / sizes[:, None]
    edge /= np.maximum(sums[0], 1) * unblocked_share(board)
    edge = np.ascontiguousarray(edge if board else by_class(edge), np.float32)
    return Buckets(group, edge, edge @ members / sizes)


def _bands(equity: Doubles, count: int) -> Array:
    """Band 0 is the strongest. Equal hands share a band."""
    equity = equity.round(9)
    ordered = np.sort(equity)
    weaker = np.searchsorted(ordered, equity) + np.searchsorted(ordered, equity, side="right")
    stronger = 1 - weaker / (2 * len(equity))
    return (count * stronger ** (1 / _TOP_HEAVINESS)).astype(np.int64)


@kernel
def _equity_moments(ranking: Ranking) -> Doubles:
    """[3, H] over the run-outs that miss each hand: their count, its results, and their squares."""
    sums, anything, results = np.zeros((3, HANDS)), np.ones((2, HANDS)), np.zeros((2, HANDS))
    for row in range(len(ranking.hands)):
        add_showdown(ranking.hands[row], ranking.ends[row], anything, 1 / _OPPONENTS, results)
        for hand in ranking.hands[row]:
            result, results[0, hand] = results[0, hand], 0.0
            sums[0, hand] += 1
            sums[1, hand] += result
            sums[2, hand] += result * result
    return sums


@kernel(fastmath=True)
def _wins_by_group(ranking: Ranking, group: Array, groups: int) -> Floats:
    """[H, K] the showdown's sweep, with a count for each group. The last row counts all cards."""
    wins = np.zeros((HANDS, groups), np.float32)
    for row in range(len(ranking.hands)):
        hands, counts = ranking.hands[row], np.zeros((DECK + 1, groups), np.float32)
        _count(hands, 0, len(hands), group, -1, counts)
        start: Whole = 0
        while start < len(hands):
            end = np.int64(ranking.ends[row, start])
            _count(hands, start, end, group, 1, counts)
            for place in range(Index(start), Index(end)):
                hand = hands[place]
                high, low = HIGH[hand], LOW[hand]
                for k in range(Index(groups)):
                    wins[hand, k] += counts[DECK, k] - counts[high, k] - counts[low, k]
            _count(hands, start, end, group, 1, counts)
            start = end
    return wins


@kernel(inline="always")
def _count(hands: Array, start: int, end: Whole, group: Array, change: int, counts: Floats) -> None:
    for place in range(Index(start), Index(end)):
        hand = hands[place]
        counts[DECK, group[hand]] += np.float32(change)
        counts[HIGH[hand], group[hand]] += np.float32(change)
        counts[LOW[hand], group[hand]] += np.float32(change)
