"""A bounded table of the newest samples, on the device that trains on them."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from league.nets.runtime.backend import Columns, Tensors
from league.training.config import ReplayConfig
from league.training.samples import count_rows, window_size
from league_base.arrays import Array
from league_envs.core.game import PAD


class Replay:
    """Sample number n lives in row n mod capacity. A host's memory is touched only as it fills."""

    def __init__(self, config: ReplayConfig, device: str | torch.device = "cpu") -> None:
        self._config, self._device = config, torch.device(device)
        self._columns: Tensors = {}
        self._oldest = 0
        self.total = 0  # The number of the next sample.

    def __len__(self) -> int:
        """The window that is drawn from."""
        return min(self.total - self._oldest, window_size(self._config, self.total))

    @property
    def layout(self) -> tuple:
        """It changes whenever a column is added or moved."""
        return tuple((name, column.shape) for name, column in self._columns.items())

    def add(self, samples: Columns, start: int | None = None) -> None:
        """A resumed run says with `start` where its numbering goes on."""
        if start is not None and start != self.total:
            self.total = self._oldest = start
        capacity = self._config.capacity
        self.total += count_rows(samples)
        for name, values in samples.items():
            newest = self._staged(name, values[-capacity:])
            row = (self.total - len(newest)) % capacity
            column, fitting = self._columns[name], min(len(newest), capacity - row)
            column[row : row + fitting].copy_(newest[:fitting], non_blocking=True)
            column[: len(newest) - fitting].copy_(newest[fitting:], non_blocking=True)

    def draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Tensor:
        """Rows for `take`."""
        numbers = rng.integers(self.total - len(self), self.total, size=shape)
        return self._pinned(numbers % self._config.capacity).to(self._device, non_blocking=True)

    def take(self, rows: Tensor) -> Tensors:
        return {name: column.index_select(0, rows) for name, column in self._columns.items()}

    def _pinned(self, values: Array) -> Tensor:
        """From pinned memory a copy to the GPU waits for nothing."""
        if self._device.type != "cuda":
            return torch.from_numpy(np.require(values, requirements=["C", "W"]))
        dtype = torch.from_numpy(np.empty(0, values.dtype)).dtype
        pinned = torch.empty(values.shape, dtype=dtype, pin_memory=True)
        pinned.numpy()[...] = values
        return pinned

    def _staged(self, name: str, values: Array) -> Tensor:
        """A game may list more patterns in one batch than in another, so a column can widen."""
        staged = self._pinned(values)
        if name not in self._columns:
            shape = self._config.capacity, *values.shape[1:]
            self._columns[name] = (
                torch.from_numpy(np.zeros(shape, values.dtype))
                if self._device.type == "cpu"
                else torch.zeros(shape, dtype=staged.dtype, device=self._device)
            )
        if (column := self._columns[name]).shape[1:] != staged.shape[1:]:
            self._columns[name], staged = _widened(column, staged), _widened(staged, column)
        return staged


def _widened(values: Tensor, other: Tensor) -> Tensor:
    lacking = [max(0, other.shape[axis] - values.shape[axis]) for axis in range(1, values.ndim)]
    sides = [side for amount in reversed(lacking) for side in (0, amount)]
    return functional.pad(values, sides, value=PAD) if any(lacking) else values
