"""The sparse pattern network, for training. `SparseEvaluator` runs the same weights in search.

On a CPU its layers are Numba kernels. Elsewhere they are dense products, which waste
arithmetic that a GPU has to spare, and whose shapes do not depend on the data.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from league.nets.heads import Prediction, member_linear, member_rows
from league.nets.runtime.backend import Tensors
from league.nets.sparse import kernels as sparse_kernels
from league.nets.sparse.head_kernels import heads_backward, heads_forward
from league_base.simd import LANES
from league_envs.core.game import PAD


class SparseModule(nn.Module):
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

    def __init__(self, shapes: dict[str, tuple[int, ...]]) -> None:
        super().__init__()
        spreads = {
            "embedding": 0.02,
            "latent": 0.05,
            "shared_head": (2 / shapes["embedding"][1]) ** 0.5,
            "shared_outputs": 0.05,
            "move_embedding": 0.02,
        }
        for name, shape in shapes.items():
            self.register_parameter(name, nn.Parameter(torch.randn(shape) * spreads.get(name, 0)))

    def forward(self, inputs: Tensors, all_heads: bool = False) -> Prediction:
        embed, run_heads, score = KERNELS if self.embedding.is_cpu else DENSE
        hidden, outputs = run_heads(
            None if all_heads else inputs["member"],
            embed(self.embedding, inputs["patterns"]),
            self.latent,
            self.shared_head + self.own_head,
            self.head_bias,
            self.shared_outputs + self.own_outputs,
            self.output_bias,
        )
        logits = score(hidden, self.move_embedding, self.move_bias, inputs["move_patterns"])
        if all_heads:
            return Prediction.of(logits, outputs.transpose(0, 1))
        return Prediction.of(logits.squeeze(1), outputs.squeeze(0))


def dense_heads(members: Tensor | None, *layers: Tensor) -> tuple[Tensor, Tensor]:
    """Hidden layers [K, B, H] and outputs [K, B, O]: of each row's member, or of all K."""
    sums, latent, head, head_bias, last, last_bias = layers
    members = None if members is None else members.long()
    trunk = sums + (latent[:, None] if members is None else member_rows(latent, members))
    hidden = member_linear(trunk.relu_(), head, head_bias, members).relu()
    outputs = member_linear(hidden, last.mT, last_bias, members)
    return (hidden, outputs) if members is None else (hidden[None], outputs[None])


def dense_sum_rows(table: Tensor, patterns: Tensor) -> Tensor:
    """[B, width] how often each pattern occurs, times the table."""
    columns = len(table) + -len(table) % 8  # Tensor cores want rows of whole 32-byte blocks.
    counts = table.new_zeros(len(patterns), columns)
    counts.scatter_add_(1, _spread(patterns, len(table)), (patterns != PAD).to(table.dtype))
    return counts @ functional.pad(table, (0, 0, 0, columns - len(table)))


def dense_move_logits(hidden: Tensor, table: Tensor, bias: Tensor, moves: Tensor) -> Tensor:
    """[B, M, W] from hidden [M, B, H]: every pattern is scored, and each move sums its own."""
    spare = -len(table) % 8
    padded = functional.pad(table, (0, 0, 0, spare)), functional.pad(bias, (0, spare))
    scores = functional.linear(hidden, *padded)
    index = _spread(moves.flatten(1), len(table)).expand(len(hidden), -1, -1)
    terms = scores.gather(2, index).view(-1, *moves.shape) * (moves != PAD)
    return terms.sum(dim=3).transpose(0, 1)


def _spread(patterns: Tensor, size: int) -> Tensor:
    """PAD counts for nothing, and may point anywhere. At one place its additions would queue."""
    anywhere = torch.arange(patterns.shape[1], device=patterns.device) % size
    return torch.where(patterns == PAD, anywhere, patterns)


def sum_rows(table: Tensor, patterns: Tensor) -> Tensor:
    """These three keep their layers padded to whole lanes."""
    return _SumRows.apply(_in_lanes(table), patterns)


def heads(members: Tensor | None, *layers: Tensor) -> tuple[Tensor, Tensor]:
    sums, latent, head, head_bias, last, last_bias = layers
    if members is None:
        members = torch.arange(len(latent))[:, None].expand(-1, len(sums))
    if spare := -head.shape[1] % LANES:
        head = functional.pad(head, (0, 0, 0, spare))
    padded = map(_in_lanes, (sums, latent, head, head_bias, last))
    return _Heads.apply(members.int().reshape(-1, len(sums)).contiguous(), *padded, last_bias)


def move_logits(hidden: Tensor, table: Tensor, bias: Tensor, moves: Tensor) -> Tensor:
    return _MoveLogits.apply(_in_lanes(hidden), _in_lanes(table), bias, moves)


KERNELS, DENSE = (sum_rows, heads, move_logits), (dense_sum_rows, dense_heads, dense_move_logits)


def _in_lanes(values: Tensor) -> Tensor:
    spare = -values.shape[-1] % LANES
    return functional.pad(values, (0, spare)) if spare else values.contiguous()


class _Heads(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, members: Tensor, *layers: Tensor) -> tuple[Tensor, Tensor]:
        given: Any = tuple(layer.detach().numpy() for layer in layers), members.numpy()
        hidden, outputs = heads_forward(*given)
        context.inputs = *given, hidden
        return torch.from_numpy(hidden), torch.from_numpy(outputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        found: Any = tuple(np.zeros_like(layer) for layer in context.inputs[0])
        slopes = (gradient.contiguous().numpy() for gradient in gradients)
        heads_backward(*context.inputs, *slopes, found)  # type: ignore[call-arg]
        return (None, *map(torch.from_numpy, found))


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, patterns: Tensor) -> Tensor:
        context.patterns, context.shape = patterns.contiguous().numpy(), table.shape
        return torch.from_numpy(sparse_kernels.sum_rows(table.detach().numpy(), context.patterns))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        of_table = torch.zeros(context.shape)
        sparse_kernels.sum_rows_backward(
            gradient.contiguous().numpy(), context.patterns, of_table.numpy()
        )
        return of_table, None


class _MoveLogits(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, hidden: Tensor, table: Tensor, bias: Tensor, moves: Tensor) -> Tensor:
        arrays, patterns = (hidden.detach().numpy(), table.detach().numpy()), moves.contiguous()
        context.inputs, context.shapes = (*arrays, patterns.numpy()), (hidden.shape, table.shape)
        logits = sparse_kernels.move_logits(*arrays, bias.detach().numpy(), patterns.numpy())
        return torch.from_numpy(logits)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        found = [torch.zeros(shape) for shape in (*context.shapes, context.shapes[1][:1])]
        sparse_kernels.move_logits_backward(
            gradient.contiguous().numpy(), *context.inputs, *(each.numpy() for each in found)
        )
        return (*found, None)
