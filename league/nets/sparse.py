"""The sparse pattern network, for training. `sparse_evaluator` runs the same weights in search."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from league.nets import sparse_kernels
from league.nets.config import NetworkConfig
from league.nets.sparse_evaluator import sparse_shapes
from league_envs._util.arrays import Ints, States
from league_envs.core.game import PAD, Game


class SparseNetwork(nn.Module):
    """Embedding rows summed over a position's patterns, under one small head per member."""

    embedding: Tensor
    latent: Tensor
    shared_head: Tensor
    own_head: Tensor
    head_bias: Tensor
    shared_outputs: Tensor
    own_outputs: Tensor
    output_bias: Tensor
    move_embedding: Tensor
    move_bias: Tensor

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        super().__init__()
        self.game = game
        spreads = {
            "embedding": 0.02,
            "latent": 0.05,
            "shared_head": (2 / config.width) ** 0.5,
            "shared_outputs": 0.05,
            "move_embedding": 0.02,
        }
        for name, shape in sparse_shapes(game, config, members).items():
            self.register_parameter(name, nn.Parameter(torch.randn(shape) * spreads.get(name, 0)))

    def forward(self, states: States, legal: Ints, members: Ints) -> tuple[Tensor, Tensor, Tensor]:
        """Logits [B, W], values and intrinsic values. Fastest with rows sorted by member."""
        device = self.embedding.device
        embed, score = (_SumRows.apply, _MoveLogits.apply)
        if device.type != "cpu":
            embed, score = portable_sum_rows, portable_move_logits
        summed = embed(self.embedding, self.game.patterns(states))
        starts = np.flatnonzero(np.diff(members, prepend=-1))
        hiddens, outputs = [], []
        for member, rows in zip(
            members[starts].tolist(),
            summed.split(np.diff(starts, append=len(members)).tolist()),
            strict=True,
        ):
            trunk = (rows + self.latent[member]).relu_()
            head = self.shared_head + self.own_head[member]
            hiddens.append(torch.addmm(self.head_bias[member], trunk, head).relu_())
            last = self.shared_outputs + self.own_outputs[member]
            outputs.append(functional.linear(hiddens[-1], last, self.output_bias[member]))
        moves = self.game.move_patterns(states, legal)
        logits = score(torch.cat(hiddens), self.move_embedding, self.move_bias, moves, legal)
        values = torch.cat(outputs)
        return logits, values[:, 0].tanh(), values[:, 1:]


def portable_sum_rows(table: Tensor, patterns: Ints) -> Tensor:
    """The sparse sum in plain torch, for devices that the kernels cannot reach."""
    is_used = np.logical_and.accumulate(patterns != PAD, axis=1)
    starts = np.concatenate([[0], is_used.sum(axis=1).cumsum()[:-1]])
    rows = torch.as_tensor(patterns[is_used], dtype=torch.long, device=table.device)
    offsets = torch.as_tensor(starts, dtype=torch.long, device=table.device)
    return functional.embedding_bag(rows, table, offsets, mode="sum")


def portable_move_logits(
    hidden: Tensor, table: Tensor, bias: Tensor, moves: Ints, legal: Ints
) -> Tensor:
    patterns = np.where((legal != PAD)[:, :, None], moves, PAD).reshape(legal.size, -1)
    summed = portable_sum_rows(torch.column_stack([table, bias]), patterns).view(*legal.shape, -1)
    return (summed[:, :, :-1] * hidden[:, None]).sum(dim=2) + summed[:, :, -1]


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, patterns: Ints) -> Tensor:
        context.patterns, context.shape = patterns, table.shape
        return torch.from_numpy(sparse_kernels.sum_rows(table.detach().numpy(), patterns))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        of_table = torch.zeros(context.shape)
        sparse_kernels.sum_rows_backward(
            gradient.contiguous().numpy(), context.patterns, of_table.numpy()
        )
        return of_table, None


class _MoveLogits(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, hidden: Tensor, table: Tensor, bias: Tensor, moves: Ints, legal: Ints
    ) -> Tensor:
        arrays = hidden.detach().numpy(), table.detach().numpy()
        context.inputs = (*arrays, moves, legal)
        logits = sparse_kernels.move_logits(*arrays, bias.detach().numpy(), moves, legal)
        return torch.from_numpy(logits)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        found = sparse_kernels.move_logits_backward(gradient.contiguous().numpy(), *context.inputs)
        return (*(torch.from_numpy(array) for array in found), None, None)
