"""Choosing the training method for a config."""

from typing import TYPE_CHECKING

from league.training.config import TrainConfig
from league.training.method import Method
from league_envs.holdem.game import Holdem
from league_envs.registry import make_game
from league_envs.scotland_yard.game import ScotlandYard

if TYPE_CHECKING:
    from torch import nn


def method_for(config: TrainConfig) -> Method:
    game = make_game(config.game)
    if isinstance(game, ScotlandYard) and game.is_large:
        from league.training.pursuit_method import PursuitMethod

        return PursuitMethod(config)
    if isinstance(game, Holdem):
        from league.training.holdem_method import HoldemMethod

        return HoldemMethod(config)
    if config.is_resolving:
        from league.training.sound_method import SoundMethod

        return SoundMethod(config)
    from league.training.tree_method import TreeMethod

    return TreeMethod(config)


def seeded_network(method: Method, seed: int) -> "nn.Module":
    import torch

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return method.network()
