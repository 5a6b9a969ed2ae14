"""Progress on standard error: a live line on a terminal, under any lines that are to stay."""

from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.progress import Progress as Spinner, SpinnerColumn, TextColumn, TimeElapsedColumn

if TYPE_CHECKING:
    from league.training.monitor import Progress


class StatusLine:
    """It appears at the first `update`, and leaves nothing behind."""

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        self._spinner = Spinner(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=self.console,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._task = self._spinner.add_task("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._spinner.live.stop()

    def update(self, text: str) -> None:
        if self.console.is_terminal:
            self._spinner.update(self._task, description=text)
            self._spinner.live.start(refresh=True)

    def announce(self, text: str) -> None:
        """As `update`, but a pipe gets it too, as a line."""
        self.update(text)
        if not self.console.is_terminal:
            self.console.print(text)


class TrainingTable:
    """A row for each measure of a run."""

    def __init__(self, status: StatusLine) -> None:
        self._status, self._console = status, status.console
        self._titles: list[str] = []
        status.update("Starting. The first run compiles for a minute.")

    def show(self, progress: "Progress") -> None:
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
            self._status.update("Training. Ctrl-C saves and stops.")
        widths = map(len, self._titles)
        self._console.print("  ".join(map(str.rjust, cells.values(), widths)))
