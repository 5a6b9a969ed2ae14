"""Renaming the suits, which changes nothing in the game."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from league_base.arrays import Array
from league_envs.games.holdem.betting import DEAL, RAISE
from league_envs.games.holdem.cards import CARD_BITS, DECK, HIGH, LOW

# What becomes of each card [24, 52] and of each hand [24, H]. The first renaming changes nothing.
CARDS = np.arange(DECK) // 4 * 4 + np.array(list(permutations(range(4))))[:, np.arange(DECK) % 4]
_LOW, _HIGH = np.sort([CARDS[:, HIGH], CARDS[:, LOW]], axis=0)
HANDS = _HIGH * (_HIGH - 1) // 2 + _LOW


def canonical(branches: Sequence[int]) -> tuple[tuple[int, ...], Array]:
    """One history for all those that differ in suits and the flop's order, and each hand [H] in it.

    The canonical history of a hand's earlier rounds is the start of that of the whole hand.
    """
    places = [at for at, branch in enumerate(branches) if DEAL <= branch < RAISE]
    boards = CARDS[:, [branches[at] - DEAL for at in places]]
    boards[:, :3] = np.sort(boards[:, :3], axis=1)
    best = min(range(len(boards)), key=boards.tolist().__getitem__)
    renamed = list(branches)
    for at, card in zip(places, boards[best].tolist(), strict=True):
        renamed[at] = DEAL + card
    return tuple(renamed), HANDS[best]


def keeping(board: int, renamings: Array) -> Array:
    """Those of `renamings`, by number, that leave a set of cards as it is."""
    return renamings[CARD_BITS[CARDS[renamings][:, CARD_BITS & board != 0]].sum(axis=1) == board]
