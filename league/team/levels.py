"""Levels of play: a smaller search, and a share of moves that are chosen carelessly."""

from math import ceil
from typing import NamedTuple

import numpy as np

from league_envs._util.arrays import Array
from league_envs._util.errors import InputError

_AS_GOOD = 0.04  # A careful move is drawn among those this close to the best in value.


class Level(NamedTuple):
    number: int
    effort: float | None  # The most that it searches, in default budgets.
    carelessness: float  # The share of its moves that are drawn by their values alone.
    temperature: float  # Of that draw: a move that is worse by this is e times rarer.

    @staticmethod
    def of(number: int) -> "Level":
        if number not in range(1, len(LEVELS) + 1):
            raise InputError(f"the level is {number}; give 1 (weakest) to {len(LEVELS)}")
        return LEVELS[number - 1]

    @property
    def is_full(self) -> bool:
        return self.effort is None

    def limit(self, simulations: float, default: int) -> float:
        """The budget at this level. `default` is the agent's."""
        return simulations if self.effort is None else min(simulations, ceil(self.effort * default))

    def choose(self, values: Array, shares: Array, best: int, rng: np.random.Generator) -> int:
        """An index into the moves' own `values`, in [-1, 1], and their `shares` of the search."""
        if self.is_full:
            return best
        values = np.asarray(values, np.float64)
        if rng.random() < self.carelessness:
            weights = np.exp((values - values.max()) / self.temperature)
        else:
            weights = np.asarray(shares, np.float64) * (values >= values[best] - _AS_GOOD)
        return int(rng.choice(len(weights), p=weights / weights.sum())) if weights.any() else best


LEVELS = (
    Level(1, 1 / 75, 0.97, 10.0),
    Level(2, 1 / 75, 0.80, 2.0),
    Level(3, 1 / 75, 0.62, 1.0),
    Level(4, 1 / 50, 0.45, 0.7),
    Level(5, 1 / 40, 0.30, 0.5),
    Level(6, 1 / 25, 0.18, 0.4),
    Level(7, 1 / 15, 0.09, 0.3),
    Level(8, 1 / 8, 0.03, 0.2),
    Level(9, 1 / 3, 0.0, 0.2),
    Level(10, None, 0.0, 0.2),
)
