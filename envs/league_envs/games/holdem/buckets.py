"""The hands on one board, sorted into groups, and how each fares against each group.

The groups mean the same on every board: bands of equity against a random hand, narrower at the
top, each split into its steadier and its more drawing hands. So a network that reads ranges by
group learns from every board at once.
"""

from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Doubles, Floats
from league_base.jit import kernel
from league_envs.games.holdem.cards import (
    CARD_BITS,
    CLASS_OF_HAND,
    DECK,
    HAND_BITS,
    HANDS,
)
from league_envs.games.holdem.endings import add_showdown
from league_envs.games.holdem.equities import (
    completed_ranking,
    completions,
    matchups_on,
    matchups_over,
)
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
    return completions(board)


def unblocked_share(board: int) -> float:
    """The share of the run-outs that miss one hand which also miss an opposing hand."""
    dealt = int(board).bit_count()
    return comb(DECK - dealt - 4, 5 - dealt) / comb(DECK - dealt - 2, 5 - dealt)


def by_class(values: Array) -> Array:
    """[..., H] averaged over the hands that differ only in their suits."""
    members = (CLASS_OF_HAND[:, None] == np.arange(169)).astype(values.dtype)
    return (values @ members / members.sum(axis=0))[..., CLASS_OF_HAND]


@lru_cache(maxsize=4)
def _preflop_buckets(groups: int, is_exact: bool) -> Buckets:
    return _buckets(0, groups, is_exact, rank_hands(runouts(0)))


@lru_cache(maxsize=64)
def buckets_of(board: int, groups: int, flop_limit: int) -> Buckets:
    """With all of a flop's run-outs, the edges before the flop are exact too."""
    is_exact = flop_limit >= ALL_FLOP_RUNOUTS or board.bit_count() > 3
    if not board:
        return _preflop_buckets(groups, is_exact)
    ranking = completed_ranking(board) if is_exact else rank_hands(runouts(board, flop_limit))
    return _buckets(board, groups, is_exact, ranking)


def _buckets(board: int, groups: int, is_exact: bool, ranking: Ranking) -> Buckets:
    sums, is_live = _equity_moments(ranking), HAND_BITS & board == 0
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
    members = ((group == np.arange(groups)[:, None]) & is_live).astype(np.float32)
    even = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    edge = (matchups_on(board) if is_exact else matchups_over(ranking, 1.0)).against(even)[
        :, :HANDS
    ]
    if not is_exact:
        edge = edge / (np.maximum(sums[0], 1) * unblocked_share(board))
    edge = np.ascontiguousarray(edge if board else by_class(edge), np.float32)
    return Buckets(group, edge, edge @ even.T)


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
