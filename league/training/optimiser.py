"""Gradient steps, and the running average of the weights that the league plays with."""

import math

import torch
from torch import Tensor, nn

from league.nets.weights import Weights, check_shapes, load_weights, weights_of
from league.storage.archive import under_prefix, with_prefix
from league.training.config import LearnerConfig
from league_envs._util.arrays import Array
from league_envs._util.errors import InputError

_WARM_UP_STEPS = 20
_MOMENTS = ("exp_avg", "exp_avg_sq")


class DivergedError(InputError):
    """Training has left the finite numbers."""


class Optimiser:
    def __init__(self, network: nn.Module, config: LearnerConfig) -> None:
        self.network, self._config, self.steps = network, config, 0
        self._parameters = dict(network.named_parameters())
        self._average = {name: p.detach().clone() for name, p in self._parameters.items()}
        self._adam = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.99), weight_decay=config.weight_decay, fused=True
        )

    @property
    def learning_rate(self) -> float:
        """It depends on the step alone, so a run can stop at any time and go on later."""
        rate = self._config.learning_rate / math.sqrt(1 + self.steps / self._config.decay_steps)
        return rate * min(1, (self.steps + 1) / _WARM_UP_STEPS)

    def step(self, losses: dict[str, Tensor]) -> dict[str, float]:
        terms = torch.stack(list(losses.values()))
        measured = dict(zip(losses, terms.tolist(), strict=True))
        if not math.isfinite(sum(measured.values())):
            raise self._diverged("loss is")
        self._adam.zero_grad()
        terms.sum().backward()
        self._adam.param_groups[0]["lr"] = self.learning_rate
        self._adam.step()
        self.steps += 1
        # Early weights change fast, so the average looks back over a tenth of the run at most.
        share = 1 / min(self._config.average_steps, 1 + self.steps / 10)
        with torch.no_grad():
            for name, parameter in self._parameters.items():
                self._average[name].lerp_(parameter, share)
        return measured

    def averaged_weights(self) -> Weights:
        if not all(value.sum().isfinite() for value in self._average.values()):
            raise self._diverged("weights are")
        return {name: value.cpu().numpy().copy() for name, value in self._average.items()}

    def arrays(self) -> dict[str, Array]:
        arrays = with_prefix("latest", weights_of(self.network))
        for name, parameter in self._parameters.items():
            for key, value in self._adam.state.get(parameter, {}).items():
                arrays[f"{key}/{name}"] = value.cpu().numpy().copy()
        return arrays

    def restore(self, arrays: dict[str, Array], average: Weights, steps: int) -> None:
        load_weights(self.network, under_prefix("latest", arrays))
        check_shapes(average, {name: tuple(p.shape) for name, p in self._parameters.items()})
        for name, parameter in self._parameters.items():
            self._average[name].copy_(torch.tensor(average[name]))
            if f"step/{name}" in arrays:
                self._adam.state[parameter] = {
                    key: torch.tensor(arrays[f"{key}/{name}"], device=parameter.device)
                    for key in ("step", *_MOMENTS)
                }
        self.steps = steps

    def _diverged(self, subject: str) -> DivergedError:
        return DivergedError(
            f"the {subject} not finite at step {self.steps:,}, so training has stopped and the "
            "last checkpoint is untouched; try a lower learner.learning_rate in a new run"
        )
