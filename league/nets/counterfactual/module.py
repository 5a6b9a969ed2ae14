"""The counterfactual value-and-policy network, as the learner sees it.

It reads a public state and both normalised ranges, the mover's first. It answers with the expected
value of every private state to both players, and the mover's prior. Members share the weights and
have their own bias in every layer.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from league.nets.config import NetworkConfig
from league.nets.heads import one_hot
from league_envs.core.game import CHANCE
from league_envs.core.hidden_game import HiddenGame


class Prediction(NamedTuple):
    evs: Tensor  # [B, 2, H] in payoff units
    logits: Tensor  # [B, H, A]


class CounterfactualNet(nn.Module):
    def __init__(self, game: HiddenGame, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self.private, width = game.num_private, config.width
        inputs = int(np.prod(game.observation_shape)) + 3 + 2 * self.private
        self.layers = nn.ModuleList(
            nn.Linear(width if layer else inputs, width) for layer in range(config.depth)
        )
        self.latents = nn.Parameter(torch.zeros(members, config.depth, width))
        self.value = nn.Linear(width, 2 * self.private)
        self.policy = nn.Linear(width, self.private * game.num_private_actions)
        for parameter in (*self.value.parameters(), *self.policy.parameters()):
            nn.init.zeros_(parameter)

    def forward(
        self,
        features: Tensor,
        players: Tensor,
        stakes: Tensor,
        members: Tensor,
        beliefs: Tensor,
        compatible: Tensor,
    ) -> Prediction:
        is_second = (players == 1)[:, None, None]
        ranges = torch.where(is_second, beliefs.flip(1), beliefs).flatten(1)
        turn = players[:, None] == torch.arange(CHANCE, 2, device=players.device)
        hidden = torch.cat([features, turn, ranges * self.private**0.5], dim=1)
        is_member = one_hot(members, len(self.latents))
        for layer, latents in zip(self.layers, self.latents.unbind(1), strict=True):
            hidden = torch.addmm(layer(hidden), is_member, latents).relu()
        evs = self.value(hidden).view(-1, 2, self.private) * stakes[:, None, None]
        evs = torch.where(is_second, evs.flip(1), evs)
        logits = self.policy(hidden).view(len(hidden), self.private, -1)
        return Prediction(zero_sum(evs, beliefs * compatible), logits)


def zero_sum(evs: Tensor, deals: Tensor) -> Tensor:
    """Shift both players' expected value alike until their expectations over the deals cancel."""
    excess = (evs * deals).sum(dim=(1, 2), keepdim=True)
    return evs - excess / (deals.sum(dim=(1, 2), keepdim=True) + 1e-12)
