"""From a game and a method's name to a solution."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from league.solvers.cfr.history_simulators import simulator_for
from league.solvers.cfr.mccfr import MCCFR
from league.solvers.cfr.regression import (
    Features,
    RegressionCFR,
    Regressor,
    feature_rows,
    regression_tree,
)
from league.solvers.cfr.solver import CFR
from league.solvers.config import CFR_METHODS, SAMPLING_METHODS, SolveConfig
from league.solvers.constrained.constraint_file import build_constraints
from league.solvers.constrained.constraints import Constraints, LinearConstraints
from league.solvers.constrained.solver import ConstrainedCFR
from league.solvers.driver import Watcher, drive
from league.solvers.egt import EGT
from league.solvers.io.checkpoint import Checkpoint, Curve
from league.solvers.linear_program import solve_lp
from league.solvers.sequence_form.abstraction import Abstraction
from league.solvers.sequence_form.build import build_form
from league.solvers.sequence_form.form import Profile, SequenceForm
from league.solvers.sequence_form.size import GameTooLargeError, memory_limit
from league.solvers.solution import Solution, measured
from league.solvers.solver import Solver
from league_base.errors import InputError
from league_base.outputs import Output
from league_envs.tabular.simulators import Simulator
from league_envs.tabular.solvable import Solvable

MEASURING_GIGABYTES = 0.5  # By default MCCFR builds no more than this just to measure its answer.
PLAYOUTS = 2_000


class SolverHooks(NamedTuple):
    """What a method may use of a particular game, if the caller knows it."""

    simulator: Callable[[], Simulator] | None = None
    features: Callable[[str, str], Any] | None = None  # for regression CFR
    abstract: Callable[[SequenceForm, str], Abstraction] | None = None


@dataclass(frozen=True)
class Job:
    game: Solvable
    config: SolveConfig
    rules: Sequence[Mapping[str, Any]] = ()
    regressor: Regressor | None = None
    features: Features | None = None
    checkpoint: Output | None = None
    watch: Watcher | None = None
    hooks: SolverHooks = field(default_factory=SolverHooks)
    _start: float = field(default_factory=time.monotonic)

    def run(self) -> Solution:
        method = self.config.method
        if self.rules and (method not in (*CFR_METHODS, "lp") or self.config.abstraction):
            raise InputError(
                f"constraints need one of {', '.join(CFR_METHODS)} or lp, unabstracted"
            )
        if method != "rcfr" and (self.regressor is not None or self.features):
            raise InputError("a regressor and features are for the method rcfr")
        if method == "lp" and self.checkpoint:
            raise InputError("the linear program cannot be resumed; leave the checkpoint out")
        return self._sample() if method in SAMPLING_METHODS else self._solve_form()

    def _solve_form(self) -> Solution:
        config, full = self.config, build_form(self.game, self.config.memory)
        abstraction = self._abstraction(full)
        form = abstraction.form if abstraction else full
        constraints = build_constraints(form, self.rules) if self.rules else None
        if config.method == "lp":
            profile, iterations, curve, details = self._solve_lp(form, constraints)
        else:
            solver = self._solver(form, constraints)
            curve, details = self._drive(solver, form)
            profile, iterations = solver.profile(), solver.iterations
        if constraints:
            flow = form.trees[constraints.player].flow(profile[constraints.player])
            details["violation"] = float(constraints.excess(flow).max(initial=0))
        if abstraction:
            details["abstract_sequences"] = [tree.size - 1 for tree in form.trees]
            profile = abstraction.lift(profile)
        return measured(full, profile, iterations, details, curve)

    def _abstraction(self, full: SequenceForm) -> Abstraction | None:
        if self.config.abstraction is None:
            return None
        if self.hooks.abstract is None:
            raise InputError(f"card abstraction is for leduc, not {full.spec}; leave it out")
        return self.hooks.abstract(full, self.config.abstraction)

    def _solve_lp(
        self, form: SequenceForm, constraints: Constraints | None
    ) -> tuple[Profile, int, Curve, dict[str, Any]]:
        if not isinstance(constraints, LinearConstraints | None):
            raise InputError("the linear program takes linear constraints only; use dcfr")
        profile = solve_lp(form, constraints, self.config.seconds)
        curve = [] if constraints else [(1, form.exploitability(profile))]
        return profile, 1, curve, self._details("optimum")

    def _solver(self, form: SequenceForm, constraints: Constraints | None) -> Solver:
        method = self.config.method
        if method == "egt":
            return EGT(form)
        if method != "rcfr":
            return ConstrainedCFR(form, constraints, method) if constraints else CFR(form, method)
        features = [feature_rows(form, p, self.features or self.hooks.features) for p in range(2)]
        tree = regression_tree(self.config.leaves) if self.regressor is None else self.regressor
        return RegressionCFR(form, features, tree)

    def _sample(self) -> Solution:
        config, compiled = self.config, self.hooks.simulator
        simulator = compiled() if compiled else simulator_for(self.game)
        try:
            form = build_form(
                self.game, config.memory or min(MEASURING_GIGABYTES, memory_limit() / 1e9)
            )
        except GameTooLargeError:
            form = None
        if config.target and not form:
            raise InputError(
                f"{simulator.spec} is too large to measure, so no target can stop the run; "
                "give --iterations or --seconds, or raise --memory"
            )
        solver = MCCFR(simulator, config.method, config.seed, form, config.memory)
        curve, details = self._drive(solver, form)
        details["visited_states"] = solver.visited
        if form:
            return measured(form, solver.profile(), solver.iterations, details, curve)
        value, details["value_error"] = solver.sampled_value(PLAYOUTS)
        return Solution(
            simulator.spec,
            value,
            None,
            None,
            solver.iterations,
            details,
            [],
            simulator.digest,
            solver.table,
        )

    def _drive(self, solver: Solver, form: SequenceForm | None) -> tuple[Curve, dict[str, Any]]:
        measure = (lambda: form.exploitability(solver.profile())) if form else None
        if isinstance(solver, ConstrainedCFR):
            measure = solver.error
        checkpoint = Checkpoint(self.checkpoint, self._identity()) if self.checkpoint else None
        curve, reason = drive(solver, measure, self.config, checkpoint, self.watch)
        details = self._details(reason)
        if isinstance(solver, ConstrainedCFR):
            details["constrained_error"] = curve[-1][1]
        if isinstance(solver, CFR | EGT):
            details["gradients"] = solver.gradients
        return curve, details

    def _details(self, reason: str) -> dict[str, Any]:
        seconds = round(time.monotonic() - self._start, 3)
        return {"method": self.config.method, "stopped_by": reason, "seconds": seconds}

    def _identity(self) -> dict[str, Any]:
        rules = [
            {key: rule[key] for key in sorted(rule) if key != "function"} for rule in self.rules
        ]
        return {
            "game": getattr(self.game, "digest", "") or self.game.spec,
            **self.config.model_dump(include={"method", "seed", "abstraction", "leaves"}),
            "constraints": hashlib.sha256(repr(rules).encode()).hexdigest()[:16] if rules else None,
        }
