"""The arithmetic of hearing a team: a mixture of its policies, and a mean of its values."""

from typing import NamedTuple

import numpy as np

from league.search.mcts.softmax import add_share, softmax, take_logarithms
from league_base.arrays import Floats, Ints
from league_base.jit import inlined, kernel
from league_envs.core.game import PAD

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_ONE = np.float32(1)
_SUREST = np.float32(0.3)  # Added to a relative uncertainty, so that no weight is unbounded.
_LEAST_OPENNESS = np.float32(0.15)


class Mixture(NamedTuple):
    """Of K members, P of whom have a share in the prior. Positions are of kinds, by uncertainty."""

    proposers: Ints  # [P]
    policy: Floats  # [kind, P]
    value: Floats  # [kind, K]
    bounds: Floats  # The uncertainties that part the kinds.
    power: np.float32  # How much less an uncertain value counts.


@inlined
def _uncertainty(values: Floats) -> np.float32:
    least = most = values[0]
    for value in values:
        least, most = min(least, value), max(most, value)
    return (most - least) / max(_ONE - values[0] * values[0], _LEAST_OPENNESS)


@kernel
def uncertainties(values: Floats) -> Floats:
    """[B] from the members' values [B, K]. A decided game leaves little room to differ in."""
    found = np.empty(len(values), np.float32)
    for row, own in enumerate(values):
        found[row] = _uncertainty(own)
    return found


@kernel(fastmath=True)
def weigh_opinions(
    values: Floats, embeddings: Floats, mixture: Mixture
) -> tuple[Floats, Floats, Floats, Floats]:
    """A Valuation's fields. Its embedding is the kind of position, and then the proposers'."""
    proposers, _, shares, bounds, power = mixture
    count, width = len(values), embeddings.shape[2]
    usual = max(np.float32(bounds.mean()), np.float32(1e-3))
    means, weights = np.zeros(count, np.float32), np.empty(count, np.float32)
    embedding = np.empty((count, 1 + len(proposers) * width), np.float32)
    for row in range(_U(count)):
        spread, kind = _uncertainty(values[row]), 0
        for bound in bounds:
            kind += bound < spread
        embedding[row, 0], sureness = kind, (_ONE + _SUREST) / (spread / usual + _SUREST)
        weights[row] = sureness if power == _ONE else sureness**power
        for member in range(_U(values.shape[1])):
            means[row] += shares[_U(kind), member] * values[row, member]
        for place in range(_U(len(proposers))):
            proposer, start = _U(proposers[place]), _U(1) + place * _U(width)
            for at in range(_U(width)):
                embedding[row, start + at] = embeddings[row, proposer, at]
    return means, np.zeros((count, 2), np.float32), weights, embedding


@kernel
def log_mixture(logits: Floats, legal: Ints, kinds: Floats, shares: Floats) -> Floats:
    """[B, L] from K policies' logits [B, K, L], which it overwrites, and their shares [kind, K]."""
    mixed = np.zeros(legal.shape, np.float32)
    for row in range(_U(len(legal))):
        count = 0
        while count < legal.shape[1] and legal[row, _U(count)] != PAD:
            count += 1
        for member in range(_U(logits.shape[1])):
            softmax(logits[row, member], count, _ONE)
            add_share(mixed[row], shares[_U(kinds[row]), member], logits[row, member], count)
        take_logarithms(mixed[row], count)
    return mixed
