"""Running any solver until it should stop, measuring and saving on the way."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, cast

from league.solvers.config import SolveConfig
from league.solvers.io.checkpoint import Checkpoint, Curve
from league.solvers.solver import Iterative, Solver

GROWTH = 1.15  # between the iteration counts that are measured: even steps on a log plot
SLICE_SECONDS = 0.1
CHECKPOINT_SECONDS = 60.0


class Progress(NamedTuple):
    iterations: int
    seconds: float
    exploitability: float | None  # as last measured


Watcher = Callable[[Progress], bool | None]  # True stops the run


def drive(
    solver: Iterative,
    measure: Callable[[], float] | None,
    config: SolveConfig,
    checkpoint: Checkpoint | None = None,
    watch: Watcher | None = None,
    spacing: int = 1,
) -> tuple[Curve, str]:
    """Gives the convergence curve and what stopped the run.

    Measures are at least `spacing` iterations apart. Only a full `Solver` takes a checkpoint.
    """
    stored = cast(Solver, solver)
    curve = checkpoint.resume(stored) if checkpoint else []
    last, seconds = config.limits()
    start = saved = now = time.monotonic()
    size, error, is_interrupted = 1, curve[-1][1] if curve else None, False
    while True:
        reasons = {
            "target": bool(config.target) and error is not None and error <= (config.target or 0),
            "iterations": solver.iterations >= (last or math.inf),
            "time": now - start >= (seconds or math.inf),
            "interrupt": is_interrupted,
        }
        if any(reasons.values()):
            break
        latest = curve[-1][0] if curve else 0
        due = max(math.ceil(GROWTH * latest), latest + spacing)
        room = min(due if measure else math.inf, last or math.inf) - solver.iterations
        count, before = int(min(size, max(room, 1))), time.monotonic()
        solver.run(count)
        size = max(
            1, min(4 * size, int(count * SLICE_SECONDS / (time.monotonic() - before + 1e-9)))
        )
        if measure and solver.iterations >= due:
            curve.append((solver.iterations, error := measure()))
        now = time.monotonic()
        is_interrupted = bool(watch and watch(Progress(solver.iterations, now - start, error)))
        if checkpoint and now - saved >= CHECKPOINT_SECONDS:
            checkpoint.save(stored, curve)
            saved = now
    if measure and (not curve or curve[-1][0] < solver.iterations):
        curve.append((solver.iterations, measure()))
    if checkpoint:
        checkpoint.save(stored, curve)
    return curve, next(reason for reason, holds in reasons.items() if holds)
