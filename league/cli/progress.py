"""Training's progress on standard error: a line for each measure, above a live clock."""

from typing import Self

from rich.console import Console
from rich.progress import Progress as Spinner
from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

from league.training.monitor import Progress


class LiveProgress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        self._spinner = Spinner(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._spinner.add_task("Starting. The first run compiles for a minute.")
        self._titles: list[str] = []

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._spinner.live.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._spinner.live.stop()

    def show(self, progress: Progress) -> None:
        minutes, seconds = divmod(round(progress.seconds), 60)
        cells = {
            "time": f"{minutes}:{seconds:02d}",
            "games": f"{progress.games:,}",
            "steps": f"{progress.learner_steps:,}",
            "simulations/s": f"{progress.simulations_per_second:,.0f}",
            "distance": f"{progress.distance:.3f}",
            **{name.replace("_", " "): f"{value:.4g}" for name, value in progress.strength.items()},
        }
        if not self._titles:
            self._titles = [title.rjust(9) for title in cells]
            self._console.print("  ".join(self._titles))
            self._spinner.update(self._task, description="Training. Ctrl-C saves and stops.")
        widths = map(len, self._titles)
        self._console.print("  ".join(map(str.rjust, cells.values(), widths)))
