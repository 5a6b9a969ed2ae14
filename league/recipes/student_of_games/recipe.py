"""Student of Games' method: GT-CFR, and counterfactual values and policies to learn."""

from typing import TYPE_CHECKING

import numpy as np

from league.evaluation.exploitability import measure_soundness
from league.evaluation.yardstick import measure_strength
from league.nets.backend import Tensors
from league.recipes.student_of_games.samples import TABLE
from league.recipes.student_of_games.searched_rules import searched_rules
from league.recipes.student_of_games.selfplay import ResolvingSelfPlay
from league.storage.league_file import League
from league.team.resolving_team import ResolvingTeam
from league.training.config import TrainConfig
from league.training.method import Columns
from league_envs._util.errors import InputError
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.registry import make_game

if TYPE_CHECKING:
    from torch import Tensor, nn

_INPUTS = "features", "player", "stake", "member", "beliefs", "compatible"
_ILLEGAL_LOGIT = -1e4
_HUBER_WIDTH = 0.05  # An error beyond this share of the stake counts linearly.
_POLICY_WEIGHT = 0.1


def policy_loss(logits: "Tensor", policy: "Tensor") -> "Tensor":
    """Cross-entropy along the last axis, where a share of 0 marks an illegal action."""
    log_prior = logits.masked_fill(policy == 0, _ILLEGAL_LOGIT).log_softmax(dim=-1)
    return -_POLICY_WEIGHT * (policy * log_prior).sum() / policy.sum().clamp(min=1)


class StudentOfGames:
    has_static_step = True

    def __init__(self, config: TrainConfig) -> None:
        if config.self_play.book:
            raise InputError("gtcfr plays every game from the start; leave out self_play.book")
        self._config = config

    def network(self) -> "nn.Module":
        from league.nets.counterfactual import CounterfactualNet

        config = self._config
        return CounterfactualNet(searched_rules(config), config.network, config.population.members)

    def self_play(self, rng: np.random.Generator) -> ResolvingSelfPlay:
        return ResolvingSelfPlay(self._config, rng)

    def augment(self, samples: Columns, rng: np.random.Generator) -> Columns:
        return samples

    def encode(self, samples: Columns) -> Columns:
        states = samples["state"]
        return {"features": make_game(self._config.game).observe(states).reshape(len(states), -1)}

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        """A private state's value counts as much as the opposing belief that it can meet."""
        import torch

        batch = batches[TABLE]
        worth, logits = network(*(batch[name] for name in _INPUTS))
        stakes = batch["stake"][:, None, None]
        errors = torch.nn.functional.smooth_l1_loss(
            worth / stakes, batch["worth"] / stakes, reduction="none", beta=_HUBER_WIDTH
        )
        weights = batch["compatible"] * batch["has_target"]
        value = (errors * weights).sum() / (weights.sum() + 1e-9)
        return {
            "value": self._config.learner.value_weight * value,
            "policy": policy_loss(logits, batch["policy"].float()),
        }

    def yardstick(self, league: League) -> dict[str, float]:
        team = ResolvingTeam(league)
        is_hidden = isinstance(league.game, HiddenGame)
        return measure_soundness(team) if is_hidden else measure_strength(team)
