"""Training a study's arms, each run for the same amount of work."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from league.api.study.arms import LIMITS
from league.api.study.folder import StudyFolder
from league.api.train.trials import Trial, run_trial
from league.recipes.registry import recipe_for
from league.storage.config import OPERATING_KEYS
from league.storage.run_folder import RunFolder, flatten
from league.training.config import TrainConfig
from league.training.interrupts import StopRequest
from league.training.monitor import Progress
from league.training.runner import LocalRunner
from league_base.errors import InputError
from league_base.files import write_atomically
from league_base.notes import notes

NO_CLOCK = 10**6  # Minutes. A run ends by its count of work alone.
_FINISHED = "finished.json"
_MOST_PACING_SECONDS = 10


def simulations_in(minutes: float, config: TrainConfig) -> int:
    """What one core does in that time, self-play and learning together, to two figures."""
    seconds = min(60 * minutes / 4, _MOST_PACING_SECONDS)
    with LocalRunner(config, recipe_for(config), lambda: None) as runner:
        runner.advance()  # It compiles.
        began = time.process_time()
        while not runner.counters["learner_steps"] and time.process_time() < began + 2 * seconds:
            runner.advance()
        began, before = time.process_time(), runner.counters["simulations"]
        while time.process_time() < began + seconds or runner.counters["simulations"] == before:
            runner.advance()
        pace = (runner.counters["simulations"] - before) / (time.process_time() - began)
    return max(1, round(float(f"{60 * minutes * pace:.2g}")))


def has_trained(folder: StudyFolder, arm: str = "*") -> bool:
    return any(RunFolder(run).has_progress for run in folder.path.glob(f"{arm},seed=*"))


def settle(folder: StudyFolder, configs: Mapping[str, TrainConfig]) -> None:
    """Record each arm's settings. They must hold for all its runs, and the limits for all arms."""
    unsettled = OPERATING_KEYS - {"play", *LIMITS} | {"seed"}
    arms = {a: flatten(c.model_dump(mode="json", exclude=unsettled)) for a, c in configs.items()}
    for arm, old in folder.record["arms"].items():
        new = arms.get(arm) or {k: next(iter(arms.values()))[k] for k in ("game", *LIMITS)}
        changed = [key for key in old if old[key] != new.get(key, old[key])]
        if changed and has_trained(folder, arm):
            raise InputError(
                f"{folder.path} holds another study, in whose arm {arm} {changed[0]} is "
                f"{old[changed[0]]}, not {new[changed[0]]}; repeat its settings, or give a new "
                "folder"
            )
    folder.save(arms=folder.record["arms"] | arms)


def train_all(trials: Sequence[Trial], address: str | None, tell: Callable[[str], None]) -> None:
    due = [trial for trial in trials if _record(trial) is None]

    def show(done: int) -> None:
        tell(f"{len(trials) - len(due) + done} of {len(trials)} runs are trained.")

    show(0)
    outcomes: list[Any] = []
    if address is None:
        for trial in due:
            outcomes.append(_train(trial))
            if "error" in outcomes[-1]:
                break
            show(len(outcomes))
    elif due:
        from league.cluster.trials import run_trials

        outcomes = run_trials(address, _train, due, 0, show)
    for trial, outcome in zip(due, outcomes, strict=False):
        if _record(trial) is None:
            reason = (outcome or {}).get("error", "it was stopped, or its process kept dying")
            raise InputError(f"{trial.out} did not finish: {reason}. The same command resumes")


def cpu_seconds(trial: Trial) -> float | None:
    return (_record(trial) or {}).get("cpu_seconds")


def _record(trial: Trial) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        return dict(json.loads(Path(trial.out, _FINISHED).read_bytes()))
    return None


def _train(trial: Trial) -> dict[str, Any]:
    """CPU time counts from the first game. A resumed run's is scaled up from its last part."""
    starts: list[tuple[float, int]] = []

    def note(progress: Progress) -> None:
        starts.append((time.process_time(), progress.games))

    with StopRequest() as stop, _only_warnings():
        status = run_trial(trial, note)
    if stop.is_made:
        raise KeyboardInterrupt
    if "error" not in status:
        seconds = None
        if starts and (games := status["games"] - starts[0][1]):
            seconds = (time.process_time() - starts[0][0]) * status["games"] / games
        record = {"version": 1, "cpu_seconds": seconds}
        write_atomically(Path(trial.out, _FINISHED), json.dumps(record).encode())
    return status


@contextmanager
def _only_warnings() -> Iterator[None]:
    level = notes.level
    notes.setLevel(logging.WARNING)
    try:
        yield
    finally:
        notes.setLevel(level)
