"""Hold'em's counterfactual network, as the learner sees it. `inference` describes it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from league.nets.config import NetworkConfig
from league.nets.heads import one_hot
from league.nets.runtime.backend import Tensors
from league.recipes.holdem.inference import count_prices
from league.recipes.holdem.leaf_kernels import KNOTS, PRICE_SCALE, RANGE_SCALE
from league_envs.games.holdem.searched import SearchedHoldem


class GroupPrediction(NamedTuple):
    level: Tensor  # [B, 2, K] in stakes, at the group's centre
    slope: Tensor  # [B, 2, K]
    prices: Tensor  # [B, 2, P]
    logits: Tensor  # [B, K, A]


class HoldemNet(nn.Module):
    knots: Tensor

    def __init__(self, game: SearchedHoldem, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self.groups, width = game.config.groups, config.width
        inputs = game.observation_shape[0] + 4 * self.groups
        self.layers = nn.ModuleList(
            nn.Linear(width if layer else inputs, width) for layer in range(config.depth)
        )
        self.latents = nn.Parameter(torch.zeros(members, config.depth, width))
        self.parts = [self.groups, self.groups, len(KNOTS), 1, count_prices(config)]
        self.value = nn.Linear(width, 2 * sum(self.parts))
        self.policy = nn.Linear(width, self.groups * game.num_private_actions)
        self.register_buffer("knots", torch.tensor(KNOTS), persistent=False)
        for parameter in (*self.value.parameters(), *self.policy.parameters()):
            nn.init.zeros_(parameter)
        _, slope, bends, base, _ = self.value.bias.data.view(2, -1).split(self.parts, dim=1)
        slope[:], bends[:, 0], base[:] = 1, 1, -1  # Untrained, a hand is worth its equity.

    def forward(
        self, features: Tensor, members: Tensor, shares: Tensor, centres: Tensor
    ) -> GroupPrediction:
        ranges = RANGE_SCALE * shares.sqrt().flatten(1)
        hidden = self._torso(torch.cat([features, ranges, centres.flatten(1)], dim=1), members)
        outputs = self.value(hidden).view(len(hidden), 2, -1)
        level, slope, bends, base, prices = outputs.split(self.parts, dim=2)
        hinges = (centres[..., None] - self.knots).relu()
        level = level + base + (hinges @ bends[..., None]).squeeze(3)
        logits = self.policy(hidden).view(len(hidden), self.groups, -1)
        return GroupPrediction(level, slope, PRICE_SCALE * prices, logits)

    def _torso(self, hidden: Tensor, members: Tensor) -> Tensor:
        is_member = one_hot(members, len(self.latents))
        for layer, latents in zip(self.layers, self.latents.unbind(1), strict=True):
            hidden = torch.addmm(layer(hidden), is_member, latents).relu()
        return hidden


class HeadOutputs(NamedTuple):
    value: Tensor
    policy: Tensor


class SearchedHoldemNet(HoldemNet):
    """For an inference actor. Search makes the inputs, and reads the heads' outputs."""

    def forward(self, inputs: Tensors) -> HeadOutputs:  # type: ignore[override]
        hidden = self._torso(inputs["units"], inputs["member"])
        return HeadOutputs(self.value(hidden), self.policy(hidden))
