"""Constrained CFR (Davis, Waugh and Bowling 2019): multipliers tilt one player's values."""

import numpy as np

from league.solvers.cfr.solver import CFR, update
from league.solvers.constrained.constraints import INFEASIBLE, Constraints
from league.solvers.sequence_form.form import SequenceForm
from league_base.arrays import Array, Doubles
from league_base.errors import InputError

STEP = 0.2  # of the multipliers, as a share of uniform play's exploitability


class ConstrainedCFR(CFR):
    """With a finite `bound` on the multipliers, a constraint may be broken at that price a unit."""

    def __init__(
        self,
        form: SequenceForm,
        constraints: Constraints,
        variant: str = "dcfr",
        step: float | None = None,
        bound: float = np.inf,
    ) -> None:
        super().__init__(form, variant)
        self.constraints, self.bound = constraints, bound
        self.step = step or STEP * form.exploitability(form.uniform()) or 1.0
        count = len(constraints.excess(self.tables[constraints.player].flow))
        self._multipliers, self._sum, self._weight = np.zeros(count), np.zeros(count), np.zeros(1)

    def run(self, count: int) -> None:
        player, form, tables = self.constraints.player, self.form, self.tables
        own, other = tables[player], tables[1 - player]
        for t in range(self.iterations + 1, self.iterations + count + 1):
            gradient = form.matrices[1 - player] @ own.flow
            update(form.trees[1 - player], other, gradient, self.discount, t)
            push = self.step * self.constraints.excess(own.flow)
            np.clip(self._multipliers + push, 0, self.bound, out=self._multipliers)
            fade = ((t - 1) / t) ** self.discount.average
            self._sum[:] = fade * self._sum + self._multipliers
            self._weight[:] = fade * self._weight + 1
            tilt = self.constraints.tilt(own.flow, self._multipliers)
            gradient = form.matrices[player] @ other.flow - tilt
            update(form.trees[player], own, gradient, self.discount, t)
        self.iterations += count
        # Were any x feasible, 0 · x could not have a bound below 0.
        if self.bound == np.inf and self._priced_best(np.zeros(len(own.flow))) < -1e-9 * self.step:
            raise InputError(INFEASIBLE)

    @property
    def multipliers(self) -> Doubles:
        """[K] what tightening each constraint costs its player, a unit."""
        return self._sum / max(self._weight[0], 1)

    def _flow(self) -> Doubles:
        player = self.constraints.player
        return self.form.trees[player].flow(self.profile()[player])

    def _priced_best(self, gradient: Doubles) -> float:
        """An upper bound on gradient · x over the feasible x, by Lagrangian duality."""
        flow, multipliers = self._flow(), self.multipliers
        tilt = self.constraints.tilt(flow, multipliers)
        best = self.form.trees[self.constraints.player].best_response(gradient - tilt)[0]
        return float(best + tilt @ flow - multipliers @ self.constraints.excess(flow))

    def error(self) -> float:
        """The larger of the worst violation and the exploitability within the constraints."""
        player, profile = self.constraints.player, self.profile()
        gap = self._priced_best(self.form.gradient(player, profile))
        gap += self.form.best_response(1 - player, profile)[0]
        return float(self.constraints.excess(self._flow()).max(initial=max(gap / 2, 0.0)))

    def state(self) -> dict[str, Array]:
        own = {"multipliers": self._multipliers, "sum": self._sum, "weight": self._weight}
        return super().state() | own
