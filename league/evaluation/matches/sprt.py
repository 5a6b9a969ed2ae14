"""The sequential probability ratio test over pairs of games, as engine developers use it."""

import math
from collections import Counter
from typing import Any

import numpy as np
from scipy.optimize import brentq

from league.evaluation.matches.elo import score_of
from league_base.arrays import Doubles
from league_envs import InputError

MAX_ELO = 1000
_MOST_REPEATS = 100
_TRACE = 1e-3  # Of a pair won and of a pair lost, so that any mean is possible from the start.


class Sprt:
    """H0: A leads by `elo0`. H1: it leads by `elo1`. Each is wrongly accepted at most at `error`.

    Each hypothesis is represented by the likeliest distribution of pair scores that has its mean.
    With wins, draws and losses that is the pentanomial model, and it serves for chips as well.
    """

    def __init__(self, elo0: float, elo1: float, error: float = 0.05) -> None:
        if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
            raise InputError(
                f"the sequential test needs two Elo leads within ±{MAX_ELO:,}, the smaller first, "
                f"as in 0,20; not {elo0:g},{elo1:g}"
            )
        if not 0 < error < 0.5:
            raise InputError(f"the test's error rate is above 0 and below 0.5, not {error:g}")
        self.elo0, self.elo1, self.error = elo0, elo1, error
        self.bound = math.log((1 - error) / error)
        self.llr, self.pairs = 0.0, 0
        self._evidence = self._repeats = 0  # Distinct games, and pairs since the last new one.
        self._counts: Counter[float] = Counter()

    def add(self, score: float, distinct: float = 1) -> None:
        """A's mean score in one more pair, from 0 to 1, and the share of all games that differ."""
        self._counts[score] += 1
        self.pairs += 1
        evidence = round(2 * distinct * self.pairs)
        self._repeats = self._repeats + 1 if evidence == self._evidence else 0
        self._evidence = evidence
        scores = np.array([0.0, 1.0, *self._counts])
        counts = np.array([_TRACE, _TRACE, *(distinct * n for n in self._counts.values())])
        first, second = (_misfit(scores - score_of(e), counts) for e in (self.elo0, self.elo1))
        self.llr = first - second

    @property
    def accepted(self) -> str | None:
        return None if abs(self.llr) < self.bound else "H1" if self.llr > 0 else "H0"

    @property
    def is_exhausted(self) -> bool:
        """The games only repeat, so more of them would tell nothing."""
        return self._repeats >= _MOST_REPEATS

    def summary(self) -> dict[str, Any]:
        return {
            "elo0": self.elo0,
            "elo1": self.elo1,
            "error": self.error,
            "llr": self.llr,
            "llr_bounds": [-self.bound, self.bound],
            "accepted": self.accepted,
            "exhausted": self.is_exhausted,
        }


def _misfit(excesses: Doubles, counts: Doubles) -> float:
    """The log-likelihood that is lost by requiring the excesses to average 0.

    The likeliest such distribution divides each frequency by 1 + tilt · excess.
    """
    low, high = -(1 - 1e-12) / excesses.max(), -(1 - 1e-12) / excesses.min()
    tilt = brentq(lambda tilt: counts @ (excesses / (1 + tilt * excesses)), low, high)
    return float(counts @ np.log1p(tilt * excesses))
