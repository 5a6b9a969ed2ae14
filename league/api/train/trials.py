"""What sweeps and studies share: runs on one core each, under one folder and one experiment."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from league.api.loading import LeagueSource
from league.api.train.setup import read_config
from league.api.train.training import Location, train
from league.recipes.presets import merge, resolve_config
from league.recipes.used_keys import refuse_unused
from league.storage.locations import is_url
from league.storage.run_folder import flatten
from league.tracking.mlflow_store import local_uri
from league.tracking.results import Measure, log_new_run
from league.training.config import TrainConfig
from league.training.monitor import Progress
from league_base.errors import InputError
from league_base.outputs import run_holding

MAX_TRIALS = 1000
_LONGEST_NAME = 100


class Trial(NamedTuple):
    source: str | Mapping[str, Any]
    out: str
    overrides: dict[str, Any]
    parent: LeagueSource | None
    working_folder: str
    checked: TrainConfig  # It brings the user's code to the trial's node.


class Experiment(NamedTuple):
    """Log to it before any trial starts, or else they would race to make it."""

    name: str
    uri: str | None
    folder: Path

    @staticmethod
    def of(folder: Path, config: TrainConfig | None) -> "Experiment":
        usual = TrainConfig.model_fields["tracking"].default
        tracking = config.tracking if config else usual
        name = folder.name if tracking.experiment == usual.experiment else tracking.experiment
        return Experiment(name, tracking.uri or os.environ.get("MLFLOW_TRACKING_URI"), folder)

    def adopt(self, trial: Trial) -> Trial:
        tracking = {"experiment": self.name, "uri": self.uri or local_uri(self.folder)}
        return trial._replace(overrides=merge(trial.overrides, {"tracking": tracking}))

    def log(
        self,
        run: str,
        params: Mapping[str, Any],
        measures: Iterable[Measure] = (),
        files: Sequence[Path] = (),
    ) -> bool:
        """Whether MLflow took it."""
        return bool(log_new_run(self.uri, self.folder, self.name, run, params, measures, files))


def folder_of_trials(out: Location, mark: str) -> Path:
    """A new or empty one, or one that the file `mark` shows to be of the same kind."""
    if is_url(out):
        raise InputError("the trials need a folder that every node can write, not an address")
    folder = Path(out).expanduser().resolve()
    if run := run_holding(folder):
        raise InputError(f"{folder} is part of the run {run}; give a new or empty folder")
    has_files = folder.exists() and (folder.is_file() or set(os.listdir(folder)) - {".lock"})
    if has_files and not (folder / mark).exists():
        raise InputError(f"{folder} holds other files; give a new or empty folder")
    return folder


def plan_trial(
    source: str | Mapping[str, Any],
    folder: Path,
    given: Mapping[str, Any],
    group: str,
    seed: int,
    parent: LeagueSource | None = None,
) -> Trial:
    """Its config is checked now, so that a fault in the last trial costs no wait."""
    if "seed" in given or given.get("cluster", {}).get("workers"):
        raise InputError("this command sets seed and cluster.workers itself; leave them out")
    name, tags = f"{group},seed={seed}", {"sweep": folder.name, "group": group}
    given = merge(given, {"seed": seed, "cluster.workers": 0})
    given = merge(given, {"tracking.name": name, "tracking.tags": tags})
    if (plain := re.sub(r"[^\w=,.+-]", "_", name)[:_LONGEST_NAME]) != name:
        plain += f"-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    refuse_unused(checked := resolve_config(read_config(source), given), flatten(given))
    return Trial(source, str(folder / plain), given, parent, os.getcwd(), checked)


def run_trial(trial: Trial, progress: Callable[[Progress], None] | None = None) -> dict[str, Any]:
    """Bad input would only fail again, so it is an outcome and not a failure."""
    with suppress(OSError):
        os.chdir(trial.working_folder)
    source, out, overrides, parent = trial[:4]
    try:
        return train(source, out, overrides=overrides, parent=parent, progress=progress).to_dict()
    except InputError as error:
        return {"error": str(error)}
