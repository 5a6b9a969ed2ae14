"""Maximum-entropy inverse correlated equilibrium (Waugh, Ziebart and Bagnell 2011).

A deviation (player, x → y) has a regret *vector*: what the player's features would gain if it
played y whenever it plays x. The prediction has the greatest entropy among those with no more
regret than the observed play, whatever the utility weights: each of its regret vectors lies in the
convex hull of the observed ones and zero. Straying from the hull costs the square of the distance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from league.solvers.ice.feature_game import FeatureGame
from league_base.arrays import Doubles
from league_base.errors import InputError

SLACK_PRICE = 2.0  # for each observation, with each feature measured in units of its spread
TIGHTENING = 6.0  # Slack smears weight over correlated features, so weights come from a dearer fit.
STEPS = 200
NOISE = 0.3  # about how far the largest regret of n observations overshoots, times √n
SOFTNESS = (2e-2, 2e-3)  # The hull's corners are rounded for L-BFGS, and then less so.


class Fit(NamedTuple):
    play: Doubles  # the probability of each joint action
    influence: Doubles  # [features] the estimated utility weights, in `units`
    units: Doubles  # [features] each one's spread
    hull: Doubles  # [any, features] the observed regret vectors and zero, in `units`
    price: float  # of slack, for all the observations
    observations: int

    @property
    def weights(self) -> Doubles:
        """[features] in the features' own units, with sizes that add up to 1."""
        return _shares(self.influence / self.units)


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


def fit(game: FeatureGame, slack_price: float = SLACK_PRICE, steps: int = STEPS) -> Fit:
    if not len(game.observations):
        raise InputError("the game has no 'observations'; list at least one joint action")
    if max(game.shape) == 1:
        raise InputError("no player has a choice, so nothing can be inferred; add an action")
    # A feature that no action moves has only rounding for a spread, which must not be magnified.
    spread = Deviations(game.utilities).spread()
    size = np.abs(game.utilities).reshape(-1, len(spread)).max(axis=0)
    units = np.where(spread > 1e-12 * size, spread, np.inf)
    deviations, price = Deviations(game.utilities / units), slack_price * len(game.observations)
    hull = np.vstack([*_pooled(game, deviations.regrets(frequencies(game))), np.zeros(len(units))])
    play = softmax(-deviations.priced(hull_prices(deviations, hull, price, steps)))
    influence = _shares(hull_prices(deviations, hull, TIGHTENING * price, steps).sum(axis=0))
    return Fit(play, influence, units, hull, price, len(game.observations))


def transfer(fitted: Fit, changed: FeatureGame, steps: int = STEPS) -> Doubles:
    """The play of greatest entropy with no more regret than was observed, at the fitted weights.

    The paper asks this of all weights. That also binds features that nobody cares about, whose
    regrets in a changed game may lie far outside the observed hull.
    """
    direction = fitted.influence / (np.linalg.norm(fitted.influence) or 1.0)
    deviations = Deviations(changed.utilities @ (direction / fitted.units)[:, None])
    allowed = max((fitted.hull @ direction).max() - NOISE / np.sqrt(fitted.observations), 0.0)

    def support(prices: Doubles) -> tuple[float, Doubles]:
        return allowed * prices.sum(), np.full_like(prices, allowed)

    prices = np.zeros((deviations.count, 1))
    if deviations.count:
        prices = _minimise_dual(deviations, support, prices, fitted.price, steps, lowest=0.0)
    return softmax(-deviations.priced(prices))


def _pooled(game: FeatureGame, regrets: Doubles) -> list[Doubles]:
    """Each group of interchangeable players' mean regrets. Swapping them keeps an equilibrium."""
    counts = [size * (size - 1) for size in game.shape]
    by_player = np.split(regrets, np.cumsum(counts)[:-1])
    return [np.mean([by_player[player] for player in group], axis=0) for group in game.groups()]


def hull_prices(deviations: Deviations, hull: Doubles, price: float, steps: int) -> Doubles:
    """[F, features] the multipliers that hold each regret vector within `hull`."""
    prices = np.zeros((deviations.count, deviations.features))
    for softness in SOFTNESS:

        def support(prices: Doubles, softness: float = softness) -> tuple[float, Doubles]:
            reach = prices @ hull.T / softness
            return softness * logsumexp(reach, axis=1).sum(), softmax(reach, axis=1) @ hull

        prices = _minimise_dual(deviations, support, prices, price, steps)
    return prices


def _minimise_dual(
    deviations: Deviations,
    support: Callable[[Doubles], tuple[float, Doubles]],
    start: Doubles,
    price: float,
    steps: int,
    lowest: float | None = None,
) -> Doubles:
    """Minimise ln Z(θ) + support(θ) + |θ|² / (2 · price), where Z sums exp(−regrets · θ)."""

    def dual(flat: Doubles) -> tuple[float, Doubles]:
        prices = flat.reshape(start.shape)
        logits = -deviations.priced(prices)
        weights = np.exp(logits - logits.max())
        value, slope = support(prices)
        value += logits.max() + np.log(weights.sum()) + flat @ flat / (2 * price)
        slope = slope - deviations.regrets(weights / weights.sum()) + prices / price
        return value, slope.ravel()

    bounds, options = [(lowest, None)] * start.size, {"maxiter": steps}
    best = minimize(dual, start.ravel(), jac=True, bounds=bounds, options=options)
    return best.x.reshape(start.shape)


def _shares(values: Doubles) -> Doubles:
    return values / (np.abs(values).sum() or 1.0)
