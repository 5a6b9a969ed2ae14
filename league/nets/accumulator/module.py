"""The accumulator network, for training: kernels on a CPU, and plain torch elsewhere."""

from typing import Any

import torch
from torch import Tensor, nn

from league.nets.accumulator import kernels
from league.nets.accumulator.inputs import PHASE
from league.nets.accumulator.weights import OWN_SHARE, factors_of, shapes
from league.nets.runtime.backend import Tensors
from league_envs.core.state_rules import StateRules

_SPREADS = {"rows": 0.02, "factors": 0.02, "head": 0.03}


class AccumulatorModule(nn.Module):
    """Its output is [B, M, OUTPUTS]."""

    views: Tensor
    groups: Tensor

    def __init__(self, rules: StateRules, width: int, members: int) -> None:
        super().__init__()
        for name, shape in shapes(rules, width, members).items():
            start = torch.randn(shape) * _SPREADS.get(name, 0) + 0.15 * (name == "bias")
            self.register_parameter(name, nn.Parameter(start))
        self.register_buffer("views", torch.tensor(rules.views), persistent=False)
        self.register_buffer("groups", torch.tensor(factors_of(rules)), persistent=False)

    def forward(self, batch: Tensors, is_plain: bool = False) -> Tensor:
        own = dict(self.named_parameters())
        biases = own["bias"] + own["latents"]
        heads = own["head"] + own["phase_heads"] + own["member_heads"]
        planes, context = batch["planes"], batch["context"]
        run = _plain if is_plain or not planes.is_cpu else _Compiled.apply
        parts = OWN_SHARE * own["rows"], own["factors"], biases, heads
        outputs = run(*parts, planes, context, self.views, self.groups)
        phases = torch.arange(len(own["offsets"]), device=planes.device)
        in_phase = (context[:, PHASE, None] == phases).float()
        return outputs + (in_phase @ own["offsets"].flatten(1)).view_as(outputs)


def _plain(*tensors: Tensor) -> Tensor:
    rows, shared, biases, heads, planes, context, views, groups = tensors
    rows, context = rows + shared[:, groups].sum(dim=2), context.long()
    bits = (planes[:, :, None] >> torch.arange(64, device=planes.device) & 1).flatten(1).float()
    inputs = bits.new_zeros(len(bits), 2, rows.shape[1])
    inputs.scatter_add_(2, views.long()[context[:, :PHASE]], bits[:, None].expand(-1, 2, -1))
    sums = torch.einsum("bsi,kil->bksl", inputs, rows)
    active = (sums[:, :, None] + biases[:, :, None]).clamp(0, 1).square()
    outputs = torch.einsum("bkmsl,kpmosl->bpmo", active, heads)
    return outputs[torch.arange(len(outputs), device=planes.device), context[:, PHASE]]


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(memo: Any, *tensors: Tensor) -> Tensor:
        own, shared, biases, heads, planes, context, views, groups = (
            tensor.detach().contiguous().numpy() for tensor in tensors
        )
        rest = biases, heads, *kernels.list_inputs(planes, context, views), context
        outputs, sums = kernels.forward(kernels.add_factors(own, shared, groups), *rest)
        memo.arguments, memo.groups = (sums, own.shape[1], *rest), (groups, shared.shape[1])
        return torch.from_numpy(outputs)

    @staticmethod
    def backward(memo: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        rows, biases, heads = kernels.backward(slopes[0].contiguous().numpy(), *memo.arguments)
        found = rows, kernels.gather_factors(rows, *memo.groups), biases, heads
        return *map(torch.from_numpy, found), None, None, None, None
