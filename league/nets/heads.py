"""What the policy-and-value modules share: named outputs, and layers that differ by member."""

from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from league.nets.runtime.backend import Tensors

_MOST_SPARE_WORK = 2**15  # Products a row. Up to here, a CPU is quicker doing every member's.


class Prediction(NamedTuple):
    """With `all_heads`, every field has the members as its second axis, as in logits [B, M, W]."""

    logits: Tensor  # [B, W] of the moves in `legal`; anything where that is PAD
    values: Tensor  # [B] for the side to move, in [-1, 1]
    intrinsic_values: Tensor  # [B, 2]
    extras: Tensor  # [B, head_outputs - 3] as the head gave them

    @staticmethod
    def of(logits: Tensor, outputs: Tensor) -> "Prediction":
        """`outputs` [..., head_outputs] is a head's last layer."""
        value, intrinsic, extras = outputs.float().split([1, 2, outputs.shape[-1] - 3], dim=-1)
        return Prediction(logits.float(), value.squeeze(-1).tanh(), intrinsic, extras)


class OwnLinear(nn.Module):
    """A member's weights are a shared part, which all games train, plus a part of its own."""

    def __init__(
        self, members: int, inputs: int, outputs: int, spread: float, has_bias: bool = True
    ) -> None:
        super().__init__()
        self.shared = nn.Parameter(spread * torch.randn(inputs, outputs))
        self.own = nn.Parameter(0.1 * spread * torch.randn(members, inputs, outputs))
        if has_bias:
            self.bias = nn.Parameter(torch.zeros(members, outputs))

    def weight(self) -> Tensor:
        return self.shared + self.own

    def forward(self, units: Tensor, members: Tensor | None) -> Tensor:
        return member_linear(units, self.weight(), self.bias, members)


def member_linear(units: Tensor, weight: Tensor, bias: Tensor, members: Tensor | None) -> Tensor:
    """`weight` is [M, I, O]. Units [B, I] give [B, O], each row by its own member.

    With no `members`, units [B, I] or [M, B, I] give every member's [M, B, O].
    """
    if members is not None and units.is_cpu and weight.numel() > _MOST_SPARE_WORK:
        order, counts = members.argsort(stable=True), members.bincount(minlength=len(weight))
        groups = units.index_select(0, order).split(counts.tolist())
        outputs = torch.cat(list(map(torch.addmm, bias.unbind(), groups, weight.unbind())))
        return outputs.index_select(0, order.argsort())
    every = torch.baddbmm(bias[:, None], units.expand(len(weight), -1, -1), weight)
    if members is None:
        return every
    return every.gather(0, members[None, :, None].expand(1, -1, every.shape[2])).squeeze(0)


def member_rows(table: Tensor, members: Tensor) -> Tensor:
    """table[members], by a product: its gradient needs no sort, and no atomic additions."""
    return (one_hot(members, len(table)) @ table.flatten(1)).view(-1, *table.shape[1:])


def one_hot(members: Tensor, count: int) -> Tensor:
    return (members[:, None] == torch.arange(count, device=members.device)).float()


def legal_logits(logits: Tensor, legal: Tensor) -> Tensor:
    """From every action's [B, A] or [B, M, A], those of `legal` [B, W]."""
    slots = legal.clamp(min=0).long()
    if logits.ndim == 3:
        slots = slots[:, None].expand(-1, logits.shape[1], -1)
    return logits.gather(-1, slots)


def by_repeating_rows(module: Any, inputs: Tensors, members: int) -> Prediction:
    """Every head's prediction, for a module whose members differ throughout."""
    rows = {name: column.repeat_interleave(members, dim=0) for name, column in inputs.items()}
    rows["member"] = torch.arange(len(rows["member"]), device=rows["member"].device) % members
    return Prediction(*(field.unflatten(0, (-1, members)) for field in module(rows)))


def in_bfloat16(example: Tensor) -> AbstractContextManager:
    """On a GPU that has it. A CPU stays with float32."""
    is_quick = example.is_cuda and torch.cuda.get_device_capability(example.device)[0] >= 8
    return torch.autocast("cuda", torch.bfloat16, enabled=is_quick, cache_enabled=False)
