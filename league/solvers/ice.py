"""Maximum-entropy inverse correlated equilibrium (Waugh, Ziebart and Bagnell 2011).

A deviation (player, x → y) has a regret *vector*: what the player's features would gain if it
played y whenever it plays x. The prediction has the greatest entropy among those with no more
regret than the observed play, whatever the utility weights: each of its regret vectors lies in the
convex hull of the observed ones and zero.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from league.solvers.feature_game import FeatureGame
from league_envs.arrays import Doubles
from league_envs.errors import InputError

SLACK_PRICE = 20.0  # the paper's C, with each feature measured in units of its spread
STEPS = 500


class Fit(NamedTuple):
    play: Doubles  # the probability of each joint action
    weights: Doubles  # [features] an estimate of the utility weights, with sizes that add up to 1
    influence: Doubles  # [features] the same, in units of each feature's spread


class Deviations:
    """The linear map from a distribution over joint actions to its F regret vectors, and back."""

    def __init__(self, utilities: Doubles) -> None:
        self.shape, self.features = utilities.shape[1:-1], utilities.shape[-1]
        # For each player: [its action, feature, the others' joint action]
        self._tables = [
            np.moveaxis(own, (player, -1), (0, 1)).copy().reshape(size, self.features, -1)
            for player, (own, size) in enumerate(zip(utilities, self.shape, strict=True))
        ]
        self.count = sum(size * (size - 1) for size in self.shape)

    def regrets(self, play: Doubles) -> Doubles:
        """[F, features] under the distribution `play`."""
        regrets = []
        for player, table in enumerate(self._tables):
            size = len(table)
            by_action = np.moveaxis(play, player, 0).reshape(size, -1)
            gains = (by_action @ table.reshape(size * self.features, -1).T).reshape(size, size, -1)
            gains -= np.diagonal(gains).T[:, None].copy()
            regrets.append(gains[~np.eye(size, dtype=bool)])
        return np.concatenate(regrets)

    def priced(self, prices: Doubles) -> Doubles:
        """Each joint action's regret vectors, summed at `prices` [F, features]."""
        total, start = np.zeros(self.shape), 0
        for player, table in enumerate(self._tables):
            size = len(table)
            own = np.zeros((size, size, self.features))
            own[~np.eye(size, dtype=bool)] = prices[start : start + size * (size - 1)]
            start += size * (size - 1)
            own[np.diag_indices(size)] = -own.sum(axis=1)
            by_action = own.reshape(size, -1) @ table.reshape(size * self.features, -1)
            view = np.moveaxis(total, player, 0)
            view += by_action.reshape(view.shape)
        return total

    def spread(self) -> Doubles:
        """[features] how much a player's own action typically moves each feature."""
        return np.sqrt(np.mean([table.var(axis=0).mean(axis=1) for table in self._tables], axis=0))


def frequencies(game: FeatureGame) -> Doubles:
    counts = np.zeros(game.shape)
    np.add.at(counts, tuple(game.observations.T), 1)
    return counts / len(game.observations)


def fit(
    observed: FeatureGame,
    changed: FeatureGame | None = None,
    slack_price: float = SLACK_PRICE,
    steps: int = STEPS,
) -> Fit:
    """Predict play in the observed game, or in a changed one that has the same features."""
    if not len(observed.observations):
        raise InputError("the game has no 'observations'; list at least one joint action")
    if changed and changed.features != observed.features:
        raise InputError(
            f"the changed game needs the same features: {', '.join(observed.features)}"
        )
    seen = Deviations(observed.utilities)
    if not seen.count:
        raise InputError("no player has a choice, so nothing can be inferred; add an action")
    # A feature that no action moves has only rounding for a spread, which must not be magnified.
    spread, size = seen.spread(), np.abs(observed.utilities).reshape(-1, seen.features).max(axis=0)
    units = np.where(spread > 1e-12 * size, spread, np.inf)
    hull = np.vstack([seen.regrets(frequencies(observed)) / units, np.zeros(seen.features)])
    target = Deviations((changed or observed).utilities / units)
    prices = _solve_dual(target, hull, slack_price, steps)
    influence = prices.sum(axis=0)
    return Fit(softmax(-target.priced(prices)), _shares(influence / units), _shares(influence))


def _solve_dual(target: Deviations, hull: Doubles, slack_price: float, steps: int) -> Doubles:
    """Minimise ln Z + Σ max(hull · θ_f) over Σ|θ| ≤ C, by exponentiated subgradient steps."""
    logits = np.zeros((2, target.count, target.features))  # of θ's positive and negative parts
    average = np.zeros(logits.shape[1:])
    for t in range(1, steps + 1):
        parts = slack_price * softmax(np.append(logits, 0.0))[:-1].reshape(logits.shape)
        prices = parts[0] - parts[1]
        average += 2 / (t + 1) * (prices - average)
        slope = hull[(prices @ hull.T).argmax(axis=1)]
        slope -= target.regrets(softmax(-target.priced(prices)))
        logits += min(1.0, SLACK_PRICE / slack_price) / np.sqrt(t) * np.array([-slope, slope])
    return average


def _shares(values: Doubles) -> Doubles:
    return values / (np.abs(values).sum() or 1.0)
