"""The gadget above a search, which keeps what an earlier search has promised the opponent.

Each opposing hand either comes into the subgame, or takes its promised value. Those that the new
strategy would treat too well come in, until it stops doing so (Burch, Johanson and Bowling 2014).
A part of the range may be forced to come. The opponent then sends the hands that lose least, so the
strategy widens the least margin (Moravčík et al. 2016).
"""

from typing import NamedTuple

import numpy as np

from league.solvers.spot.cfr import Pass
from league_base.arrays import Doubles


class Entry(NamedTuple):
    """[H] each. The mover's range is `certain`, and whatever part of `optional` comes."""

    mover: int
    certain: Doubles
    optional: Doubles
    promised: Doubles  # expected values
    forced: float = 0.0  # the share of `optional` that must come, if that sums to 1


class Gadget:
    def __init__(self, entry: Entry, met: Doubles) -> None:
        self.mover, self.entry, self._promised = entry.mover, entry, entry.promised * met
        self._regrets = np.zeros((3, len(met)))  # for coming, for leaving, and for being sent
        self._shares = np.array([[0.0], [1.0]]).repeat(len(met), axis=1)  # that come, and are sent
        self._sum, self._weight = np.zeros_like(self._shares), 0.0

    def reach(self, weight: float) -> Doubles:
        """The current range, which then counts by `weight` in the average; or else the average."""
        self._sum += weight * self._shares
        self._weight += weight
        coming, sent = self._shares if weight else self._sum / self._weight
        return self.entry.certain + self.entry.optional * (coming + self.entry.forced * sent)

    def learn(self, walk: Pass, values: Doubles) -> None:
        """The last regret counts twice, which damps the swings of a large bet's range."""
        margin, regrets, optional = values - self._promised, self._regrets, self.entry.optional
        coming, sent = self._shares
        gains = np.array(
            [(1 - coming) * margin, -coming * margin, margin - optional * sent @ margin]
        )
        regrets[:] = np.maximum(walk.discounts[0] * regrets + gains, 0)
        come, leave, send = np.maximum(regrets + gains, 0)
        coming[:] = come / (come + leave + 1e-30)
        sent[:] = (send + 1e-30) / (optional @ send + 1e-30)

    def regret(self, best: Doubles) -> float:
        """What the mover would gain by choosing anew who comes, given its `best` values."""
        margin, optional = best - self._promised, self.entry.optional
        coming, sent = self._sum / self._weight
        gains = optional @ np.maximum(margin, 0) + self.entry.forced * margin[optional > 0].max()
        return float(gains - optional * (coming + self.entry.forced * sent) @ margin)
