"""`league solve`"""

import signal
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from league.cli import solutions, spots
from league.cli.options import Force, Json, Seed
from league.cli.output import print_json
from league.cli.solutions import Memory, Out, Purify, Rows, Threshold
from league.training.interrupts import StopRequest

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
    league: spots.From = None,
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
    force: Force = False,
    json: Json = False,
) -> None:
    """Find an equilibrium of a two-player zero-sum game, or of a spot of hold'em."""
    from league.api.solve import convergence, equilibria
    from league.api.solve.spots import files_of_league, solve_spot
    from league.evaluation.plot_file import claim_plot
    from league.solvers.io.checkpoint import claim_checkpoint
    from league_base.outputs import Writer

    spot = spots.read_options(context.params)
    solutions.check_rounding(purify, threshold)
    writer = Writer("solve", [game, constraints, *files_of_league(league)], force)
    output, picture = writer.claim(out) if out else None, claim_plot(writer, plot)
    claim_checkpoint(writer, checkpoint)
    convergence.claim_log(writer, mlflow)
    limits = [limit for limit in (seconds, minutes and 60 * minutes) if limit is not None]
    with _Reporter() as reporter:
        run: dict[str, Any] = {"iterations": iterations, "seconds": min(limits, default=None)}
        run |= {"target": target, "memory": memory, "progress": reporter.report, "force": force}
        solution: Solution
        if spot:
            solution = solve_spot(game=game, out=out, **spot, **run)
        else:
            run |= {"constraints": constraints or (), "abstraction": abstraction, "leaves": leaves}
            solution = equilibria.solve(game, method, seed=seed, checkpoint=checkpoint, **run)
    solution = solutions.rounded(solution, purify, threshold)
    if output and not spot:
        solution.write(output)
    if picture:
        convergence.plot_convergence(solution, picture)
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
        from league.cli.progress import StatusLine

        super().__init__()
        self._status, self._shown = self.enter_context(StatusLine()), 0.0
        self._stop: StopRequest | None = None
        # Until then there is nothing to save, and Python's own handler would wait for HiGHS.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            before = signal.signal(signal.SIGINT, signal.SIG_DFL)
            self.callback(signal.signal, signal.SIGINT, before)

    def report(self, progress: "Progress") -> bool:
        self._stop = self._stop or self.enter_context(StopRequest())
        line, console = f"{progress.iterations:,} iterations", self._status.console
        if progress.exploitability is not None:
            line += f", exploitability {progress.exploitability:.3g}"
        self._status.update(line)
        if not console.is_terminal and progress.seconds - self._shown >= 5:
            self._shown = progress.seconds
            console.print(f"{progress.seconds:.0f} s: {line}")
        return self._stop.is_made
