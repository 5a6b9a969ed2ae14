"""A solver's convergence, as a plot or as an MLflow run."""

import io
from pathlib import Path
from typing import Any

from league.solvers.solution import Solution
from league_envs.errors import InputError
from league_envs.files import write_atomically

PLOT_FORMATS = (".png", ".svg", ".pdf")
FLOOR = 1e-16  # An exact 0 has no place on a log scale.


def check_plot(path: Path | None) -> None:
    if path and path.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"cannot plot to {path}; end its name in {', '.join(PLOT_FORMATS)}")


def plot_convergence(solution: Solution, path: Path) -> None:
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
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, image.getvalue())


def _measure(solution: Solution) -> str:
    """What the curve shows, which is not always the whole game's exploitability."""
    if "abstract_sequences" in solution.details:
        return "abstract_exploitability"
    return "constrained_error" if "constrained_error" in solution.details else "exploitability"


def publish(solution: Solution, plot: Path | None, mlflow: str | None) -> dict[str, Any]:
    if plot:
        plot_convergence(solution, plot)
    return {}
