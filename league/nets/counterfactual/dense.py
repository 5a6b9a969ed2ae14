"""The evaluator of the large hidden games. Each game adds its own inputs and layers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.runtime.backend import Columns, by_network
from league.nets.runtime.device import served
from league.nets.weights import Weights, check_shapes
from league_base.arrays import Array, Floats, Ints
from league_envs.core.hidden_game import HiddenGame

Rules = TypeVar("Rules", bound=HiddenGame)
Shapes = dict[str, tuple[int, ...]]


def layer_shapes(config: NetworkConfig, inputs: int, **heads: tuple[int, int]) -> Shapes:
    """The weights and biases of a torso, and of other layers by their outputs and inputs."""
    torso = {
        f"layers.{i}": (config.width, config.width if i else inputs) for i in range(config.depth)
    }
    shapes: Shapes = {}
    for name, size in (torso | heads).items():
        shapes |= {f"{name}.weight": size, f"{name}.bias": size[:1]}
    return shapes


def dense(weights: Weights, name: str, units: Floats) -> Floats:
    return units @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


class DenseEvaluator(ABC, Generic[Rules]):
    """The layers run in an inference server if there is one, and else in NumPy.

    With several networks, member i of the nth is asked for as n · members + i.
    """

    def __init__(
        self, game: Rules, config: NetworkConfig, members: int, *networks: Weights
    ) -> None:
        for weights in networks:
            check_shapes(weights, self.weight_shapes(game, config, members))
        self.game, self._members, self._depth = game, members, config.depth
        self._backends = served(networks)
        self._networks = [
            {n: np.ascontiguousarray(w.T if n.endswith("weight") else w) for n, w in own.items()}
            for own in networks
        ]

    @staticmethod
    @abstractmethod
    def weight_shapes(game: Rules, config: NetworkConfig, members: int) -> Shapes: ...

    def _served(self, members: Ints, **inputs: Array) -> Columns:
        return by_network(self._backends, self._members, members, inputs)

    def _local(self, members: Ints) -> Iterator[tuple[Weights, Array]]:
        """Each network with the rows that ask for it."""
        for number, weights in enumerate(self._networks):
            if len(rows := np.flatnonzero(members // self._members == number)):
                yield weights, rows
