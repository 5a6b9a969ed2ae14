"""Scotland Yard's counterfactual network, as the learner sees it. See `inference`."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from league.nets.config import NetworkConfig
from league.nets.runtime.backend import Tensors
from league_envs.games.scotland_yard.features import STATION_FEATURES
from league_envs.games.scotland_yard.searched import SearchedScotlandYard


class ScotlandYardNet(nn.Module):
    def __init__(self, game: SearchedScotlandYard, config: NetworkConfig, members: int) -> None:
        super().__init__()
        public, width, narrow = game.observation_shape[0], config.width, config.head_width
        self.station = nn.Linear(STATION_FEATURES, narrow, bias=False)
        self.setting = nn.Linear(public, narrow)
        self.layers = nn.ModuleList(
            nn.Linear(width if layer else narrow + public, width) for layer in range(config.depth)
        )
        self.latents = nn.Parameter(torch.zeros(members, width))
        self.context = nn.Linear(width, narrow)
        self.mixing = nn.Linear(narrow, narrow, bias=False)
        self.value = nn.Linear(narrow, 1, bias=False)
        nn.init.zeros_(self.value.weight)

    def forward(
        self, public: Tensor, members: Tensor, owners: Tensor, features: Tensor, beliefs: Tensor
    ) -> Tensor:
        """Mr X's expected value at each suspected station. `owners` gives each one's sample."""
        settings = self.setting(public)
        units = (self.station(features) + settings.index_select(0, owners)).relu()
        pooled = torch.zeros_like(settings).index_add(0, owners, units * beliefs[:, None])
        hidden = self.layers[0](torch.cat([pooled, public], dim=1))
        hidden = hidden + self.latents.index_select(0, members.long())
        for layer in self.layers[1:]:
            hidden = layer(hidden.relu())
        context = self.context(hidden.relu()).index_select(0, owners)
        total = self.value((self.mixing(units) + context).relu())[:, 0]
        return total / (1 + total * total).sqrt()


class StationValues(NamedTuple):
    evs: Tensor  # [B, H] Mr X's; anything at a station that is not suspected


class SearchedScotlandYardNet(ScotlandYardNet):
    """For an inference actor, whose shapes are fixed: every sample has a row for each station."""

    def forward(self, inputs: Tensors) -> StationValues:  # type: ignore[override]
        beliefs, features = inputs["beliefs"], inputs["stations"].flatten(0, 1)
        owners = torch.arange(beliefs.numel(), device=beliefs.device) // beliefs.shape[1]
        given = inputs["public"], inputs["member"], owners, features, beliefs.flatten()
        return StationValues(super().forward(*given).view_as(beliefs))
