"""Who ends with each point of a Go board, as a target for the sparse network.

A game's result says little about which of a position's 200 patterns mattered. Here the patterns of
each point must predict that point's owner, along one fixed direction of the embedding. The trunk is
their sum, so it holds the expected area, with no weights added.
"""

from typing import TYPE_CHECKING

import numpy as np

from league.nets.backend import Columns, Tensors
from league.nets.config import NetworkConfig
from league_envs._util.arrays import Array, Ints, States
from league_envs._util.errors import InputError
from league_envs.core.game import PAD, Game

if TYPE_CHECKING:
    from torch import Tensor

    from league_envs.games.go.game import Go

_WEIGHT = 3.0
_UNITS = 4  # For each side, so that a lead of either passes the trunk's ReLU.
_SCALE = 2.0  # A whole board's sum then has about the size of the trunk's other units.


class Ownership:
    def __init__(self, game: "Go") -> None:
        self._game = game

    @staticmethod
    def of(game: Game, network: NetworkConfig) -> "Ownership | None":
        if not network.ownership or network.body != "sparse":
            return None
        from league_envs.games.go.game import Go  # Other games need not wait for its import.

        if not isinstance(game, Go):
            raise InputError(f"network.ownership is for Go, and {game.name} has no territory")
        return Ownership(game.with_features(network.features))

    def targets(self, last_states: States, games: Array, movers: Array) -> Array:
        """[N, points] 1 where a sample's mover has the point in the last state of its game."""
        return self._game.owners(last_states)[games] * (1 - 2 * movers[:, None]).astype(np.int8)

    def transform(self, owners: Array, symmetries: Ints) -> Array:
        images = np.empty_like(owners)
        points = self._game.action_images()[symmetries, : self._game.points]
        np.put_along_axis(images, points, owners, axis=1)
        return images

    def encode(self, states: States) -> Columns:
        return {"point_patterns": self._game.point_patterns(states)}


def predicted_owners(embedding: "Tensor", point_patterns: "Tensor") -> "Tensor":
    """[B, points] for the side to move."""
    units = embedding[:, : 2 * _UNITS]
    shares = _SCALE * (units[:, :_UNITS] - units[:, _UNITS:]).sum(dim=1)
    found = shares.index_select(0, point_patterns.clamp(min=0).flatten().long())
    return (found.view_as(point_patterns) * (point_patterns != PAD)).sum(dim=2)


def ownership_loss(embedding: "Tensor", batch: Tensors) -> "Tensor":
    errors = predicted_owners(embedding, batch["point_patterns"]) - batch["owners"]
    return _WEIGHT * errors.square().mean()
