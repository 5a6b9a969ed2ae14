"""Who plays whom, from the payoff table."""

from abc import ABC, abstractmethod

import numpy as np

from league_base.arrays import Array, Doubles, Ints
from league_base.jit import kernel
from league_envs.core.table import sample_rows
from league_envs.own.faults import RulesError, locate

_TEMPERATURE = 0.02  # About the noise of a payoff measured over a thousand games.
_ITERATIONS = 3000


class Matchmaker(ABC):
    @abstractmethod
    def opponents(self, member: int, payoffs: Doubles) -> Array:
        """Weights for drawing `member`'s opponent: [M], or [2, M] by the member's own seat.

        `payoffs[i, j]` is what i has been getting in seat 0 against j, from -1 to 1.
        """


class PsroNash(Matchmaker):
    """An equilibrium mixture of the member itself and those before it."""

    def opponents(self, member: int, payoffs: Doubles) -> Array:
        weights = np.zeros((2, len(payoffs)))
        weights[:, : member + 1] = smooth_nash(payoffs[: member + 1, : member + 1].copy())[::-1]
        return weights


class Fictitious(Matchmaker):
    """Any earlier member. Member 0 plays itself."""

    def opponents(self, member: int, payoffs: Doubles) -> Array:
        return np.arange(len(payoffs)) < max(member, 1)


class Uniform(Matchmaker):
    def opponents(self, member: int, payoffs: Doubles) -> Array:
        return np.ones(len(payoffs))


class Mirror(Matchmaker):
    def opponents(self, member: int, payoffs: Doubles) -> Array:
        return np.arange(len(payoffs)) == member


def opponent_odds(payoffs: Doubles, matchmaker: Matchmaker) -> Doubles:
    """[member, seat, opponent]"""
    count = len(payoffs)
    odds = np.zeros((count, 2, count))
    for member in range(count):
        weights = np.asarray(matchmaker.opponents(member, payoffs.copy()))
        is_table = weights.shape in ((count,), (2, count)) and weights.dtype.kind in "biuf"
        totals = weights.sum(axis=-1, keepdims=True) if is_table else np.zeros(1)
        if not ((totals > 0) & np.isfinite(totals)).all() or weights.min() < 0:
            raise RulesError(
                f"{locate(matchmaker, 'opponents')}: it gave {weights.tolist()} for member "
                f"{member}. Give {count} weights, of which none is below 0 and one is above"
            )
        odds[member] = weights / totals
    return odds


def draw_pairs(odds: Doubles, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The members of new games by seat, [count, 2], and the seat of the one drawn first."""
    members, seats = rng.integers(len(odds), size=count), rng.integers(2, size=count)
    pairs = np.repeat(sample_rows(odds[members, seats], rng)[:, None], 2, axis=1)
    pairs[np.arange(count), seats] = members
    return pairs.astype(np.int32), seats.astype(np.int32)


@kernel
def smooth_nash(payoffs: Doubles) -> Doubles:
    """[2, M] both seats' mixtures in the logit equilibrium, by optimistic multiplicative weights.

    It is within temperature · ln M of a Nash equilibrium, and unlike one, it does not jump about
    when near-equal members' payoffs move by noise.
    """
    count, rate = len(payoffs), 0.2
    logits, mixtures = np.zeros((2, count)), np.full((2, count), 1 / count)
    gains = np.zeros((2, count))
    for _ in range(_ITERATIONS):
        for seat in range(2):
            for own in range(count):
                gain = 0.0
                for other in range(count):
                    payoff = -payoffs[other, own] if seat else payoffs[own, other]
                    gain += payoff * mixtures[1 - seat, other]
                logits[seat, own] *= 1 - rate * _TEMPERATURE
                logits[seat, own] += rate * (2 * gain - gains[seat, own])
                gains[seat, own] = gain
        for seat in range(2):
            total = 0.0
            for own in range(count):
                mixtures[seat, own] = np.exp(logits[seat, own])
                total += mixtures[seat, own]
            for own in range(count):
                mixtures[seat, own] /= total
    return mixtures
