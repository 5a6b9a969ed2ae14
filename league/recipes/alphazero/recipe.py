"""AlphaZero's method, for perfect information: tree search, and a policy and values to learn."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from league.evaluation.books import read_book
from league.evaluation.yardstick import measure_strength
from league.nets.backend import Tensors
from league.nets.network import Network
from league.nets.policy_value import network_for
from league.recipes.alphazero.selfplay import TABLE, TreeSelfPlay
from league.storage.league_file import League
from league.team.selector import Team
from league.training.config import TrainConfig
from league.training.method import Columns
from league_envs.core.game import PAD
from league_envs.core.registry import make_game

if TYPE_CHECKING:
    from torch import Tensor, nn


class AlphaZero:
    has_static_step = True

    def __init__(self, config: TrainConfig) -> None:
        self._config, book = config, config.self_play.book
        self._book = read_book(make_game(config.game), Path(book).expanduser()) if book else []

    def network(self) -> "nn.Module":
        return self._network().module()

    def self_play(self, rng: np.random.Generator) -> TreeSelfPlay:
        return TreeSelfPlay(self._config, self._book, rng)

    def augment(self, samples: Columns, rng: np.random.Generator) -> Columns:
        game, legal = make_game(self._config.game), samples["legal"]
        if game.num_symmetries == 1:
            return samples
        symmetries = rng.integers(game.num_symmetries, size=len(legal), dtype=np.int32)
        images = game.action_images()[symmetries[:, None], legal]
        return samples | {
            "state": game.transform(samples["state"], symmetries),
            "legal": np.where(legal == PAD, PAD, images).astype(legal.dtype),
        }

    def encode(self, samples: Columns) -> Columns:
        return self._network().encode(samples["state"], samples["legal"].astype(np.int32))

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        from league.recipes.alphazero.losses import alphazero_losses

        return alphazero_losses(network, batches[TABLE], self._config)

    def yardstick(self, league: League) -> dict[str, float]:
        return measure_strength(Team(league))

    def _network(self) -> Network:
        config = self._config
        return network_for(make_game(config.game), config.network, config.population.members)
