"""A bounded table of the newest samples."""

import numpy as np

from league.training.config import ReplayConfig
from league.training.method import Columns


class Replay:
    """Sample number n lives in row n mod capacity. Memory is touched only as it fills."""

    def __init__(self, config: ReplayConfig) -> None:
        self._config = config
        self._columns: Columns = {}
        self.total = 0  # Samples ever added.

    def __len__(self) -> int:
        """The window that is drawn from. It grows with the run, so early play is soon left out."""
        config = self._config
        wanted = max(config.minimum, int(config.window * self.total))
        return min(self.total, wanted, config.capacity)

    def add(self, samples: Columns) -> int:
        count, capacity = len(next(iter(samples.values()), ())), self._config.capacity
        rows = np.arange(self.total, self.total + count)[-capacity:] % capacity
        for name, values in samples.items():
            if name not in self._columns:
                self._columns[name] = np.empty((capacity, *values.shape[1:]), values.dtype)
            self._columns[name][rows] = values[-capacity:]
        self.total += count
        return count

    def draw(self, count: int, rng: np.random.Generator) -> Columns:
        return self._take(rng.integers(self.total - len(self), self.total, size=count))

    def window(self) -> Columns:
        """Oldest first. Nothing older can be drawn again."""
        return self._take(np.arange(self.total - len(self), self.total))

    def restore(self, window: Columns, total: int) -> None:
        self.total = total - len(next(iter(window.values()), ()))
        self.add(window)

    def _take(self, numbers: np.ndarray) -> Columns:
        rows = numbers % self._config.capacity
        return {name: column.take(rows, axis=0) for name, column in self._columns.items()}
