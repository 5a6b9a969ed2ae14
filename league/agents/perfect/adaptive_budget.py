"""How long the run-off's judge searches: in stages, for as long as the position stays in doubt.

What one position costs depends on that position alone. A calibrated league may spend several
budgets on a doubtful one, because its thresholds were set to save as much on the others.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from league.search.roots import Roots, at_slots
from league_base.arrays import Array, Bools, Doubles

STAGES = (1 / 4, 1 / 2, 1, 2, 4)  # The judge's simulations so far, in budgets.
_UNCALIBRATED_THRESHOLD = 0.05


class AdaptiveBudget(NamedTuple):
    threshold: float
    stages: tuple[float, ...]

    @staticmethod
    def of(thresholds: Mapping[int, float], budget: int) -> "AdaptiveBudget":
        """`thresholds` is by budget. Outside its range, no position gets more than the budget."""
        if not thresholds or not min(thresholds) <= budget <= max(thresholds):
            return AdaptiveBudget(_UNCALIBRATED_THRESHOLD, tuple(s for s in STAGES if s <= 1))
        budgets, values = zip(*sorted(thresholds.items()), strict=True)
        return AdaptiveBudget(float(np.interp(np.log(budget), np.log(budgets), values)), STAGES)

    def goes_on(self, uncertainties: Doubles, stage: float) -> Bools:
        return uncertainties > self.threshold * stage**0.5


def uncertainty(roots: Roots) -> Doubles:
    """[B] from 0 to 1: high where the visits are split and the result is still open.

    Where even the best move looks lost, the choice seldom matters, so it falls faster there.
    """
    slots = roots.best_slots()
    elsewhere = 1 - at_slots(roots.visits, slots) / np.maximum(roots.visits.sum(axis=1), 1)
    value = at_slots(roots.values, slots).astype(np.float64)
    return np.where(roots.is_solved, 0, elsewhere * (1 - value**2) ** np.where(value > 0, 1, 4))


def fit_threshold(uncertainties: Array, allowance: float) -> float:
    """The lowest at which positions of `uncertainties` [STAGES, B] cost `allowance` budgets."""
    for threshold in np.geomspace(0.01, 2, 200).tolist():
        adaptive, is_going, spent = (
            AdaptiveBudget(threshold, STAGES),
            np.ones(uncertainties.shape[1], bool),
            0.0,
        )
        for stage, added, own in zip(
            STAGES, np.diff(STAGES, prepend=0), uncertainties, strict=True
        ):
            spent += added * is_going.mean()
            is_going &= adaptive.goes_on(own, stage)
        if spent <= allowance:
            break
    return threshold
