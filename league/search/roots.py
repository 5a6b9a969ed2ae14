"""What a search has found at its roots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Bools, Doubles, Floats, Ints
from league_base.jit import inlined, kernel

_DECISIVE = 1e9
_TRUSTED_SHARE = 0.1  # A move's value counts once it has this share of the favourite's visits.
_CAUTION = 0.3
_NO_SCORES = np.empty((0, 0))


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
        return _support(*self._for_kernels(), _doubles(self.ranks))

    def ranking(self, preference: Array | None = None) -> Doubles:
        """Higher is better: the quickest proven win, then by `preference`, then the slowest loss.

        The default preference is `ranks`, or else `support`.
        """
        preference = self.ranks if preference is None else preference
        return _ranking(*self._for_kernels(), _doubles(preference))

    def best_slots(self) -> Array:
        """[B] where each root's best move is."""
        return self.ranking().argmax(axis=1)

    def policy(self, weights: Array | None = None) -> Floats:
        """`weights` (`support` by default) as probabilities, with what has been proven applied."""
        weights = self.support() if weights is None else weights
        return _policy(*self._for_kernels(), _doubles(weights))

    def _for_kernels(self) -> tuple[Bools, Floats, Ints, Floats, Ints]:
        prior, values = (np.ascontiguousarray(f, np.float32) for f in (self.prior, self.values))
        visits, proof = (np.ascontiguousarray(f, np.int32) for f in (self.visits, self.proof))
        return np.ascontiguousarray(self.is_allowed, bool), prior, visits, values, proof


def _doubles(scores: Array | None) -> Doubles:
    return _NO_SCORES if scores is None else np.ascontiguousarray(scores, np.float64)


# On one position's few moves NumPy's calls would cost as much as a hundred simulations.


@inlined
def _is_solved(is_allowed: Bools, values: Floats, proof: Ints) -> bool:
    is_open = is_won = False
    for slot in range(len(values)):
        is_open |= is_allowed[slot] and not proof[slot]
        is_won |= is_allowed[slot] and proof[slot] > 0 and values[slot] >= 1
    return is_won or not is_open


@kernel
def _support(
    is_allowed: Bools, prior: Floats, visits: Ints, values: Floats, proof: Ints, ranks: Doubles
) -> Doubles:
    support = np.empty(values.shape)
    for row in range(len(values)):
        own, most, ties = support[row], 0.0, 0
        for slot in range(len(own)):
            is_lost = proof[row, slot] > 0 and values[row, slot] <= -1
            own[slot] = visits[row, slot] if is_allowed[row, slot] and not is_lost else -1
            most = max(most, own[slot])
        best, best_bound = -1, -np.inf
        for slot in range(len(own)):
            is_trusted = own[slot] >= 0 if len(ranks) else own[slot] > _TRUSTED_SHARE * most
            own[slot] = max(own[slot], 0)
            ties += own[slot] == most
            bound = values[row, slot] - _CAUTION / np.sqrt(max(own[slot], 1))
            bound = ranks[row, slot] if len(ranks) else bound
            if is_trusted and bound > best_bound:
                best, best_bound = slot, bound
        if best >= 0 and (own[best] < most or ties > 1):
            own[best] = most + 1
        for slot in range(len(own)):
            own[slot] += 1e-3 * prior[row, slot]
    return support


@kernel
def _ranking(
    is_allowed: Bools, prior: Floats, visits: Ints, values: Floats, proof: Ints, liked: Doubles
) -> Doubles:
    ranks = (
        liked.copy() if len(liked) else _support(is_allowed, prior, visits, values, proof, liked)
    )
    for row in range(len(values)):
        is_solved = _is_solved(is_allowed[row], values[row], proof[row])
        for slot, value in enumerate(values[row]):
            if not is_allowed[row, slot]:
                ranks[row, slot] = -np.inf
            elif proof[row, slot] > 0 and abs(value) >= 1:
                ranks[row, slot] = np.sign(value) * (_DECISIVE - proof[row, slot])
            elif is_solved:
                ranks[row, slot] = value
    return ranks


@kernel
def _policy(
    is_allowed: Bools, prior: Floats, visits: Ints, values: Floats, proof: Ints, weights: Doubles
) -> Floats:
    ranks = _ranking(is_allowed, prior, visits, values, proof, weights)
    policy = np.empty(values.shape, np.float32)
    for row in range(len(values)):
        own, is_solved = ranks[row], _is_solved(is_allowed[row], values[row], proof[row])
        top = own.max()
        for slot in range(len(own)):  # Lost and banned moves rank below 0.
            own[slot] = own[slot] == top if is_solved else max(own[slot], 0)
        total = own.sum()
        for slot in range(len(own)):
            policy[row, slot] = own[slot] / total
    return policy


def at_slots(table: Array, slots: Array) -> Array:
    """[B] one entry from each row."""
    return table[np.arange(len(table)), slots]
