"""Building the policy-and-value network, or search's evaluator, for any body."""

from typing import TYPE_CHECKING

from league.nets.config import NetworkConfig
from league.nets.sparse_evaluator import SparseEvaluator
from league.nets.weights import Weights, load_weights
from league.search.mcts.search import Evaluator
from league_envs.core.game import Game

if TYPE_CHECKING:
    from torch import nn


def build_network(game: Game, config: NetworkConfig, members: int) -> "nn.Module":
    from league.nets.dense import DenseNetwork
    from league.nets.sparse import SparseNetwork

    return (SparseNetwork if config.body == "sparse" else DenseNetwork)(game, config, members)


def build_evaluator(
    game: Game, config: NetworkConfig, members: int, weights: Weights, device: str = "auto"
) -> Evaluator:
    """The sparse body always searches on the CPU, where it is fastest."""
    if config.body == "sparse":
        return SparseEvaluator(game, config, members, weights)
    from league.nets.dense import DenseEvaluator, DenseNetwork
    from league.nets.device import resolve_device
    from league.nets.mlp_evaluator import MlpEvaluator

    network = DenseNetwork(game, config, members)
    load_weights(network, weights)
    place = resolve_device(device)
    if str(place) == "cpu" and MlpEvaluator.suits(game, config):
        return MlpEvaluator(game, config, weights)
    return DenseEvaluator(network.to(place))
