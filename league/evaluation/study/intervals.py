"""95% intervals that count the luck of training and the luck of the puzzles or openings.

A table is [runs, items]. Every run meets the same items, and the runs of two tables are
independent. That is a crossed design with random effects. The runs give Welch's margin and the
items Student's, each from the two-way analysis of variance, and the margins add in squares.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from league.evaluation.matches.elo import elo_of
from league_base.arrays import Array, Doubles

_LEVEL, _LEAST_P = 0.05, 1e-6
_SURE_SCORE = 0.999  # Keeps an Elo finite.
_MOST_ELO, _MOST_LOG_RATIO = elo_of(_SURE_SCORE), math.log(1000)


class Finding(NamedTuple):
    """With one run the luck of training is unknown, and the interval is all that is possible."""

    value: float
    low: float
    high: float
    p: float = 1.0  # Against no difference

    def to_dict(self) -> dict[str, float]:
        return {"value": self.value, "low": self.low, "high": self.high}


def share(table: Array) -> Finding:
    return _finding(float(table.mean()), [table], lambda x: min(max(x, 0.0), 1.0))


def difference(first: Array, second: Array, is_paired: bool = False) -> Finding:
    """`is_paired` if each run has a row in both."""
    first, second = first.astype(float), second.astype(float)
    tables = [first - second] if is_paired else [first, -second]
    return _finding(float(first.mean() - second.mean()), tables, lambda x: min(max(x, -1.0), 1.0))


def ratio(first: Array, second: Array) -> Finding:
    """Of two means, on the scale of logarithms. A mean of 0 counts as half an item."""
    top, bottom = (max(float(table.mean()), 0.5 / table.size) for table in (first, second))

    def shown(log: float) -> float:
        return math.exp(min(max(log, -_MOST_LOG_RATIO), _MOST_LOG_RATIO))

    tables = [first / top, second / -bottom]
    return _finding(math.log(top / bottom), tables, shown, [1 / top, 1 / bottom])


def elo(scores: Doubles, less: Doubles | None = None) -> Finding:
    """From scores of 0 to 1 against an opponent, perhaps less the same runs' other scores'."""
    value, table = _on_elo_scale(scores)
    if less is not None:
        other, other_table = _on_elo_scale(less)
        value, table = value - other, table - other_table
    most = _MOST_ELO * (1 if less is None else 2)
    return _finding(value, [table], lambda x: min(max(x, -most), most), [100 / math.log(10)])


def clear_ones(findings: Sequence[Finding]) -> list[bool]:
    """Holm's method: with no true difference, any of them is called clear 5% of the time."""
    order, is_clear = np.argsort([f.p for f in findings], kind="stable"), [False] * len(findings)
    for rank, at in enumerate(order.tolist()):
        if findings[at].p >= _LEVEL / (len(findings) - rank):
            break
        is_clear[at] = True
    return is_clear


def _on_elo_scale(scores: Doubles) -> tuple[float, Doubles]:
    mean = min(max(float(scores.mean()), 1 - _SURE_SCORE), _SURE_SCORE)
    return elo_of(mean), scores * 400 / math.log(10) / (mean * (1 - mean))


def _finding(
    value: float,
    tables: Sequence[Array],
    shown: Callable[[float], float],
    units: Sequence[float] = (1.0, 1.0),
) -> Finding:
    """`value` varies as the sum of the tables' means does. A unit is what one item can change."""
    from scipy.optimize import brentq

    if min(map(len, tables)) < 2:
        return Finding(shown(value), shown(-math.inf), shown(math.inf))
    margin = _Spread.of([table.astype(float) for table in tables], units).margin
    p = 1.0 if abs(value) <= margin(1) else _LEAST_P
    if margin(1) < abs(value) < margin(_LEAST_P):
        p = math.exp(brentq(lambda log: margin(math.exp(log)) - abs(value), math.log(_LEAST_P), 0))
    return Finding(shown(value), shown(value - margin(_LEVEL)), shown(value + margin(_LEVEL)), p)


class _Spread(NamedTuple):
    """Variances of a sum of means. That of the runs includes the `noise` of single answers."""

    runs: float
    run_freedom: float
    noise: float
    items: float
    item_freedom: int

    @staticmethod
    def of(tables: Sequence[Doubles], units: Sequence[float]) -> "_Spread":
        freedoms, count = np.array([len(table) - 1 for table in tables]), tables[0].shape[1]
        runs = np.array([table.mean(axis=1).var(ddof=1) / len(table) for table in tables])
        # Half an item's worth is added, so that runs which tie leave some doubt.
        runs += [(unit / 2 / table.size) ** 2 for table, unit in zip(tables, units, strict=False)]
        welch = float(runs.sum()), float(runs.sum() ** 2 / (runs**2 / freedoms).sum())
        if count == 1:
            return _Spread(*welch, 0.0, 0.0, 1)
        rests = (t - t.mean(axis=0) - t.mean(axis=1, keepdims=True) + t.mean() for t in tables)
        noise = float(([(rest**2).mean() for rest in rests] / freedoms).sum()) / (count - 1)
        items = float(np.sum([table.mean(axis=0) for table in tables], axis=0).var(ddof=1)) / count
        return _Spread(*welch, noise, max(items - noise, 0.0), count - 1)

    def margin(self, level: float) -> float:
        """The noise is known well, so it bounds the margin of a few runs that happen to agree."""
        from scipy.special import stdtrit

        of_runs, of_items = stdtrit([self.run_freedom, self.item_freedom], level / 2) ** 2
        return math.sqrt(max(of_runs * self.runs, of_items * self.noise) + of_items * self.items)
