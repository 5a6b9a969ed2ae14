"""The `tower` body: a ResNet that all members share, under a convolutional head for each.

Search runs it with each batch norm folded into its convolution. On a GPU, cuDNN then does a
convolution, its bias, the skip and the ReLU in one kernel, so there is nothing left to compile.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_weights

from league.nets.config import NetworkConfig
from league.nets.conv.planes import expand_planes
from league.nets.heads import OwnLinear, Prediction, in_bfloat16, legal_logits, member_rows
from league.nets.runtime.backend import Tensors
from league_envs.core.game import Game

_CHANNEL_BLOCK = 32  # Tensor cores are slow on other numbers of channels.


class TowerModule(nn.Module):
    """Action k · cells + c is the kth kind of move at cell c. Any left over, such as a pass, are
    read from the whole board. A game with fewer actions than cells gets a learned map from cells.
    """

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self._shape, width, narrow = game.observation_shape, config.width, config.head_width
        cells, self._spare = self._shape[1] * self._shape[2], -self._shape[0] % _CHANNEL_BLOCK
        kinds, left_over = divmod(game.num_actions, cells)
        self.stem = _Layer(self._shape[0] + self._spare, width, 3)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(config.depth))
        self.by_cell = _Layer(width, narrow, 1)
        self.summary = OwnLinear(members, 2 * narrow, 2 * narrow, (1 / narrow) ** 0.5)
        self._parts = [config.head_outputs, narrow, left_over if kinds else 0]
        self.outputs = OwnLinear(members, 2 * narrow, sum(self._parts), 0.01)
        self.policy = OwnLinear(members, narrow + 1, max(kinds, 1), 0.01, has_bias=False)
        self.to_actions = None if kinds else nn.Linear(cells, game.num_actions)

    def forward(self, inputs: Tensors, all_heads: bool = False) -> Prediction:
        members = None if all_heads else inputs["member"].long()
        cells = self._trunk(expand_planes(inputs, self._shape)).flatten(2)  # [B, H, cells]
        pooled = torch.cat([cells.mean(dim=2), cells.amax(dim=2)], dim=1).float()
        read = self.outputs(self.summary(pooled, members).relu(), members)
        read = read.transpose(0, 1) if members is None else read[:, None]
        outputs, gates, left_over = read.split(self._parts, dim=2)  # each [B, M or 1, any]
        logits = self._policy(cells, gates, members)
        logits = legal_logits(torch.cat([logits.float(), left_over], dim=2), inputs["legal"])
        if all_heads:
            return Prediction.of(logits, outputs)
        return Prediction.of(logits.squeeze(1), outputs.squeeze(1))

    def prepare_inference(self) -> None:
        for layer in self.modules():
            if isinstance(layer, _Layer):
                layer.fold()

    def _trunk(self, planes: Tensor) -> Tensor:
        board = functional.pad(planes, (0, 0, 0, 0, 0, self._spare))
        with in_bfloat16(board):
            board = self.stem(board.contiguous(memory_format=torch.channels_last))
            for block in self.blocks:
                board = block(board)
            return self.by_cell(board)

    def _policy(self, cells: Tensor, gates: Tensor, members: Tensor | None) -> Tensor:
        """A 1×1 convolution for each head, whose channels the whole board turns up or down."""
        kernels = self.policy.weight().mT  # [M, kinds, H + 1], of which the last is the bias
        kernels = kernels[None] if members is None else member_rows(kernels, members)[:, None]
        gated = (kernels[..., :-1] * (1 + gates[:, :, None])).to(cells.dtype)
        logits = (gated.flatten(1, 2) @ cells).unflatten(1, gated.shape[1:3]) + kernels[..., -1:]
        return logits.flatten(2) if self.to_actions is None else self.to_actions(logits.flatten(2))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _Layer(width, width, 3), _Layer(width, width, 3)
        nn.init.constant_(self.second.norm.weight, 0.2)  # Near the identity, a deep tower trains.

    def forward(self, board: Tensor) -> Tensor:
        return self.second(self.first(board), board)


class _Layer(nn.Module):
    """ReLU(norm(convolution) + skip)."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self._padding = size // 2, size // 2
        self._folded: list[Tensor] = []
        self._can_fuse = True

    def fold(self) -> None:
        """In place after the first time, because a CUDA graph keeps the tensors' addresses."""
        norm, weight = self.norm, self.convolution.weight
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        folded = [part.detach() for part in fuse_conv_bn_weights(weight, None, *statistics)]  # type: ignore[arg-type]
        if not self._folded:
            with in_bfloat16(weight):
                dtype = torch.bfloat16 if torch.is_autocast_enabled("cuda") else torch.float32
            kernel = torch.empty_like(folded[0], dtype=dtype, memory_format=torch.channels_last)
            self._folded = [kernel, torch.empty_like(folded[1], dtype=dtype)]
        for kept, new in zip(self._folded, folded, strict=True):
            kept.copy_(new)

    def forward(self, board: Tensor, skip: Tensor | None = None) -> Tensor:
        if self.training or not self._folded:
            total = self.norm(self.convolution(board))
        else:
            if board.is_cuda and self._can_fuse and not torch.compiler.is_compiling():
                try:
                    return self._fused(board, skip)
                except RuntimeError:  # cuDNN has no such kernel for some GPUs and widths.
                    self._can_fuse = False
            total = functional.conv2d(board, self._folded[0], self._folded[1], 1, self._padding)
        return (total if skip is None else total + skip).relu_()

    def _fused(self, board: Tensor, skip: Tensor | None) -> Tensor:
        (weight, bias), geometry = self._folded, ((1, 1), self._padding, (1, 1), 1)
        board = board.to(weight.dtype)
        if skip is None:
            return torch.cudnn_convolution_relu(board, weight, bias, *geometry)
        return torch.cudnn_convolution_add_relu(board, weight, skip, 1, bias, *geometry)
