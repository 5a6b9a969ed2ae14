"""The re-solving gadget (Burch, Johanson and Bowling 2014), above a move that was not expected.

Each of the mover's hands either makes the move, or takes what its best move was worth before. The
hands that the answer would treat too well come in, until it stops doing so.
"""

from typing import NamedTuple

import numpy as np

from league.solvers.spot.cfr import Pass
from league_base.arrays import Doubles


class Entry(NamedTuple):
    """[H] each. The mover's range is `certain`, and whatever part of `optional` chooses to come."""

    mover: int
    certain: Doubles
    optional: Doubles
    promised: Doubles  # expected values


class Gadget:
    def __init__(self, entry: Entry, met: Doubles) -> None:
        self.mover, self._entry, self._promised = entry.mover, entry, entry.promised * met
        self._regrets = np.zeros((2, len(met)))  # for coming, and for leaving
        self._coming, self._sum, self._weight = np.zeros(len(met)), np.zeros(len(met)), 0.0

    def reach(self, weight: float) -> Doubles:
        """The current range, which then counts by `weight` in the average; or else the average."""
        if not weight:
            return self._entry.certain + self._entry.optional * self._sum / self._weight
        self._sum += weight * self._coming
        self._weight += weight
        return self._entry.certain + self._entry.optional * self._coming

    def learn(self, walk: Pass, values: Doubles) -> None:
        """The last regret counts twice, which damps the swings of a large bet's range."""
        margin, regrets = values - self._promised, self._regrets
        gains = np.array([1 - self._coming, -self._coming]) * margin
        regrets[:] = np.maximum(walk.discounts[0] * regrets + gains, 0)
        come, leave = np.maximum(regrets + gains, 0)
        self._coming = come / (come + leave + 1e-30)

    def regret(self, best: Doubles) -> float:
        """What the mover would gain by choosing anew who comes, given its `best` values."""
        margin, coming = best - self._promised, self._sum / self._weight
        return float(self._entry.optional @ (np.maximum(margin, 0) - coming * margin))
