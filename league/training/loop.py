"""The one training loop: run a crew until it is time to stop, measuring and saving on the way."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from league.training.config import OPERATING_KEYS, TrainConfig
from league.training.crew import Crew, Hire
from league.training.interrupts import StopRequest
from league.training.methods import method_for
from league.training.mlflow_store import local_uri
from league.training.monitor import Monitor, Progress
from league.training.run_folder import RunFolder, flatten
from league.training.tracking import Link, Tracker
from league_envs.errors import InputError
from league_envs.registry import make_game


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


def run_status(folder: RunFolder) -> RunStatus:
    game = folder.identity()["config"]["game"]
    checkpoint, link = folder.newest_checkpoint(), Link.read(folder.path)
    facts = checkpoint.facts if checkpoint else {}
    counts = [
        facts.get("counters", {}).get(k, 0) for k in ("games", "learner_steps", "simulations")
    ]
    uri = link.uri or local_uri(folder.path)
    return RunStatus(
        str(folder.path),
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
    params = flatten(config.model_dump(exclude=OPERATING_KEYS))
    tags = flatten(config.model_dump(include=OPERATING_KEYS, exclude={"tracking"}))
    artifacts = [folder.league_path, folder.path / "config.yaml"]
    newest = partial(folder.newest_checkpoint, set_damaged_aside=True)
    with (
        StopRequest() as stop,
        folder.claim(config, preset),
        Tracker(folder.path, config.tracking, params, tags, artifacts) as tracker,
        hire(config, method, newest) as crew,
    ):
        stop.listen()
        monitor = Monitor(method, tracker, config.tracking.yardstick_seconds, show)
        _Session(config, folder, crew, monitor, stop).run()
    return run_status(folder)


class _Session:
    def __init__(
        self,
        config: TrainConfig,
        folder: RunFolder,
        crew: Crew,
        monitor: Monitor,
        stop: StopRequest,
    ) -> None:
        self._config, self._folder, self._crew = config, folder, crew
        self._monitor, self._stop = monitor, stop
        self._began: float | None = None

    def run(self) -> None:
        config, crew, monitor = self._config, self._crew, self._monitor
        self._start()
        saving_due = config.checkpoint_seconds
        while not self._must_stop() and self._seconds() < 60 * config.minutes:
            self._keep(crew.advance())
            if self._seconds() >= monitor.due:
                monitor.measure(crew, self._seconds())
            if self._seconds() >= saving_due:
                saving_due = self._seconds() + config.checkpoint_seconds
                self._save()
        self._keep(crew.halt())
        if not self._stop.is_made:  # Whoever sent a signal may not wait long.
            monitor.measure(crew, self._seconds())
        self._save()

    def _start(self) -> None:
        """Starting actors and compiling kernels are not training: the clock waits for them."""
        crew = self._crew
        before = crew.ask("counters")
        if not self._stop.is_made:
            self._monitor.measure(crew, 0)
        while crew.counters in ({}, before) and not self._must_stop():
            self._keep(crew.advance())
        self._began = time.monotonic()

    def _seconds(self) -> float:
        return time.monotonic() - self._began if self._began else 0

    def _must_stop(self) -> bool:
        limit, games = self._config.max_games, self._crew.counters.get("games", 0)
        return self._stop.is_made or (limit is not None and games >= limit)

    def _keep(self, records: str) -> None:
        if records:
            self._folder.add_records(make_game(self._config.game).record_suffix, records)

    def _save(self) -> None:
        checkpoint = self._crew.ask("checkpoint")
        checkpoint.facts["strength"] = self._monitor.strength
        try:
            self._folder.save(checkpoint)
        except InputError as error:
            raise InputError(f"{error}. Any earlier checkpoint is still usable") from None
