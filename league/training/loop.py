"""The one training loop: run a runner until it is time to stop, measuring and saving on the way."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from league.nets.runtime.device import evaluating_on
from league.storage.checkpoint import Checkpoint
from league.storage.config import OPERATING_KEYS
from league.storage.league_file import tuning_of
from league.storage.run_folder import RunFolder, flatten
from league.tracking.mlflow_store import local_uri
from league.tracking.tracker import LINK_FILE, Link, Tracker
from league.training.config import TrainConfig
from league.training.interrupts import StopRequest
from league.training.monitor import Monitor, Progress
from league.training.recipe import Recipe
from league.training.runner import Runner, RunnerFactory
from league_base.errors import InputError
from league_base.notes import notes

_SERIES_GROWTH = 1.25
_LIMITS = {"max_games": "games", "max_steps": "learner_steps", "max_simulations": "simulations"}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunStatus:
    """A run at its last checkpoint. Counts are totals over all resumes."""

    run: str
    game: str
    games: int
    learner_steps: int
    simulations: int
    mlflow_uri: str
    mlflow_run_id: str | None  # None if the tracking server has never answered.
    strength: dict[str, float] = field(default_factory=dict)  # As last measured.
    parent: str | None = None  # The league that it began from.

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Origin(NamedTuple):
    """Where a run came from."""

    record: Mapping[str, Any] = {}  # For its run.json.
    checkpoint: Checkpoint | None = None  # To begin from, until the run has one of its own.


def run_status(folder: RunFolder, checkpoint: Checkpoint | None = None) -> RunStatus:
    identity, link = folder.identity(), Link.parse(folder.store.read(LINK_FILE))
    checkpoint = checkpoint or folder.newest_checkpoint()
    games, steps, simulations = (
        checkpoint.counters[name] if checkpoint else 0 for name in _LIMITS.values()
    )
    return RunStatus(
        folder.location,
        identity["config"]["game"],
        games,
        steps,
        simulations,
        link.uri or local_uri(folder.path),
        link.run_id,
        checkpoint.facts["strength"] if checkpoint else {},
        identity["parent"] and identity["parent"]["league"],
    )


def train_run(
    config: TrainConfig,
    recipe: Recipe,
    folder: RunFolder,
    start_runner: RunnerFactory,
    origin: Origin,
    show: Callable[[Progress], None] | None = None,
) -> RunStatus:
    with (
        StopRequest() as stop,
        evaluating_on("cpu" if config.device == "cpu" else "auto"),  # The trainer may have no GPU.
        folder.claim(config, origin.record),
        start_runner(config, recipe, lambda: folder.resumable() or origin.checkpoint) as runner,
        _tracked(config, folder) as tracker,
    ):
        stop.listen()
        monitor = Monitor(recipe, tracker, config.tracking.yardstick_seconds, show, folder.store)
        last = _Session(config, recipe, folder, runner, monitor, tracker, stop).run()
    return run_status(folder, last)


def sync_run(config: TrainConfig, folder: RunFolder) -> RunStatus:
    """Send MLflow whatever it lacks, without training."""
    with folder.claim(config, None), _tracked(config, folder, is_training=False) as tracker:
        pass
    if not tracker.is_complete:
        is_permanent = tracker.failure and tracker.failure.is_permanent
        remedy = tracker.failure if is_permanent else "try again when it is up"
        raise InputError(f"MLflow at {tracker.uri} did not take the run; {remedy}")
    return run_status(folder)


@contextmanager
def _tracked(config: TrainConfig, folder: RunFolder, is_training: bool = True) -> Iterator[Tracker]:
    """MLflow's parameters cannot change, so what a resume changes is told in tags."""
    identity, now = folder.identity(), flatten(config.model_dump())
    params = flatten(TrainConfig.parse(identity["config"]).model_dump(exclude=OPERATING_KEYS))
    operating = config.model_dump(include=OPERATING_KEYS, exclude={"tracking"})
    tags = flatten(operating if is_training else {}) | {"run": folder.location}
    tags |= {key: now[key] for key in folder.changes(config)} | config.tracking.tags
    tags |= {"parent": parent["league"]} if (parent := identity["parent"]) else {}
    artifacts = [folder.league_path, folder.config_path]
    with Tracker(folder.path, config.tracking, params, tags, artifacts) as tracker:
        yield tracker
    folder.store.back_up()


class _Session:
    def __init__(
        self,
        config: TrainConfig,
        recipe: Recipe,
        folder: RunFolder,
        runner: Runner,
        monitor: Monitor,
        tracker: Tracker,
        stop: StopRequest,
    ) -> None:
        self._config, self._folder, self._runner = config, folder, runner
        self._monitor, self._tracker, self._stop = monitor, tracker, stop
        self._recipe = recipe
        self._began: float | None = None
        self._copies = 0
        if not folder.has_progress:
            folder.series.clear()
        self._earlier_seconds = self._last_in_series = max(folder.series.seconds(), default=0.0)

    def run(self) -> Checkpoint:
        before = self._runner.current_counters()
        if self._folder.has_progress and (limit := self._reached_limit()):
            value = getattr(self._config, limit)
            _log.warning("The run has reached %s=%d. To go on, raise it or set null.", limit, value)
        elif not (self._folder.has_progress and self._stop.is_made):
            self._start(before)
            self._train()
        self._runner.halt()
        if self._runner.current_counters() != before:
            if not self._stop.is_made:  # Whoever sent a signal may not wait long.
                self._monitor.measure(self._runner, self._seconds())
            self._extend_series(is_end=True)
        return self._calibrated(self._save())

    def _train(self) -> None:
        config, runner, monitor = self._config, self._runner, self._monitor
        saving_due = config.checkpoint_seconds
        while not self._must_stop() and self._seconds() < 60 * config.minutes:
            runner.advance()
            self._keep_copy()
            if self._seconds() >= monitor.due:
                monitor.measure(runner, self._seconds())
            self._extend_series()
            if self._seconds() >= saving_due:
                saving_due = self._seconds() + config.checkpoint_seconds
                self._save()
                self._tracker.refresh_artifacts()

    def _calibrated(self, saved: Checkpoint) -> Checkpoint:
        if self._stop.is_made or saved.facts["trust"]:
            return saved
        if count := self._config.population.positions_to_calibrate:
            notes.info("Training is saved. Calibrating the selector on %d positions.", count)
        league, calibrated = self._runner.league(), None
        with self._stop.cutting_short():
            calibrated = self._recipe.calibrate(league)
        if calibrated:
            return self._save(**{key: v for key, v in tuning_of(calibrated).items() if v})
        if self._stop.is_made:
            _log.warning("Calibration was stopped. The league plays without it.")
        elif count:
            _log.warning(
                "The run is too short to calibrate the selector on %d positions, so the league "
                "plays without that. Train on, or lower population.calibration_positions.",
                count,
            )
        return saved

    def _start(self, before: dict[str, int]) -> None:
        """Starting actors and compiling kernels are not training: the clock waits for them."""
        runner = self._runner
        notes.info("Starting self-play. The clock waits for its first games.")
        if not self._stop.is_made:
            self._monitor.measure(runner, 0)
        if not self._folder.has_progress:
            self._extend_series(is_end=True)
        while runner.counters in ({}, before) and not self._must_stop():
            runner.advance()
        self._began = time.monotonic()

    def _keep_copy(self) -> None:
        """Copies of the league may be due more often than checkpoints."""
        period = self._config.retention.league_games
        if period and (due := self._runner.counters.get("games", 0) // period) > self._copies:
            self._copies = due
            self._folder.keep_copy(self._runner.league())

    def _extend_series(self, is_end: bool = False) -> None:
        """A league is due each time that the run has lasted a quarter as long again."""
        seconds, most = self._earlier_seconds + self._seconds(), self._config.retention.series
        is_due = seconds >= max(_SERIES_GROWTH * self._last_in_series, self._last_in_series + 1)
        if most and (is_end or is_due):
            self._last_in_series = seconds
            self._folder.series.add(seconds, self._runner.league(), most)

    def _seconds(self) -> float:
        return time.monotonic() - self._began if self._began else 0

    def _must_stop(self) -> bool:
        return self._stop.is_made or self._reached_limit() is not None

    def _reached_limit(self) -> str | None:
        for key, counter in _LIMITS.items():
            limit = getattr(self._config, key)
            if limit is not None and self._runner.counters.get(counter, 0) >= limit:
                return key
        return None

    def _save(self, **facts: Any) -> Checkpoint:
        checkpoint = self._runner.checkpoint()
        strength = self._monitor.strength or checkpoint.facts["strength"]
        checkpoint.facts.update(facts, strength=strength)
        try:
            self._folder.save(checkpoint)
        except InputError as error:
            raise InputError(f"{error}. Any earlier checkpoint is still usable") from None
        # The arrays may live in Ray's store, which ends.
        return checkpoint._replace(arrays={}, chunks={})
