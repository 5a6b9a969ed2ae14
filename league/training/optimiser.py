"""AdamW, and the running average of the weights that the league plays with."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from league.nets.weights import Weights, check_shapes, load_weights, weights_of
from league.storage.archive import under_prefix, with_prefix
from league.training.config import LearnerConfig
from league_base.arrays import Array
from league_base.errors import InputError

_MOMENTS = ("exp_avg", "exp_avg_sq")
_LEAST_SHARED = 1 << 15  # A smaller parameter is not worth dividing among threads.


class DivergedError(InputError):
    """Training has left the finite numbers."""


class _Piece(NamedTuple):
    """A flat run of one parameter, and the same run of all that goes with it."""

    parameter: int
    group: int  # 1 for the embedding, which has a rate of its own.
    run: slice
    values: Tensor
    first_moment: Tensor
    second_moment: Tensor
    steps: Tensor
    average: Tensor


class Optimiser:
    """A step is `begin_step`, and then `update` for each of `parts`, in any threads.

    `update` reads nothing back from the device, so a CUDA graph can hold it.
    """

    def __init__(self, network: nn.Module, config: LearnerConfig, parts: int = 1) -> None:
        self.network, self._config, self.steps = network, config, 0
        self.parameters = {n: p for n, p in network.named_parameters() if p.requires_grad}
        for parameter in self.parameters.values():
            parameter.data = parameter.data.contiguous()
        state = network.state_dict()
        self._average = {name: value.clone() for name, value in state.items()}
        self._buffers = {name: v for name, v in state.items() if name not in self.parameters}
        self._moments = {
            f"{moment}/{name}": torch.zeros_like(parameter)
            for name, parameter in self.parameters.items()
            for moment in _MOMENTS
        }
        self._device = next(network.parameters()).device
        self._share = torch.zeros((), device=self._device)
        self._rates, self._kept = ([self._share.clone(), self._share.clone()] for _ in range(2))
        self._parts = self._divide(parts)

    @property
    def learning_rate(self) -> float:
        """It depends on the step alone, so a run can stop at any time and go on later."""
        config, age = self._config, self.steps + self._config.earlier_steps
        rate = config.learning_rate / math.sqrt(1 + age / config.decay_steps)
        return rate * min(1, (self.steps + 1) / config.warm_up_steps)

    def begin_step(self) -> None:
        config, rate = self._config, self.learning_rate
        for group, share in enumerate([1, config.embedding_share]):
            self._rates[group].fill_(share * rate)
            self._kept[group].fill_(
                1 - share * config.weight_decay * rate**2 / config.learning_rate
            )
        self.steps += 1
        # Early weights change fast, so the average looks back over a tenth of the run at most.
        age = self.steps + self._config.earlier_steps
        self._share.fill_(1 / min(self._config.average_steps, 1 + age / 10))

    @torch.no_grad()
    def update(self, gradients: list[list[Tensor]], part: int = 0) -> None:
        """Along the sum of `gradients`, which each have a flat tensor for every parameter."""
        pieces, is_cuda = self._parts[part], self._device.type == "cuda"
        slopes = [gradients[0][piece.parameter][piece.run] for piece in pieces]
        for more in gradients[1:]:
            slopes = [s + more[p.parameter][p.run] for s, p in zip(slopes, pieces, strict=True)]
        for group, rate in enumerate(self._rates):
            if own := [at for at, piece in enumerate(pieces) if piece.group == group]:
                some = [pieces[at] for at in own], [slopes[at] for at in own]
                self._descend(*some, rate, self._kept[group])
        share = self._share if is_cuda else self._share.item()
        for piece in pieces:
            piece.average.lerp_(piece.values, share)
        for name, buffer in self._buffers.items() if part == 0 else ():
            average = self._average[name]
            average.lerp_(buffer, share) if buffer.is_floating_point() else average.copy_(buffer)

    def _descend(
        self, pieces: list[_Piece], slopes: list[Tensor], rate: Tensor, kept: Tensor
    ) -> None:
        is_cuda = self._device.type == "cuda"
        for piece in pieces if self._config.decay_fades else ():
            piece.values.mul_(kept)
        adamw(
            [piece.values for piece in pieces],
            slopes,
            [piece.first_moment for piece in pieces],
            [piece.second_moment for piece in pieces],
            [],
            [piece.steps for piece in pieces],
            fused=True,
            capturable=is_cuda,
            amsgrad=False,
            beta1=0.9,
            beta2=0.99,
            lr=rate if is_cuda else rate.item(),
            weight_decay=0 if self._config.decay_fades else self._config.weight_decay,
            eps=1e-8,
            maximize=False,
        )

    def averaged_weights(self) -> Weights:
        """Buffers, such as a batch norm's statistics, are averaged as parameters are."""
        weights = {name: v.to("cpu", copy=True).numpy() for name, v in self._average.items()}
        if not all(np.isfinite(weights[name].sum()) for name in self.parameters):
            raise self.diverged("weights are")
        return weights

    def arrays(self) -> dict[str, Array]:
        moments = {key: v.to("cpu", copy=True).numpy() for key, v in self._moments.items()}
        return with_prefix("latest", weights_of(self.network)) | moments

    def restore(self, arrays: dict[str, Array], average: Weights, steps: int) -> None:
        load_weights(self.network, under_prefix("latest", arrays))
        check_shapes(average, {name: tuple(v.shape) for name, v in self._average.items()})
        for name, value in self._average.items():
            value.copy_(torch.tensor(average[name]))
        for key in self._moments.keys() & arrays.keys():
            self._moments[key].copy_(torch.tensor(arrays[key]))
        for piece in (piece for part in self._parts for piece in part):
            piece.steps.fill_(steps)
        self.steps = steps

    def diverged(self, subject: str) -> DivergedError:
        return DivergedError(
            f"the {subject} not finite at step {self.steps:,}, so training has stopped and the "
            "last checkpoint is untouched; try a lower learner.learning_rate"
        )

    def _divide(self, count: int) -> list[list[_Piece]]:
        parts: list[list[_Piece]] = [[] for _ in range(count)]
        for index, (name, parameter) in enumerate(self.parameters.items()):
            size = parameter.numel()
            shares = count if size >= _LEAST_SHARED else 1
            wholes = parameter.data, *(self._moments[f"{moment}/{name}"] for moment in _MOMENTS)
            for share in range(shares):
                run = slice(size * share // shares, size * (share + 1) // shares)
                values, first, second = (whole.view(-1)[run] for whole in wholes)
                steps, average = torch.zeros_like(self._share), self._average[name].view(-1)[run]
                piece = _Piece(
                    index, int(name == "embedding"), run, values, first, second, steps, average
                )
                parts[(index + share) % count].append(piece)
        return parts
