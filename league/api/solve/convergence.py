"""A solver's convergence, as a plot or as an MLflow run."""

from pathlib import Path
from typing import Any

from league.evaluation.plot_file import save_plot
from league.solvers.solution import Solution
from league_base.outputs import Output, Writer

EXPERIMENT = "league-solvers"
FLOOR = 1e-16  # An exact 0 has no place on a log scale.


def plot_convergence(solution: Solution, output: Output) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    title = f"{solution.details['method']} on {Path(solution.game).name}"
    axes.set_title(title if solution.convergence else f"{title}: not measured", parse_math=False)
    axes.set(xlabel="iterations", ylabel=f"{_measure(solution).replace('_', ' ')} (payoff units)")
    if solution.convergence:
        iterations, errors = zip(*solution.convergence, strict=True)
        axes.loglog(iterations, [max(error, FLOOR) for error in errors], marker=".")
    axes.grid(alpha=0.3)
    save_plot(figure, output)


def _measure(solution: Solution) -> str:
    """What the curve shows, which is not always the whole game's exploitability."""
    if "abstract_sequences" in solution.details:
        return "abstract_exploitability"
    return "constrained_error" if "constrained_error" in solution.details else "exploitability"


def claim_log(writer: Writer, place: str | None) -> None:
    """MLflow adds to the store in a folder, which must not be a run's or some other file."""

    def is_store(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(6) == b"SQLite"

    if place and "://" not in place:
        writer.claim(Path(place, "mlflow.db"), is_own=is_store)


def log_convergence(solution: Solution, place: str) -> dict[str, Any]:
    """A new MLflow run, at a URI or in a folder. A failure only warns: the solution stands."""
    from league.tracking.failures import without_password
    from league.tracking.mlflow_store import local_uri
    from league.tracking.results import log_new_run

    uri = place if "://" in place else None
    folder, method = Path("." if uri else place).expanduser().absolute(), solution.details["method"]
    measures = [(_measure(solution), error, step) for step, error in solution.convergence]
    measures.append(("value", solution.value, solution.iterations))
    name, params = (
        f"{method} on {Path(solution.game).name}",
        {"game": solution.game, "method": method},
    )
    run_id = log_new_run(uri, folder, EXPERIMENT, name, params, measures)
    return {"mlflow_uri": without_password(uri or local_uri(folder)), "mlflow_run_id": run_id}
