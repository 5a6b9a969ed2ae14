"""The `mlp` and `resnet` bodies, in which a member's latent reaches every layer."""

import math

import torch
from torch import Tensor, nn

from league.nets.config import NetworkConfig
from league.nets.conv.planes import expand_planes
from league.nets.heads import Prediction, by_repeating_rows, in_bfloat16, legal_logits
from league.nets.runtime.backend import Tensors
from league_envs.core.game import Game

_FEWEST_PLANES, _MOST_PLANES = 4, 32  # that the heads read


class DenseModule(nn.Module):
    """A shared body. A member's latent shifts its first layer, and scales what the heads read."""

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self._shape = game.observation_shape
        self.body = (_Mlp if config.body == "mlp" else _ResNet)(game, config)
        self.latent = nn.Parameter(0.05 * torch.randn(members, config.width))
        self.own_scale = nn.Parameter(torch.ones(members, self.body.size))
        self.policy = nn.Linear(self.body.size, game.num_actions)
        self.outputs = nn.Linear(self.body.size, config.head_outputs)

    def forward(self, inputs: Tensors, all_heads: bool = False) -> Prediction:
        if all_heads:
            return by_repeating_rows(self, inputs, len(self.latent))
        planes, members = expand_planes(inputs, self._shape), inputs["member"].long()
        with in_bfloat16(planes):
            hidden = self.body(planes, self.latent.index_select(0, members))
        hidden = hidden * self.own_scale.index_select(0, members)
        logits = legal_logits(self.policy(hidden), inputs["legal"])
        return Prediction.of(logits, self.outputs(hidden))


class _Mlp(nn.Module):
    def __init__(self, game: Game, config: NetworkConfig) -> None:
        super().__init__()
        self.size = config.width
        self.first = nn.Linear(math.prod(game.observation_shape), config.width)
        self.layers = nn.ModuleList(
            nn.Linear(config.width, config.width) for _ in range(config.depth - 1)
        )

    def forward(self, planes: Tensor, latent: Tensor) -> Tensor:
        hidden = self.first(planes.flatten(1)).add_(latent).relu_()
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        return hidden


class _ResNet(nn.Module):
    """Its heads read a few planes cell by cell, and a summary pooled over the board."""

    def __init__(self, game: Game, config: NetworkConfig) -> None:
        super().__init__()
        planes, rows, columns = game.observation_shape
        # Chess has 73 moves from each square, which a few planes could not tell apart.
        kept = min(max(game.num_actions // (rows * columns), _FEWEST_PLANES), _MOST_PLANES)
        self.size = kept * rows * columns + config.head_width
        self.stem = nn.Conv2d(planes, config.width, 3, padding=1)
        self.blocks = nn.Sequential(*(_Block(config) for _ in range(config.depth)))
        self.by_cell = nn.Conv2d(config.width, kept, 1)
        self.summary = nn.Linear(2 * config.width, config.head_width)

    def forward(self, planes: Tensor, latent: Tensor) -> Tensor:
        if planes.is_cuda:
            planes = planes.contiguous(memory_format=torch.channels_last)
        board = self.stem(planes)
        board = self.blocks(board + latent[:, :, None, None].to(board.dtype)).relu()
        return torch.cat([self.by_cell(board).flatten(1), self.summary(_pool(board))], 1).relu()


class _Block(nn.Module):
    """Global pooling as in KataGo. It starts as the identity (Fixup), so needs no batch norm."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.first = nn.Conv2d(config.width, config.width, 3, padding=1)
        self.pooled = nn.Linear(2 * config.width, config.width)
        self.second = nn.Conv2d(config.width, config.width, 3, padding=1, bias=False)
        nn.init.zeros_(self.second.weight)
        self.scale = config.depth**-0.5

    def forward(self, board: Tensor) -> Tensor:
        inner = self.first(board.relu())
        inner = inner + self.pooled(_pool(inner.relu()))[:, :, None, None]
        return board + self.scale * self.second(inner.relu())


def _pool(board: Tensor) -> Tensor:
    return torch.cat([board.mean(dim=(2, 3)), board.amax(dim=(2, 3))], dim=1)
