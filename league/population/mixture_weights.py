"""Whom to trust where: the members' shares in the team's prior and in its value.

A position's uncertainty is how far the members' values lie apart. It sorts positions into calm,
usual and sharp ones, each kind with shares of its own.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.nets.mixture import Mixture, uncertainties
from league.population.roles import MAIN, Role
from league_base.arrays import Array, Doubles, Floats

KINDS = ("calm", "usual", "sharp")
_USUAL_UNCERTAINTIES = (0.2, 0.3)
_PRIOR_POSITIONS = 30  # The roles' own shares count as much as this many positions.
_EM_STEPS = 200


class MixtureWeights(NamedTuple):
    bounds: tuple[float, ...]  # The uncertainties that part the kinds.
    policy: tuple[tuple[float, ...], ...]  # [kind, member]; each row sums to 1.
    value: tuple[tuple[float, ...], ...]

    @staticmethod
    def of(bounds: Array, policy: Array, value: Array) -> "MixtureWeights":
        rows = (tuple(map(tuple, np.round(shares, 4).tolist())) for shares in (policy, value))
        return MixtureWeights(tuple(np.round(bounds, 4).tolist()), *rows)

    @staticmethod
    def read(stored: Sequence | None) -> "MixtureWeights | None":
        return MixtureWeights.of(*map(np.array, stored)) if stored else None

    @staticmethod
    def by_roles(roles: Sequence[Role], members: int) -> "MixtureWeights":
        """Before any calibration."""
        roles = roles or [MAIN] * members
        policy = np.array([role.has_own_policy or role.expectile == 0.5 for role in roles])
        value = np.array([role.expectile == 0.5 and not role.has_own_policy for role in roles])
        rows = (np.tile(shares / shares.sum(), (len(KINDS), 1)) for shares in (policy, value))
        return MixtureWeights.of(np.array(_USUAL_UNCERTAINTIES), *rows)

    def mixture(self, count: int, uncertainty_power: float) -> Mixture:
        """Of the first `count` members."""
        policy, value = _among(self.policy, count), _among(self.value, count)
        proposers = np.flatnonzero(policy.any(axis=0)).astype(np.int32)
        shares = np.ascontiguousarray(policy[:, proposers]), value
        return Mixture(
            proposers, *shares, np.array(self.bounds, np.float32), np.float32(uncertainty_power)
        )


def _among(rows: tuple[tuple[float, ...], ...], count: int) -> Floats:
    shares = np.array(rows, np.float32)[:, :count].copy()
    shares[shares.sum(axis=1) == 0, 0] = 1
    return shares / shares.sum(axis=1, keepdims=True)


def fit_mixture_weights(
    before: MixtureWeights, values: Floats, priors: Floats, searched: Floats
) -> MixtureWeights:
    """From the members' `values` and `priors` for the move that a deep search chose, both [B, K],
    and that search's values [B]."""
    spread = uncertainties(values)
    bounds = np.quantile(spread, np.arange(1, len(KINDS)) / len(KINDS))
    masks = np.searchsorted(bounds, spread) == np.arange(len(KINDS))[:, None]
    policy = [_mixture(priors[own], np.array(before.policy[k])) for k, own in enumerate(masks)]
    value = [
        _stacked(values[own], searched[own], np.array(before.value[k]))
        for k, own in enumerate(masks)
    ]
    return MixtureWeights.of(bounds, np.array(policy), np.array(value))


def _mixture(priors: Floats, usual: Doubles) -> Doubles:
    """The likeliest mixture, by expectation maximisation."""
    shares = usual
    for _ in range(_EM_STEPS):
        credit = shares * (priors + 1e-9)
        credit = (credit / credit.sum(axis=1, keepdims=True)).sum(axis=0)
        shares = (credit + _PRIOR_POSITIONS * usual) / (len(priors) + _PRIOR_POSITIONS)
    return shares


def _stacked(values: Floats, searched: Floats, usual: Doubles) -> Doubles:
    """The convex combination that is nearest to the search's values (Breiman's stacking)."""
    from scipy.optimize import nnls

    errors = (values - searched[:, None]).astype(np.float64)
    ridge = np.sqrt(_PRIOR_POSITIONS * 1e-3)
    rows = np.vstack([errors, ridge * np.eye(len(usual)), np.full(len(usual), 1e3)])
    shares = nnls(rows, np.concatenate([np.zeros(len(errors)), ridge * usual, [1e3]]))[0]
    return shares / shares.sum()
