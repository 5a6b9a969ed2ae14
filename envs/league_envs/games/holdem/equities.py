"""Every hand against every other, over all the cards to come."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations
from math import comb
from pathlib import Path
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Doubles, Floats
from league_base.jit import kernel
from league_base.products import in_blocks, multiply
from league_base.simd import LANES, count_above, load, store, whole_zeros
from league_envs.games.holdem.cards import (
    CARD_BITS,
    CLASS_NAMES,
    CLASS_OF_HAND,
    DECK,
    HAND_BITS,
    HANDS,
)
from league_envs.games.holdem.evaluator import LIVE_HANDS, Ranking, rank_hands

WIDTH = HANDS + -HANDS % LANES
PREFLOP_TABLE = Path(__file__).with_name("preflop.npz")
# A hand's potential is how often it ends among the best so many of the hands on a full board.
POTENTIALS = np.array([0.006, 0.02, 0.05, 0.12, 0.25, 0.5])
_UNIT = 1 << 14  # A certain win, before the flop
_NEVER = np.iinfo(np.int16).max
_BOARDS_AT_ONCE = 4096
_IS_APART = HAND_BITS[:, None] & HAND_BITS == 0
_CLASSES = (CLASS_OF_HAND[:, None] == np.arange(len(CLASS_NAMES))).astype(np.float64)


class Matchups(NamedTuple):
    """A hand's wins less its losses against each opposing hand. Two that share a card have 0."""

    blocks: Array  # [WIDTH / 64, H, 64] int16, by block of own hands, and then by opposing hand
    scale: float  # which makes a certain win 1

    def against(self, reach: Floats) -> Floats:
        """[B, WIDTH] summed over each row of opposing reach."""
        return multiply(reach, self.blocks, self.scale)


def completions(board: int) -> Array:
    """Every full board that follows a flop, a turn or a river."""
    rest = CARD_BITS[CARD_BITS & board == 0].tolist()
    return np.array([board + sum(cards) for cards in combinations(rest, 5 - DECK + len(rest))])


@lru_cache(maxsize=4)
def completed_ranking(board: int) -> Ranking:
    return rank_hands(completions(board))


@lru_cache(maxsize=8)
def matchups_on(board: int) -> Matchups:
    """Exact. Before the flop that holds for ranges in which the suits are alike."""
    if board:
        dealt = board.bit_count()
        return matchups_over(completed_ranking(board), 1 / comb(DECK - dealt - 4, 5 - dealt))
    return _preflop_matchups()


def matchups_over(ranking: Ranking, scale: float) -> Matchups:
    """Over at most 32,767 boards."""
    return Matchups(_net_wins(_count_wins(_ranks(ranking)), _IS_APART), scale)


@lru_cache(maxsize=8)
def potential_on(board: int) -> Floats:
    """[P, WIDTH] for each hand, how often it ends within each of `POTENTIALS`."""
    if board:
        counts = _count_potential(completed_ranking(board))
    else:
        counts = np.pad(
            _preflop_table()["potential"][:, CLASS_OF_HAND], [(0, 0), (0, WIDTH - HANDS)]
        )
    return np.ascontiguousarray(np.cumsum(counts, axis=0)[:-1] / counts.sum(axis=0).clip(1), "f4")


def count_preflop() -> dict[str, Array]:
    """What `PREFLOP_TABLE` holds, by class of hand, over all 2,598,960 boards."""
    wins, potential = np.zeros((HANDS, HANDS)), np.zeros((len(POTENTIALS) + 1, HANDS))
    for boards, copies in _distinct_boards():
        ranking = rank_hands(boards)
        blocks = matchups_over(ranking, 1.0).blocks
        wins += float(copies) * np.hstack(list(blocks))[:, :HANDS]
        potential += copies * _count_potential(ranking)[:, :HANDS]
    tables = {"wins": _CLASSES.T @ wins @ _CLASSES, "potential": potential @ _CLASSES}
    return {name: table.astype(np.int64) for name, table in tables.items()}


def _distinct_boards() -> Iterator[tuple[Array, int]]:
    """Batches of boards that differ in more than their suits, with how many each stands for."""
    boards = np.fromiter(map(sum, combinations(CARD_BITS.tolist(), 5)), np.int64)
    sorted_suits = np.sort(boards.view(np.int16).reshape(-1, 4), axis=1).view(np.int64)
    distinct, copies = np.unique(sorted_suits, return_counts=True)
    for count in np.unique(copies).tolist():
        alike = distinct[copies == count]
        for at in range(0, len(alike), _BOARDS_AT_ONCE):
            yield alike[at : at + _BOARDS_AT_ONCE], count


@cache
def _preflop_table() -> dict[str, Array]:
    with np.load(PREFLOP_TABLE) as stored:
        return dict(stored)


@cache
def _preflop_matchups() -> Matchups:
    meetings = _CLASSES.T @ _IS_APART @ _CLASSES * comb(DECK - 4, 5)
    by_class = np.rint(_UNIT * _preflop_table()["wins"] / meetings).astype(np.int16)
    return Matchups(in_blocks(by_class[CLASS_OF_HAND][:, CLASS_OF_HAND] * _IS_APART), 1 / _UNIT)


@kernel
def _ranks(ranking: Ranking) -> Array:
    """[WIDTH / 64, R, 64] how many hands are weaker, or −1 for one that the board blocks."""
    ranks = np.full((WIDTH // LANES, len(ranking.hands), LANES), -1, np.int16)
    for row in range(len(ranking.hands)):
        start = 0
        for place in range(LIVE_HANDS):
            start = start if ranking.ends[row, place] == ranking.ends[row, start] else place
            hand = ranking.hands[row, place]
            ranks[hand // LANES, row, hand % LANES] = start
    return ranks


@kernel
def _count_wins(ranks: Array) -> Array:
    """[WIDTH / 64, WIDTH, 64] the boards on which each hand of a block beats each other hand."""
    blocks, boards, _ = ranks.shape
    bars = np.where(ranks < 0, np.int16(_NEVER), ranks)
    wins = np.empty((blocks, WIDTH, LANES), np.int16)
    for block in range(blocks):
        for other in range(0, WIDTH, 4):
            a = b = c = d = whole_zeros()
            own, lane = bars[other // LANES], np.uint64(other % LANES)
            for row in range(np.uint64(boards)):
                held = load(ranks, (block * boards + np.int64(row)) * LANES)
                a = count_above(a, held, own[row, lane])
                b = count_above(b, held, own[row, lane + np.uint64(1)])
                c = count_above(c, held, own[row, lane + np.uint64(2)])
                d = count_above(d, held, own[row, lane + np.uint64(3)])
            for offset, count in enumerate((a, b, c, d)):
                store(wins, (block * WIDTH + other + offset) * LANES, count)
    return wins


@kernel
def _net_wins(wins: Array, is_apart: Array) -> Array:
    net = np.zeros((len(wins), HANDS, LANES), np.int16)
    for block in range(len(wins)):
        first = block * LANES
        for other in range(HANDS):
            losses, apart = wins[other // LANES, first:, other % LANES], is_apart[other, first:]
            for lane in range(min(LANES, HANDS - first)):
                net[block, other, lane] = (wins[block, other, lane] - losses[lane]) * apart[lane]
    return net


@kernel
def _count_potential(ranking: Ranking) -> Doubles:
    """[P + 1, WIDTH] the boards on which a hand ends in each band. A tie counts by its middle."""
    counts = np.zeros((len(POTENTIALS) + 1, WIDTH))
    for row in range(len(ranking.hands)):
        start, band = 0, len(POTENTIALS)
        while start < LIVE_HANDS:
            end = int(ranking.ends[row, start])
            while band and 1 - (start + end) / (2 * LIVE_HANDS) <= POTENTIALS[band - 1]:
                band -= 1
            for hand in ranking.hands[row, start:end]:
                counts[band, hand] += 1
            start = end
    return counts
