"""Positions that search found hard, kept as the starts of later games."""

from collections import deque

import numpy as np

from league.recipes.open_selfplay import Start
from league_base.arrays import Array, Floats

_CAPACITY = 2048
_KEPT_SHARE = 0.02  # Of the positions searched.


class Restarts:
    """Each start is used once, so that no position is learned by heart."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._starts = rng, deque[Start](maxlen=_CAPACITY)

    def hardest(self, regrets: Floats) -> Array:
        """The rows that are worth keeping."""
        count = self._rng.binomial(len(regrets), _KEPT_SHARE)
        rows = np.argsort(-regrets, kind="stable")[:count]
        return rows[regrets[rows] > 0]

    def add(self, start: Start) -> None:
        self._starts.append(start)

    def take(self) -> Start | None:
        if not self._starts:
            return None
        self._starts.rotate(self._rng.integers(len(self._starts)))
        return self._starts.pop()
