"""AlphaZero's method, for perfect information: tree search, and a policy and values to learn."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from league.evaluation.books import read_book
from league.evaluation.yardstick import measure_strength
from league.nets.policy_value import build_network
from league.recipes.alphazero.selfplay import TABLE, TreeSelfPlay
from league.storage.league_file import League
from league.team.selector import Team
from league.training.config import TrainConfig
from league.training.method import Columns
from league_envs.core.game import PAD
from league_envs.core.registry import make_game

if TYPE_CHECKING:
    from torch import Tensor, nn

_ILLEGAL_LOGIT = -1e4


class AlphaZero:
    def __init__(self, config: TrainConfig) -> None:
        self._config, book = config, config.self_play.book
        self._book = read_book(make_game(config.game), Path(book).expanduser()) if book else []

    def network(self) -> "nn.Module":
        config = self._config
        return build_network(make_game(config.game), config.network, config.population.members)

    def self_play(self, rng: np.random.Generator) -> TreeSelfPlay:
        return TreeSelfPlay(self._config, self._book, rng)

    def losses(
        self, network: "nn.Module", batches: dict[str, Columns], rng: np.random.Generator
    ) -> "dict[str, Tensor]":
        import torch

        batch = self._shuffle_symmetries(batches[TABLE], rng)
        logits, values, intrinsic_values = network(batch["state"], batch["legal"], batch["member"])
        policy, value, bonus, is_padding = (
            torch.from_numpy(column).to(logits.device)
            for column in (batch["policy"], batch["value"], batch["bonus"], batch["legal"] == PAD)
        )
        log_policy = logits.masked_fill(is_padding, _ILLEGAL_LOGIT).log_softmax(dim=1)
        return {
            "policy": -(policy * log_policy).sum() / len(policy),
            "value": self._config.learner.value_weight * (values - value).square().mean(),
            "intrinsic": (intrinsic_values - bonus).square().mean(),
        }

    def yardstick(self, league: League) -> dict[str, float]:
        return measure_strength(Team(league))

    def _shuffle_symmetries(self, batch: Columns, rng: np.random.Generator) -> Columns:
        """Also sorts by member, which is the networks' fastest order."""
        game, order = make_game(self._config.game), np.argsort(batch["member"], kind="stable")
        batch = {name: column.take(order, axis=0) for name, column in batch.items()}
        symmetries = rng.integers(game.num_symmetries, size=len(order), dtype=np.int32)
        legal = batch["legal"]
        images = game.action_images()[symmetries[:, None], legal]
        return batch | {
            "state": game.transform(batch["state"], symmetries),
            "legal": np.where(legal == PAD, PAD, images).astype(np.int32),
            "policy": batch["policy"].astype(np.float32),
        }
