"""Replay as checkpoints see it: chunks that are written once, and dropped once they are too old."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.storage.checkpoint import chunk_name
from league.training.config import ReplayConfig
from league.training.samples import count_rows, window_size

_CHUNK_BYTES = 32 << 20  # Packing one holds up the trainer's other threads for about 50 ms.


class Journal:
    """One table's samples, as they were played. It holds only those that are not yet saved."""

    def __init__(self, table: str, config: ReplayConfig) -> None:
        self._table, self._config = table, config
        self._unsaved: dict[str, Columns] = {}
        self._open: Columns = {}
        self._filled = 0
        self.spans: list[list[int]] = []  # Each chunk's first number, and the one after its last.
        self.total = 0

    def __len__(self) -> int:
        held = self._filled + sum(stop - start for start, stop in self.spans)
        return min(held, window_size(self._config, self.total))

    def add(self, samples: Columns) -> None:
        count = count_rows(samples)
        if self._filled + count > count_rows(self._open):
            self._seal()
            rows = max(count, _CHUNK_BYTES // sum(c[:1].nbytes for c in samples.values()))
            self._open = {n: np.empty((rows, *c.shape[1:]), c.dtype) for n, c in samples.items()}
        for name, column in samples.items():
            self._open[name][self._filled : self._filled + count] = column
        self._filled += count
        self.total += count

    def take_unsaved(self) -> dict[str, Columns]:
        self._seal()
        chunks, self._unsaved = self._unsaved, {}
        return chunks

    def _seal(self) -> None:
        if self._filled:
            self.spans.append([self.total - self._filled, self.total])
            chunk = {name: column[: self._filled] for name, column in self._open.items()}
            self._unsaved[chunk_name(self._table, *self.spans[-1])] = chunk
        self._open, self._filled = {}, 0
        while self.spans and self.spans[0][1] <= self.total - window_size(self._config, self.total):
            self._unsaved.pop(chunk_name(self._table, *self.spans.pop(0)), None)
