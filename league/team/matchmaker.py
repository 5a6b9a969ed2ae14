"""Who plays whom, from the payoff table."""

import numpy as np

from league.team.config import Matchmaker
from league_envs._util.arrays import Doubles, Ints
from league_envs._util.jit import kernel
from league_envs.core.table import sample_rows

_TEMPERATURE = 0.02  # About the noise of a payoff measured over a thousand games.
_ITERATIONS = 3000


def opponent_odds(payoffs: Doubles, matchmaker: Matchmaker) -> Doubles:
    """[member, seat, opponent]. `payoffs[i, j]` is what i gets, in seat 0, against j."""
    count = len(payoffs)
    odds = np.zeros((count, 2, count))
    for member in range(count):
        if matchmaker == "self-play":
            odds[member, :, member] = 1
        elif matchmaker == "uniform":
            odds[member] = 1 / count
        elif matchmaker == "fictitious":
            odds[member, :, : max(member, 1)] = 1 / max(member, 1)
        else:
            mixtures = smooth_nash(payoffs[: member + 1, : member + 1].copy())
            odds[member, :, : member + 1] = mixtures[::-1]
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
