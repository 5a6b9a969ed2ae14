"""The gadget above a search, which keeps what an earlier search has promised the opponent.

Each opposing hand either comes into the subgame, or takes its promised value. Those that the new
strategy would treat too well come in, until it stops doing so (Burch, Johanson and Bowling 2014).
A part of the range may be forced to come. The opponent then sends the hands that lose least, so the
strategy widens the least margin (Moravčík et al. 2016).
"""

from typing import NamedTuple

import numpy as np

from league.solvers.spot.cfr import Pass
from league_base.arrays import Doubles, Floats
from league_base.jit import kernel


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
        entry = self.entry
        self._weight += weight
        sums, shares = self._sum, self._shares if weight else self._sum / self._weight
        return _enter(entry.certain, entry.optional, entry.forced, shares, weight, sums)

    def learn(self, walk: Pass, values: Floats) -> None:
        _learn(
            values - self._promised,
            self.entry.optional,
            walk.discounts[0],
            self._regrets,
            self._shares,
        )

    def regret(self, best: Doubles) -> float:
        """What the mover would gain by choosing anew who comes, given its `best` values."""
        margin, optional = best - self._promised, self.entry.optional
        coming, sent = self._sum / self._weight
        gains = optional @ np.maximum(margin, 0) + self.entry.forced * margin[optional > 0].max()
        return float(gains - optional * (coming + self.entry.forced * sent) @ margin)


@kernel(fastmath=True)
def _enter(
    certain: Doubles,
    optional: Doubles,
    forced: float,
    shares: Doubles,
    weight: float,
    sums: Doubles,
) -> Doubles:
    sums += weight * shares
    return certain + optional * (shares[0] + forced * shares[1])


@kernel(fastmath=True)
def _learn(
    margin: Doubles, optional: Doubles, kept: float, regrets: Doubles, shares: Doubles
) -> None:
    """Regret matching+. The last regret counts twice, which damps the swings of a large bet."""
    coming, sent = shares[0], shares[1]
    usual, total = (optional * sent * margin).sum(), 0.0
    for h in range(len(margin)):
        come, leave, send = (1 - coming[h]) * margin[h], -coming[h] * margin[h], margin[h] - usual
        regrets[0, h] = max(kept * regrets[0, h] + come, 0.0)
        regrets[1, h] = max(kept * regrets[1, h] + leave, 0.0)
        regrets[2, h] = max(kept * regrets[2, h] + send, 0.0)
        come, leave = max(regrets[0, h] + come, 0.0), max(regrets[1, h] + leave, 0.0)
        coming[h], sent[h] = come / (come + leave + 1e-30), max(regrets[2, h] + send, 0.0) + 1e-30
        total += optional[h] * sent[h]
    sent /= total
