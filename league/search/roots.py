"""What a search has found at its roots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Bools, Doubles, Floats, Ints

_DECISIVE = 1e9
_TRUSTED_SHARE = 0.1  # A move's value counts once it has this share of the favourite's visits.
_CAUTION = 0.3


class Line(NamedTuple):
    """One move, with what a search found for it."""

    moves: Sequence[int]  # The expected play, this move first.
    value: float  # For the side to move, in [-1, 1].
    proof: int = 0  # Plies to the end if the value is exact, else 0.
    visits: int = 0  # The effort behind the value, a kept tree's included.
    prior: float = 0.0
    share: float = 0.0  # Of the search's policy.


class Roots(NamedTuple):
    """Each field is [B, W], in the order of the game's `legal`. Values are the mover's."""

    actions: Ints
    is_allowed: Bools  # Legal and not banned.
    prior: Floats
    visits: Ints  # The effort on each move. With 0, its value is not its own.
    values: Floats  # Of the game's outcome alone, in [-1, 1].
    proof: Array  # Plies to the end where the value is exact, else 0.
    ranks: Doubles | None = None  # The search's own order, highest first; else visits decide.

    def rows(self, rows: Array | slice) -> "Roots":
        return Roots._make(None if field is None else field[rows] for field in self)

    @property
    def is_won(self) -> Bools:
        return self.is_allowed & (self.proof > 0) & (self.values >= 1)

    @property
    def is_lost(self) -> Bools:
        return self.is_allowed & (self.proof > 0) & (self.values <= -1)

    @property
    def is_solved(self) -> Bools:
        """[B] whether the root's result is exact."""
        return np.any(self.is_won, axis=1) | np.all((self.proof > 0) | ~self.is_allowed, axis=1)

    def support(self) -> Doubles:
        """The visits, but the best move by `ranks` is raised above all.

        With no ranks it is the one with the best lower bound on its value, since visits lag behind
        what the search has learned lately.
        """
        visits = np.where(self.is_allowed & ~self.is_lost, self.visits, 0)
        most = visits.max(axis=1, keepdims=True)
        if self.ranks is None:
            bounds = self.values - _CAUTION / np.sqrt(np.maximum(visits, 1))
            is_trusted = visits > _TRUSTED_SHARE * most
        else:
            bounds, is_trusted = self.ranks, self.is_allowed & ~self.is_lost
        best = np.where(is_trusted, bounds, -np.inf).argmax(axis=1, keepdims=True)
        is_behind = is_trusted & (np.arange(visits.shape[1]) == best)
        is_behind &= (visits < most) | ((visits == most).sum(axis=1, keepdims=True) > 1)
        return np.where(is_behind, most + 1, visits) + 1e-3 * self.prior.astype(np.float64)

    def ranking(self, preference: Array | None = None) -> Doubles:
        """Higher is better: the quickest proven win, then by `preference`, then the slowest loss.

        The default preference is `ranks`, or else `support`.
        """
        if preference is None:
            preference = self.support() if self.ranks is None else self.ranks
        ranks = np.where(self.is_solved[:, None], self.values, preference).astype(np.float64)
        ranks = np.where(self.is_won, _DECISIVE - self.proof.astype(np.float64), ranks)
        ranks = np.where(self.is_lost, self.proof.astype(np.float64) - _DECISIVE, ranks)
        return np.where(self.is_allowed, ranks, -np.inf)

    def best_slots(self) -> Array:
        """[B] where each root's best move is."""
        return self.ranking().argmax(axis=1)

    def policy(self, weights: Array | None = None) -> Floats:
        """`weights` (`support` by default) as probabilities, with what has been proven applied."""
        weights = self.support() if weights is None else weights
        weights = np.where(self.is_allowed & ~self.is_lost, weights, 0)
        ranks = self.ranking()
        weights = np.where(self.is_solved[:, None], ranks == ranks.max(1, keepdims=True), weights)
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def at_slots(table: Array, slots: Array) -> Array:
    """[B] one entry from each row."""
    return table[np.arange(len(table)), slots]
