"""What `solve` and `exploit` share: options on a strategy, and printing it."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from league.cli.output import print_table

if TYPE_CHECKING:
    from league.solvers.solution import Solution

Purify = Annotated[bool, Option("--purify", help="Keep only each state's likeliest action.")]
Threshold = Annotated[float | None, Option(help="Drop the actions less likely than this.")]
Out = Annotated[Path | None, Option(help="Save the strategy to this JSON file.")]
Memory = Annotated[float | None, Option(help="The memory limit in GB; by default half of all.")]
Rows = Annotated[int, Option(min=0, help="How many information states to print.")]


def check_rounding(purify: bool, threshold: float | None) -> None:
    from league.solvers.solution import require_probability
    from league_base.errors import InputError

    if purify and threshold is not None:
        raise InputError("give either --purify or --threshold, not both")
    require_probability(threshold or 0)


def rounded(solution: "Solution", purify: bool, threshold: float | None) -> "Solution":
    if threshold is not None:
        return solution.thresholded(threshold)
    return solution.purified() if purify else solution


def print_solution(solution: "Solution", rows: int) -> None:
    if rows:
        _print_strategy(solution, rows)
    details, raw = solution.details, solution.details.get("raw")
    from league_base.intervals import normal_margin

    error = (
        f" ± {normal_margin(details['value_error']):.2g}, sampled"
        if "value_error" in details
        else ""
    )
    print(f"Value to the first player: {round(solution.value, 12) + 0:.6g}{error}")
    if solution.exploitability is None:
        print("Exploitability: unknown, as the game is too large to measure within --memory")
    else:
        print(f"Exploitability: {solution.exploitability:.6g} (half of NashConv, in payoff units)")
    if "violation" in details:
        print(f"Worst violation of a constraint: {details['violation']:.2g}")
    if "constrained_error" in details:
        print(f"Error within the constraints: {details['constrained_error']:.2g}")
    if raw:
        print(f"Exploitability before rounding: {raw['exploitability']:.6g}")
        after, before = (round(facts["against_equilibrium"], 4) + 0 for facts in (details, raw))
        print(f"Against an equilibrium, both seats: {after:+.4f}; before rounding {before:+.4f}")


def _print_strategy(solution: "Solution", rows: int) -> None:
    def play(shares: dict[str, float]) -> str:
        return ", ".join(f"{move} {share:.1%}" for move, share in shares.items() if share >= 5e-4)

    table = solution.strategy
    lines = [(name, play(shares)) for name, shares in islice(table.items(), rows)]
    print_table(["information state", "play"], lines)
    if len(table) > rows:
        print(f"... and {len(table) - rows:,} more; see --rows and --out")
    print()
