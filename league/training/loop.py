"""The one training loop: run a crew until it is time to stop, measuring and saving on the way."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from league.training.calibration import calibrate
from league.training.checkpoint import Checkpoint
from league.training.config import OPERATING_KEYS, TrainConfig
from league.training.crew import Crew, Hire
from league.training.interrupts import StopRequest
from league.training.methods import method_for
from league.training.mlflow_store import local_uri
from league.training.monitor import Monitor, Progress
from league.training.run_folder import RunFolder, flatten
from league.training.tracking import LINK_FILE, Link, Tracker
from league_envs.errors import InputError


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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def run_status(folder: RunFolder, checkpoint: Checkpoint | None = None) -> RunStatus:
    game, link = folder.identity()["config"]["game"], Link.parse(folder.store.read(LINK_FILE))
    checkpoint = checkpoint or folder.newest_checkpoint()
    facts = checkpoint.facts if checkpoint else {}
    counts = [
        facts.get("counters", {}).get(k, 0) for k in ("games", "learner_steps", "simulations")
    ]
    uri = link.uri or local_uri(folder.path)
    return RunStatus(
        folder.location,
        game,
        counts[0],
        counts[1],
        counts[2],
        uri,
        link.run_id,
        facts.get("strength", {}),
    )


def train_run(
    config: TrainConfig,
    folder: RunFolder,
    hire: Hire,
    preset: Mapping[str, Any] | None = None,
    show: Callable[[Progress], None] | None = None,
) -> RunStatus:
    method = method_for(config)
    newest = partial(folder.newest_checkpoint, set_damaged_aside=True)
    with (
        StopRequest() as stop,
        folder.claim(config, preset),
        hire(config, method, newest) as crew,
        _tracked(config, folder) as tracker,
    ):
        stop.listen()
        monitor = Monitor(method, tracker, config.tracking.yardstick_seconds, show)
        last = _Session(config, folder, crew, monitor, tracker, stop).run()
    return run_status(folder, last)


def sync_run(config: TrainConfig, folder: RunFolder) -> RunStatus:
    """Send MLflow whatever it lacks, without training."""
    with folder.claim(config, None), _tracked(config, folder, is_training=False) as tracker:
        pass
    if not tracker.is_complete:
        raise InputError(f"MLflow at {tracker.uri} did not take the run; try again when it is up")
    return run_status(folder)


@contextmanager
def _tracked(config: TrainConfig, folder: RunFolder, is_training: bool = True) -> Iterator[Tracker]:
    params = flatten(config.model_dump(exclude=OPERATING_KEYS))
    operating = config.model_dump(include=OPERATING_KEYS, exclude={"tracking"})
    tags = flatten(operating if is_training else {}) | {"run": folder.location}
    artifacts = [folder.league_path, folder.config_path]
    with Tracker(folder.path, config.tracking, params, tags, artifacts) as tracker:
        yield tracker
    folder.store.back_up()


class _Session:
    def __init__(
        self,
        config: TrainConfig,
        folder: RunFolder,
        crew: Crew,
        monitor: Monitor,
        tracker: Tracker,
        stop: StopRequest,
    ) -> None:
        self._config, self._folder, self._crew = config, folder, crew
        self._monitor, self._tracker, self._stop = monitor, tracker, stop
        self._began: float | None = None

    def run(self) -> Checkpoint:
        config, crew, monitor = self._config, self._crew, self._monitor
        self._start()
        saving_due = config.checkpoint_seconds
        while not self._must_stop() and self._seconds() < 60 * config.minutes:
            crew.advance()
            if self._seconds() >= monitor.due:
                monitor.measure(crew, self._seconds())
            if self._seconds() >= saving_due:
                saving_due = self._seconds() + config.checkpoint_seconds
                self._save()
                self._tracker.refresh_artifacts()
        crew.halt()
        if not self._stop.is_made:  # Whoever sent a signal may not wait long.
            monitor.measure(crew, self._seconds())
        checkpoint = self._save()
        if not self._stop.is_made and (thresholds := calibrate(crew.ask("league"), config)):
            checkpoint = self._save(thresholds=list(thresholds.items()))
        return checkpoint

    def _start(self) -> None:
        """Starting actors and compiling kernels are not training: the clock waits for them."""
        crew = self._crew
        before = crew.ask("counters")
        if not self._stop.is_made:
            self._monitor.measure(crew, 0)
        while crew.counters in ({}, before) and not self._must_stop():
            crew.advance()
        self._began = time.monotonic()

    def _seconds(self) -> float:
        return time.monotonic() - self._began if self._began else 0

    def _must_stop(self) -> bool:
        limit, games = self._config.max_games, self._crew.counters.get("games", 0)
        return self._stop.is_made or (limit is not None and games >= limit)

    def _save(self, **facts: Any) -> Checkpoint:
        checkpoint = self._crew.ask("checkpoint")
        checkpoint.facts.update(facts, strength=self._monitor.strength)
        try:
            self._folder.save(checkpoint)
        except InputError as error:
            raise InputError(f"{error}. Any earlier checkpoint is still usable") from None
        return checkpoint._replace(arrays={})  # The arrays may live in Ray's store, which ends.
