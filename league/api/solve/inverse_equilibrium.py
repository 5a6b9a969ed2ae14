"""Predicting many players' joint play from a few observations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import entr

from league.solvers.ice import solver as ice
from league.solvers.ice.feature_game import load_feature_game
from league_base.arrays import Doubles
from league_base.errors import InputError

Source = str | Path | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Prediction:
    actions: dict[str, list[str]]  # by player
    probabilities: Doubles = field(repr=False)  # with an axis for each player's action
    weights: dict[str, float]  # of the utility features; their sizes add up to 1
    influence: dict[str, float]  # the same, in units of how much an action moves each feature
    observations: int

    def marginals(self) -> dict[str, dict[str, float]]:
        """How often each player takes each action."""
        marginals = {}
        for axis, (player, actions) in enumerate(self.actions.items()):
            shares = np.moveaxis(self.probabilities, axis, 0).reshape(len(actions), -1).sum(axis=1)
            marginals[player] = dict(zip(actions, shares.tolist(), strict=True))
        return marginals

    def likeliest(self, count: int = 10) -> list[dict[str, Any]]:
        order = np.argsort(-self.probabilities, axis=None, kind="stable")[:count]
        plays = zip(*np.unravel_index(order, self.probabilities.shape), strict=True)
        return [
            {
                "play": [own[k] for own, k in zip(self.actions.values(), play, strict=True)],
                "probability": float(self.probabilities[play]),
            }
            for play in plays
        ]

    def summary(self, count: int = 10) -> dict[str, Any]:
        """What `--json` prints. The entropy is in nats."""
        return {
            "observations": self.observations,
            "weights": self.weights,
            "influence": self.influence,
            "entropy": float(entr(self.probabilities).sum()),
            "marginals": self.marginals(),
            "likeliest": self.likeliest(count),
        }


def infer(
    game: Source,
    transfer: Source | None = None,
    *,
    slack_price: float = ice.SLACK_PRICE,
    iterations: int = ice.STEPS,
) -> Prediction:
    """Maximum-entropy inverse correlated equilibrium, from a file or the mapping that it holds.

    With `transfer`, the prediction is for that changed game. The weights are the observed game's.
    """
    if not 0 < slack_price <= 1e6 or iterations < 1:
        raise InputError("the slack price must be from 0 to 1e6, and the iterations at least 1")
    observed = load_feature_game(game)
    changed = None if transfer is None else load_feature_game(transfer)
    if changed and changed.features != observed.features:
        names = ", ".join(observed.features)
        raise InputError(f"the changed game needs the same features, in this order: {names}")
    fitted = ice.fit(observed, slack_price, iterations)
    played = changed or observed
    return Prediction(
        dict(zip(played.players, played.actions, strict=True)),
        ice.transfer(fitted, changed, iterations) if changed else fitted.play,
        dict(zip(observed.features, fitted.weights.tolist(), strict=True)),
        dict(zip(observed.features, fitted.influence.tolist(), strict=True)),
        len(observed.observations),
    )
