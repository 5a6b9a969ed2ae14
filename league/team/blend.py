"""The whole team as one evaluator: a mixture of its policies, and a mean of its values."""

import numpy as np

from league.nets.all_heads import AllHeads
from league.search.config import PlayConfig
from league.search.mcts.evaluator import Appraisal, StagedEvaluator
from league.team.trust import Trust, uncertainties
from league_envs._util.arrays import Floats, Ints, States
from league_envs._util.jit import kernel
from league_envs.core.game import PAD

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_SUREST = np.float32(0.3)  # Added to a relative uncertainty, so that no weight is unbounded.


class Blend(StagedEvaluator):
    """A mixture, unlike a mean of logits, tries any move that one member believes in."""

    def __init__(self, heads: AllHeads, trust: Trust, count: int, settings: PlayConfig) -> None:
        """It hears the first `count` members."""
        self._heads, self._power = heads, np.float32(settings.uncertainty_power)
        self._members, self._bounds = (
            np.arange(count, dtype=np.int32),
            np.array(trust.bounds, np.float32),
        )
        self._usual = max(self._bounds.mean(), np.float32(1e-3))
        policy, self._value_shares = (_shares(rows, count) for rows in (trust.policy, trust.value))
        self._proposers = np.flatnonzero(policy.any(axis=0))
        self._policy_shares = np.ascontiguousarray(policy[:, self._proposers])

    def appraise(self, states: States, latents: Ints) -> Appraisal:
        values, _, memos = self._heads.opinions(states, self._members)
        spread = uncertainties(values)
        kinds = self._bounds.searchsorted(spread)
        weights = ((1 + _SUREST) / (spread / self._usual + _SUREST)) ** self._power
        memo = np.empty((len(states), 1 + len(self._proposers) * memos.shape[2]), np.float32)
        memo[:, 0], memo[:, 1:] = kinds, memos.take(self._proposers, axis=1).reshape(len(memo), -1)
        mean = (values * self._value_shares.take(kinds, axis=0)).sum(axis=1)
        return Appraisal(mean, np.zeros((len(states), 2), np.float32), weights, memo)

    def logits(self, states: States, legal: Ints, memo: Floats) -> Floats:
        memos = np.ascontiguousarray(memo[:, 1:]).reshape(len(memo), len(self._proposers), -1)
        shares = self._policy_shares.take(memo[:, 0].astype(np.intp), axis=0)
        return log_mixture(self._heads.policies(states, legal, memos), legal, shares)


def _shares(rows: tuple[tuple[float, ...], ...], count: int) -> Floats:
    shares = np.array(rows, np.float32)[:, :count]
    shares[shares.sum(axis=1) == 0, 0] = 1
    return shares / shares.sum(axis=1, keepdims=True)


@kernel(fastmath=True)
def log_mixture(logits: Floats, legal: Ints, shares: Floats) -> Floats:
    """[B, L] from K policies' logits [B, K, L] and their shares [B, K]."""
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
            for slot in range(count):
                mixed[row, slot] += weights[slot] * (shares[row, member] / total)
        for slot in range(count):
            mixed[row, slot] = np.log(mixed[row, slot] + np.float32(1e-30))
    return mixed
