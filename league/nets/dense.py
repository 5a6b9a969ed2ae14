"""The MLP and ResNet bodies, and their evaluator."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from league.nets.config import NetworkConfig
from league.search.mcts.search import Evaluation
from league_envs._util.arrays import Ints, States
from league_envs._util.errors import InputError
from league_envs.core.game import Game

_FEWEST_PLANES, _MOST_PLANES = 4, 32  # that the heads read


class DenseNetwork(nn.Module):
    """A shared body. A member's latent shifts its first layer, and scales what the heads read."""

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self.game = game
        self.body = (_Mlp if config.body == "mlp" else _ResNet)(game, config)
        self.latent = nn.Parameter(0.05 * torch.randn(members, config.width))
        self.own_scale = nn.Parameter(torch.ones(members, self.body.size))
        self.policy = nn.Linear(self.body.size, game.num_actions)
        self.outputs = nn.Linear(self.body.size, 3)

    def forward(self, states: States, legal: Ints, members: Ints) -> tuple[Tensor, Tensor, Tensor]:
        """Logits [B, W], values and intrinsic values."""
        device = self.latent.device
        planes = torch.from_numpy(self.game.observe(states)).to(device)
        who = torch.from_numpy(members).to(device)
        hidden = self.body(planes, self.latent.index_select(0, who))
        hidden = hidden * self.own_scale.index_select(0, who)
        slots = torch.from_numpy(np.maximum(legal, 0, dtype=np.int64)).to(device)
        values = self.outputs(hidden)
        return self.policy(hidden).gather(1, slots), values[:, 0].tanh(), values[:, 1:]


class DenseEvaluator:
    def __init__(self, network: DenseNetwork) -> None:
        self._network = network.eval()

    @torch.inference_mode()
    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        outputs = self._network(states, legal, members)
        return Evaluation(*(output.contiguous().cpu().numpy() for output in outputs))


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
        if len(game.observation_shape) != 3:
            raise InputError("network.body 'resnet' needs a game on a board; use 'mlp' or 'sparse'")
        planes, rows, columns = game.observation_shape
        # Chess has 73 moves from each square, which a few planes could not tell apart.
        kept = min(max(game.num_actions // (rows * columns), _FEWEST_PLANES), _MOST_PLANES)
        self.size = kept * rows * columns + config.head_width
        self.stem = nn.Conv2d(planes, config.width, 3, padding=1)
        self.blocks = nn.Sequential(*(_Block(config) for _ in range(config.depth)))
        self.by_cell = nn.Conv2d(config.width, kept, 1)
        self.summary = nn.Linear(2 * config.width, config.head_width)

    def forward(self, planes: Tensor, latent: Tensor) -> Tensor:
        board = self.blocks(self.stem(planes) + latent[:, :, None, None]).relu()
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
