"""Any trunk, under a small head for each member."""

import torch
from torch import nn

from league.nets.config import NetworkConfig
from league.nets.conv.planes import expand_planes
from league.nets.heads import OwnLinear, Prediction, in_bfloat16, legal_logits
from league.nets.runtime.backend import Tensors
from league_envs.core.game import Game


class HeadedModule(nn.Module):
    def __init__(self, trunk: nn.Module, game: Game, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self._shape, self.trunk, narrow = game.observation_shape, trunk, config.head_width
        with torch.no_grad():
            size = trunk.eval()(torch.zeros(1, *self._shape)).numel()
        self.hidden = OwnLinear(members, size, narrow, (2 / size) ** 0.5)
        self.outputs = OwnLinear(members, narrow, config.head_outputs, 0.01)
        self.policy = nn.Linear(narrow, game.num_actions)
        self.train()

    def forward(self, inputs: Tensors, all_heads: bool = False) -> Prediction:
        members = None if all_heads else inputs["member"].long()
        planes = expand_planes(inputs, self._shape)
        with in_bfloat16(planes):
            features = self.trunk(planes).flatten(1)
        hidden = self.hidden(features.float(), members).relu()
        logits, outputs = self.policy(hidden), self.outputs(hidden, members)
        if all_heads:
            logits, outputs = logits.transpose(0, 1), outputs.transpose(0, 1)
        return Prediction.of(legal_logits(logits, inputs["legal"]), outputs)
