"""The built-in networks, found by `network.body`, and search's evaluator for any network."""

import math
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from league.nets.all_heads import AllHeads, ModuleHeads
from league.nets.config import NETWORKS, NetworkConfig
from league.nets.network import ModuleEvaluator, Network, NetworkEvaluator
from league.nets.runtime.backend import Columns
from league.nets.runtime.device import Place, current_place, open_backend, resolve_device
from league.nets.runtime.gpus import usable_gpus
from league.nets.sparse.evaluator import SparseEvaluator, sparse_shapes
from league.nets.weights import Weights, load_weights
from league_base.arrays import Array, Bools, Ints, States
from league_base.errors import InputError
from league_base.notes import notes
from league_envs.core.game import PAD, Game

if TYPE_CHECKING:
    from torch import nn

_SMALL_MLP = 500_000  # Weights. With fewer, reaching a GPU takes longer than a core's arithmetic.


class Sparse(Network):
    searches_on_gpu = False

    def encode(self, states: States, legal: Ints) -> Columns:
        game, everywhere = self.game, np.ones(len(states), bool)
        moves = game.move_patterns(states, legal)
        return {
            "patterns": _compacted(game.patterns(states), everywhere, game.num_patterns),
            "move_patterns": _compacted(moves, legal != PAD, game.num_move_patterns),
        }

    def module(self) -> "nn.Module":
        from league.nets.sparse.module import SparseModule

        return SparseModule(sparse_shapes(self.game, self.config, self.members))

    def numba_evaluator(self, weights: Weights) -> NetworkEvaluator:
        return SparseEvaluator(self.game, self.config, self.members, weights)


class Mlp(Network):
    has_shared_pass = False

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        super().__init__(game, config, members)
        inputs = math.prod(game.observation_shape) + (config.depth - 1) * config.width
        self.searches_on_gpu = inputs * config.width > _SMALL_MLP

    def activation_bytes(self) -> int:
        hidden = math.prod(self.game.observation_shape) + self.config.depth * self.config.width
        return 2 * hidden + 4 * self.game.num_actions

    def module(self) -> "nn.Module":
        from league.nets.conv.dense import DenseModule

        return DenseModule(self.game, self.config, self.members)

    def numba_evaluator(self, weights: Weights) -> NetworkEvaluator | None:
        from league.nets.conv.mlp_evaluator import MlpEvaluator

        if not MlpEvaluator.suits(self.game, self.config):
            return None
        load_weights(self.module(), weights)  # It refuses other shapes.
        return MlpEvaluator(self.game, self.config, weights)


class ResNet(Network):
    has_shared_pass = False

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        if len(game.observation_shape) != 3:
            raise InputError(
                f"network.body '{config.body}' needs a game on a board; use 'mlp' or 'sparse'"
            )
        super().__init__(game, config, members)

    def activation_bytes(self) -> int:
        """Four boards of 16-bit numbers for each block."""
        return (
            8 * self.config.depth * self.config.width * math.prod(self.game.observation_shape[1:])
        )

    def module(self) -> "nn.Module":
        from league.nets.conv.dense import DenseModule

        return DenseModule(self.game, self.config, self.members)


class Tower(ResNet):
    has_shared_pass = True

    def module(self) -> "nn.Module":
        from league.nets.conv.tower import TowerModule

        return TowerModule(self.game, self.config, self.members)


def network_for(game: Game, config: NetworkConfig, members: int) -> Network:
    return NETWORKS.build(config.body, game.with_features(config.features), config, members)


def build_evaluator(
    game: Game, config: NetworkConfig, members: int, weights: Weights, place: Place | None = None
) -> NetworkEvaluator:
    """By default where `evaluating_on` says. The sparse body always searches on the CPU."""
    network, place = network_for(game, config, members), place or current_place()
    if isinstance(network, Mlp | ResNet):
        _require_enough(config, weights)
    if isinstance(network, Sparse) or (place == "auto" and not network.searches_on_gpu):
        place = "cpu"
    elif place == "auto":
        place = _chosen_device()
    if place == "cpu" and (evaluator := network.numba_evaluator(weights)):
        return evaluator
    return ModuleEvaluator(network, open_backend(place, network.module, weights))


def build_heads(
    game: Game, config: NetworkConfig, members: int, weights: Weights, device: str
) -> AllHeads:
    """For a network whose evaluator cannot give every member's head."""
    from league.nets.runtime.torch_backend import TorchBackend

    network = network_for(game, config, members)
    device = "cpu" if device == "auto" and not network.searches_on_gpu else device
    backend = TorchBackend(network.module(), resolve_device(device), all_heads=True)
    backend.load(weights)
    return ModuleHeads(network, backend)


@cache
def _chosen_device() -> str:
    notes.info("Search runs the network on the %s.", usable_gpus().choice)
    return resolve_device("auto").type


def _require_enough(config: NetworkConfig, weights: Weights) -> None:
    """Shapes are checked on the built module, and a small file may claim a huge one."""
    held = sum(np.size(array) for array in weights.values())
    if held < (config.depth - 1) * config.width**2:
        raise InputError(
            f"the weights do not fit their network: {held:,} are too few for a width of "
            f"{config.width} and a depth of {config.depth}; restore the league from a copy"
        )


def _compacted(patterns: Ints, is_used: Bools, size: int) -> Array:
    from league.nets.sparse.kernels import compact

    into = np.full(patterns.shape, PAD, np.int16 if size < 2**15 else np.int32)
    width = patterns.shape[-1]
    compact(patterns.reshape(-1, width), is_used.reshape(-1), into.reshape(-1, width))
    return into
