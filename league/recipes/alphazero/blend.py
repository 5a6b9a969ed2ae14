"""The whole team as one evaluator: a mixture of its policies, and a mean of its values."""

import numpy as np

from league.nets.all_heads import AllHeads
from league.population.mixture_weights import MixtureWeights, uncertainties
from league.search.config import PlayConfig
from league.search.mcts.evaluator import StagedEvaluator, Valuation
from league_base.arrays import Array, Floats, Ints, States
from league_base.jit import kernel
from league_envs.core.game import PAD

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_SUREST = np.float32(0.3)  # Added to a relative uncertainty, so that no weight is unbounded.


class Blend(StagedEvaluator):
    """A mixture, unlike a mean of logits, tries any move that one member believes in."""

    def __init__(
        self, heads: AllHeads, mixture: MixtureWeights, count: int, settings: PlayConfig
    ) -> None:
        """It hears the first `count` members."""
        self._heads, self._members = heads, np.arange(count, dtype=np.int32)
        policy, value = (_shares(rows, count) for rows in (mixture.policy, mixture.value))
        proposers = np.flatnonzero(policy.any(axis=0))
        self._policy_shares = np.ascontiguousarray(policy[:, proposers])
        bounds, power = np.array(mixture.bounds, np.float32), settings.uncertainty_power
        self._weighing = proposers, value, bounds, power

    def value(self, states: States, latents: Ints) -> Valuation:
        values, _, embeddings = self._heads.opinions(states, self._members)
        return Valuation(*weigh_opinions(values, embeddings, *self._weighing))

    def logits(self, states: States, legal: Ints, embedding: Floats) -> Floats:
        embeddings = embedding[:, 1:].reshape(len(embedding), self._policy_shares.shape[1], -1)
        logits = self._heads.policies(states, legal, embeddings)
        return log_mixture(logits, legal, embedding[:, 0], self._policy_shares)


def _shares(rows: tuple[tuple[float, ...], ...], count: int) -> Floats:
    shares = np.array(rows, np.float32)[:, :count]
    shares[shares.sum(axis=1) == 0, 0] = 1
    return shares / shares.sum(axis=1, keepdims=True)


@kernel(fastmath=True)
def weigh_opinions(
    values: Floats,
    embeddings: Floats,
    proposers: Array,
    shares: Floats,
    bounds: Floats,
    power: float,
) -> tuple[Floats, Floats, Floats, Floats]:
    """A Valuation's fields. Its embedding is the kind of position, and then the proposers'."""
    count, width = len(values), embeddings.shape[2]
    spread, usual = uncertainties(values), max(bounds.mean(), np.float32(1e-3))
    means, weights = np.zeros(count, np.float32), np.empty(count, np.float32)
    embedding = np.empty((count, 1 + len(proposers) * width), np.float32)
    for row in range(count):
        embedding[row, 0] = kind = np.searchsorted(bounds, spread[row])
        weights[row] = ((1 + _SUREST) / (spread[row] / usual + _SUREST)) ** power
        for member in range(values.shape[1]):
            means[row] += shares[kind, member] * values[row, member]
        for place, member in enumerate(proposers):
            own, into = embeddings[row, member], embedding[row, 1 + place * width :]
            for at in range(_U(width)):
                into[at] = own[at]
    return means, np.zeros((count, 2), np.float32), weights, embedding


@kernel(fastmath=True)
def log_mixture(logits: Floats, legal: Ints, kinds: Floats, shares: Floats) -> Floats:
    """[B, L] from K policies' logits [B, K, L], and their shares [kind, K]."""
    mixed, weights = np.zeros(legal.shape, np.float32), np.empty(legal.shape[1], np.float32)
    for row in range(_U(len(legal))):
        count = _U(0)
        while count < legal.shape[1] and legal[row, count] != PAD:
            count += _U(1)
        for member in range(_U(logits.shape[1])):
            top, total = np.float32(-1e30), np.float32(0)
            for slot in range(count):
                top = max(top, logits[row, member, slot])
            for slot in range(count):
                weights[slot] = np.exp(logits[row, member, slot] - top)
                total += weights[slot]
            scale = shares[int(kinds[row]), member] / total
            for slot in range(count):
                mixed[row, slot] += weights[slot] * scale
        for slot in range(count):
            mixed[row, slot] = np.log(mixed[row, slot] + np.float32(1e-30))
    return mixed
