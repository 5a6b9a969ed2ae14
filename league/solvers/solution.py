"""A strategy for both players, and what is known about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from league.solvers.cfr.solver import CFR
from league.solvers.io.checkpoint import Curve
from league.solvers.io.strategy_file import StrategyFile, Table, to_table
from league.solvers.linear_program import solve_lp
from league.solvers.purification import result_against, threshold, threshold_profile
from league.solvers.sequence_form.form import Profile, SequenceForm
from league_base.errors import InputError
from league_base.outputs import Location, Output, Writer

LP_ENTRIES = 30_000  # Past this many payoff entries, DCFR is the quicker way to an equilibrium.
REFERENCE_ITERATIONS = 2_000

AnySolution = TypeVar("AnySolution", bound="Solution")


@dataclass(frozen=True, eq=False)
class Solution:
    """Values are the first player's. Exploitability is half of NashConv, in payoff units."""

    game: str
    value: float
    exploitability: float | None  # None if the game is too large to measure
    guarantees: (
        tuple[float, float] | None
    )  # the value if the first player is exploited, or the second
    iterations: int = 0
    details: Mapping[str, Any] = field(default_factory=dict)
    convergence: Curve = field(default_factory=list, repr=False)
    _digest: str = field(default="", repr=False)
    _table: Callable[[], Table] = field(default=dict, repr=False)
    _exact: tuple[SequenceForm, Profile] | None = field(default=None, repr=False)
    _command: str = field(default="solve", repr=False)
    _inputs: tuple[object, ...] = field(default=(), repr=False)

    @cached_property
    def strategy(self) -> Table:
        """`{information state: {action: probability}}`, for both players."""
        return self._table()

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        keys = ("game", "value", "exploitability", "guarantees", "iterations")
        return {key: getattr(self, key) for key in keys} | dict(self.details)

    def save(self, path: Location, *, force: bool = False) -> None:
        """Without `force`, only an unedited strategy from the same command is replaced."""
        self.write(Writer(self._command, self._inputs, force).claim(path))

    def write(self, output: Output) -> None:
        output.spare(self._inputs)  # A strategy file may have named its game's.
        self._file().write(output)

    def made_by(self: AnySolution, command: str, *inputs: object) -> AnySolution:
        """The same solution, which `save` will not write over any of those inputs."""
        return replace(self, _command=command, _inputs=inputs)

    def _file(self) -> StrategyFile:
        return StrategyFile(self.strategy, self.game, self._digest)

    def against(self, other: "Solution", seat: int | None = None) -> float:
        """What this strategy wins from the other one in a seat, or by default over both seats."""
        if not (self._exact and other._exact) or self._identity != other._identity:
            raise InputError("both strategies must be for one game, small enough to measure")
        (form, own), (_, theirs) = self._exact, other._exact
        if seat is None:
            return result_against(form, own, theirs)
        if seat not in (0, 1):
            raise InputError(f"there is no seat {seat}; choose 0 or 1")
        return -form.value([theirs[0], own[1]]) if seat else form.value([own[0], theirs[1]])

    @property
    def _identity(self) -> str:
        return self._digest or self.game

    def purified(self) -> "Solution":
        """Only the likeliest action at each information state."""
        return self._rounded(np.inf)

    def thresholded(self, floor: float) -> "Solution":
        """Without the actions that are less likely than `floor`."""
        require_probability(floor)
        return self._rounded(floor)

    def _rounded(self, floor: float) -> "Solution":
        if self._exact is None:
            return replace(self, _table=lambda: _threshold_table(self.strategy, floor))
        form, raw = self._exact
        profile, equilibrium = threshold_profile(form, raw, floor), _equilibrium(form)
        before = {"value": self.value, "exploitability": self.exploitability}
        details = {
            **self.details,
            "against_equilibrium": result_against(form, profile, equilibrium),
            "raw": before | {"against_equilibrium": result_against(form, raw, equilibrium)},
        }
        details.pop("violation", None)  # It was the raw strategy's.
        rounded = measured(form, profile, self.iterations, details, self.convergence)
        return rounded.made_by(self._command, *self._inputs)


def measured(
    form: SequenceForm,
    profile: Profile,
    iterations: int = 0,
    details: Mapping[str, Any] | None = None,
    convergence: Curve | None = None,
) -> Solution:
    low, high = form.guarantees(profile)
    return Solution(
        form.spec,
        form.value(profile),
        max((high - low) / 2, 0.0),
        (low, high),
        iterations,
        details or {},
        convergence or [],
        form.digest,
        lambda: to_table(form.names, profile),
        (form, profile),
    )


def require_probability(floor: float) -> None:
    if not 0 <= floor <= 1:
        raise InputError(f"the threshold {floor} is not a probability; try 0.15")


def _threshold_table(table: Table, floor: float) -> Table:
    return {
        name: dict(zip(row, threshold(np.array(list(row.values())), floor).tolist(), strict=True))
        for name, row in table.items()
    }


def _equilibrium(form: SequenceForm) -> Profile:
    if form.payoff.nnz <= LP_ENTRIES:
        return solve_lp(form)
    solver = CFR(form)
    solver.run(REFERENCE_ITERATIONS)
    return solver.profile()
