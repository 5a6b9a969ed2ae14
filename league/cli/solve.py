"""`league solve`"""

import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from league.cli import solutions, spots
from league.cli.options import Json, Seed
from league.cli.output import print_json
from league.cli.solutions import Memory, Out, Purify, Rows, Threshold

if TYPE_CHECKING:
    from league.solvers.driver import Progress
    from league.solvers.solution import Solution

GAME = "A game, transit, openspiel:NAME, a Gambit .efg or .nfg file, or a payoff matrix in CSV."
TARGET = "Stop at this exploitability. A spot also takes a share of the pot (default 0.5%)."
METHODS = (
    "cfr, cfr+, dcfr, pcfr+, pdcfr+, mccfr-outcome, mccfr-external, mccfr-chance, egt, rcfr or lp."
)


def solve(
    context: Context,
    game: Annotated[str, Argument(metavar="GAME", help=GAME)],
    method: Annotated[str, Option(help=METHODS)] = "dcfr",
    iterations: Annotated[int | None, Option(min=1, help="Stop after this many in all.")] = None,
    seconds: Annotated[float | None, Option(help="Stop after this long.")] = None,
    minutes: Annotated[float | None, Option(help="The same, in minutes.")] = None,
    target: Annotated[str | None, Option(metavar="FLOAT", help=TARGET)] = None,
    out: Out = None,
    checkpoint: Annotated[Path | None, Option(help="Save the run here, and resume it.")] = None,
    constraints: Annotated[Path | None, Option(help="Linear constraints, in YAML or JSON.")] = None,
    abstraction: Annotated[str | None, Option(help="Leduc's card buckets, as in JQ.K.")] = None,
    leaves: Annotated[int | None, Option(help="The size of rcfr's regression tree.")] = None,
    purify: Purify = False,
    threshold: Threshold = None,
    plot: Annotated[Path | None, Option(help="Plot convergence to a .png, .svg or .pdf.")] = None,
    mlflow: Annotated[str | None, Option(help="Log to this MLflow folder or URI.")] = None,
    memory: Memory = None,
    rows: Rows = 30,
    seed: Seed = 0,
    board: spots.Board = None,
    oop: spots.Oop = None,
    ip: spots.Ip = None,
    ranges: spots.Ranges = None,
    pot: spots.Pot = None,
    stack: spots.Stack = None,
    bets: spots.Bets = None,
    raises: spots.Raises = None,
    max_raises: spots.MaxRaises = None,
    moves: spots.Moves = None,
    json: Json = False,
) -> None:
    """Find an equilibrium of a two-player zero-sum game, or of a spot of hold'em."""
    from league.api import convergence, solving
    from league.api.spots import solve_spot

    spot = spots.read_options(context.params)
    solutions.check_rounding(purify, threshold)
    solutions.check_outputs([out, checkpoint, plot], [game, constraints])
    convergence.check_plot(plot)
    limits = [limit for limit in (seconds, minutes and 60 * minutes) if limit is not None]
    with _Reporter() as reporter:
        run: dict[str, Any] = {"iterations": iterations, "seconds": min(limits, default=None)}
        run |= {"target": target, "memory": memory, "progress": reporter.report}
        solution: Solution
        if spot:
            solution = solve_spot(game=game, out=out, **spot, **run)
        else:
            run |= {"constraints": constraints or (), "abstraction": abstraction, "leaves": leaves}
            solution = solving.solve(game, method, seed=seed, checkpoint=checkpoint, **run)
    solution = solutions.rounded(solution, purify, threshold)
    if out and not spot:
        solution.save(out)
    if plot:
        convergence.plot_convergence(solution, plot)
    result = solution.summary() | (convergence.log_convergence(solution, mlflow) if mlflow else {})
    if json:
        print_json(result)
        return
    if spot:
        spots.print_spot(result)
    else:
        solutions.print_solution(solution, rows)
    _print_run(result)


def _print_run(result: dict[str, Any]) -> None:
    effort = "{method}: {iterations:,} iterations in {seconds:.1f} s; stopped by {stopped_by}"
    print(effort.format(**result))
    if result.get("mlflow_run_id"):
        print("MLflow run {mlflow_run_id} at {mlflow_uri}".format(**result))


class _Reporter(ExitStack):
    """Shows progress on standard error. Once it has begun, a signal ends the run in good order."""

    def __init__(self) -> None:
        super().__init__()
        self._is_terminal, self._shown = sys.stderr.isatty(), 0.0
        self._has_begun = self._is_interrupted = False
        # Until then there is nothing to save, and Python's own handler would wait for HiGHS.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            self._handle(signal.SIGINT, signal.SIG_DFL)

    def _handle(self, number: int, handler: Any) -> None:
        self.callback(signal.signal, number, signal.signal(number, handler))

    def report(self, progress: "Progress") -> bool:
        if not self._has_begun:
            self._has_begun = True
            for number in (signal.SIGINT, signal.SIGTERM):
                self._handle(number, self._interrupt)
            if self._is_terminal:
                self.callback(print, "\r\033[K", end="", file=sys.stderr, flush=True)
        if progress.seconds - self._shown >= (0.2 if self._is_terminal else 5):
            self._shown, line = progress.seconds, f"{progress.iterations:,} iterations"
            if progress.exploitability is not None:
                line += f", exploitability {progress.exploitability:.3g}"
            ending = "\033[K\r" if self._is_terminal else "\n"
            print(f"{progress.seconds:.0f} s: {line}", end=ending, file=sys.stderr, flush=True)
        return self._is_interrupted

    def _interrupt(self, *_: object) -> None:
        if self._is_interrupted:
            raise KeyboardInterrupt
        self._is_interrupted = True
