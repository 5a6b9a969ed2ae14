"""95% intervals for shares of puzzles, and for differences on the same puzzles."""

import math
from typing import NamedTuple

from league_base.arrays import Array
from league_base.intervals import normal_margin, wilson_interval


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def estimate_share(solved: Array) -> Estimate:
    """Wilson's interval."""
    share = float(solved.mean())
    return Estimate(share, *map(float, wilson_interval(share, len(solved))))


def estimate_lead(first: Array, second: Array) -> Estimate:
    """Bonett and Price's interval: it adds one puzzle that each side alone solves."""
    leads, count = first.astype(float) - second, len(first) + 2
    centre = float(leads.sum()) / count
    margin = normal_margin(math.sqrt((((leads**2).sum() + 2) / count - centre**2) / count))
    return Estimate(float(leads.mean()), max(-1.0, centre - margin), min(1.0, centre + margin))
