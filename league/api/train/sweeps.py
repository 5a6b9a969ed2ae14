"""`sweep`: one run for each combination of settings and each seed, and a summary over seeds."""

import hashlib
import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from league.api.loading import LeagueSource, open_league
from league.api.outputs import writer_for
from league.api.train.setup import read_config
from league.api.train.training import Location, train
from league.recipes.presets import merge, resolve_config
from league.recipes.used_keys import refuse_unused
from league.storage.locations import is_url
from league.storage.run_folder import flatten
from league.tracking.mlflow_store import local_uri
from league.tracking.results import log_new_run
from league.training.config import TrainConfig
from league_base.intervals import student_margin
from league_base.outputs import Output, Writer, run_holding
from league_envs import InputError

MAX_TRIALS = 1000
_SUMMARY = "sweep.json"
_LONGEST_NAME = 100


class _Trial(NamedTuple):
    source: str | Mapping[str, Any]
    out: str
    overrides: dict[str, Any]
    parent: LeagueSource | None
    working_folder: str
    checked: TrainConfig  # It brings the user's code to the trial's node.


def sweep(
    config: Location | Mapping[str, Any],
    out: Location,
    grid: Mapping[str, Sequence[Any]] | None = None,
    *,
    seeds: int = 3,
    minutes: float | None = None,
    overrides: Mapping[str, Any] | None = None,
    parent: LeagueSource | None = None,
    gpus: float = 0,
    address: str | None = None,
    on_trial: Callable[[int, int], None] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Train every combination of the `grid`'s values, with each of the first `seeds` seeds.

    Each trial is a run in a folder under `out`, on one core and `gpus` of a GPU. The same call
    again resumes them. Returns what `league sweep` prints.
    """
    from league.cluster.trials import run_trials

    if is_url(out):
        raise InputError("a sweep needs a folder that every node can write, not an address")
    folder, points = Path(out).expanduser().resolve(), _points(grid or {}, seeds)
    if not 0 <= gpus <= 1:
        raise InputError(f"a trial has from 0 to 1 GPU, not {gpus:g}")
    if parent is not None:
        open_league(parent)
    source = config if isinstance(config, Mapping) else os.fspath(config)
    common = merge(overrides or {}, {} if minutes is None else {"minutes": minutes})
    trials = [
        _trial(source, folder, common, p, seed, parent) for p in points for seed in range(seeds)
    ]
    summary = _claim_summary(writer_for("sweep", config, parent, force=force), folder)
    tracking = _begin(folder, summary, trials[0])
    trials = [trial._replace(overrides=merge(trial.overrides, tracking)) for trial in trials]
    tell = (lambda done: on_trial(done, len(trials))) if on_trial else None
    outcomes = run_trials(address, _run, trials, gpus, tell)
    lost = {"error": "its process kept dying"}
    runs = [{"run": t.out} | (found or lost) for t, found in zip(trials, outcomes, strict=True)]
    if all("error" in run for run in runs):
        raise InputError(f"every trial failed, the first because {runs[0]['error']}")
    groups = [
        _summary(point, runs[at * seeds : (at + 1) * seeds]) for at, point in enumerate(points)
    ]
    result = {"experiment": tracking["tracking.experiment"], "groups": groups}
    summary.write(json.dumps(result, indent=2))
    return result | {"mlflow_uri": next(run["mlflow_uri"] for run in runs if "error" not in run)}


def _points(grid: Mapping[str, Sequence[Any]], seeds: int) -> list[dict[str, Any]]:
    for key, values in grid.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"the grid needs a list of values for {key}, not {values!r:.60}")
        if len(set(map(repr, values))) < len(values):
            raise InputError(f"the grid repeats a value of {key}; for repeats, raise the seeds")
    if not 1 <= (count := seeds * math.prod(map(len, grid.values()))) <= MAX_TRIALS:
        raise InputError(f"a sweep has 1 to {MAX_TRIALS:,} trials, not {count:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _trial(
    source: str | Mapping[str, Any],
    folder: Path,
    common: Mapping[str, Any],
    point: Mapping[str, Any],
    seed: int,
    parent: LeagueSource | None,
) -> _Trial:
    """Its config is checked now, so that a fault in the last trial costs no wait."""
    given = merge(common, point)
    if "seed" in given or given.get("cluster", {}).get("workers"):
        raise InputError("a sweep sets seed and cluster.workers itself; leave them out")
    group = ",".join(f"{key}={value}" for key, value in point.items()) or "default"
    name, tags = f"{group},seed={seed}", {"sweep": folder.name, "group": group}
    given = merge(given, {"seed": seed, "cluster.workers": 0})
    given = merge(given, {"tracking.name": name, "tracking.tags": tags})
    if (plain := re.sub(r"[^\w=,.+-]", "_", name)[:_LONGEST_NAME]) != name:
        plain += f"-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    refuse_unused(checked := resolve_config(read_config(source), given), flatten(given))
    return _Trial(source, str(folder / plain), given, parent, os.getcwd(), checked)


def _claim_summary(writer: Writer, folder: Path) -> Output:
    def is_own(path: Path) -> bool:
        return bool(re.match(rb'{}$|{\s*"experiment": .*\s*"groups": ', path.read_bytes()))

    if run := run_holding(folder):
        raise InputError(f"{folder} is part of the run {run}; give a new or empty folder")
    has_files = folder.exists() and (folder.is_file() or os.listdir(folder))
    if has_files and not (folder / _SUMMARY).exists():
        raise InputError(f"{folder} holds other files; give a new or empty folder")
    return writer.claim(folder / _SUMMARY, is_own=is_own)


def _begin(folder: Path, summary: Output, first: _Trial) -> dict[str, str]:
    """The trials' one experiment. It is made now, or else they would race to make it."""
    tracking = first.checked.tracking
    is_named = tracking.experiment != type(tracking)().experiment
    experiment = tracking.experiment if is_named else folder.name
    uri = tracking.uri or os.environ.get("MLFLOW_TRACKING_URI")
    if not summary.path.exists():
        summary.write("{}")
        log_new_run(uri, folder, experiment, "sweep", {"game": first.checked.game}, [])
    return {"tracking.experiment": experiment, "tracking.uri": uri or local_uri(folder)}


def _run(trial: _Trial) -> dict[str, Any]:
    """Bad input would only fail again, so it is an outcome and not a failure."""
    with suppress(OSError):
        os.chdir(trial.working_folder)
    try:
        status = train(trial.source, trial.out, overrides=trial.overrides, parent=trial.parent)
    except InputError as error:
        return {"error": str(error)}
    return status.to_dict()


def _summary(point: dict[str, Any], runs: list[dict[str, Any]]) -> dict[str, Any]:
    """Each measure's mean over the seeds, with Student's interval."""
    finished, strength = [run["strength"] for run in runs if "error" not in run], {}
    for name in finished[0] if finished else ():
        values = [each[name] for each in finished if name in each]
        mean, interval, count = fmean(values), None, len(values)
        if count > 1:
            margin = student_margin(stdev(values) / math.sqrt(count), count)
            interval = [mean - margin, mean + margin]
        strength[name] = {"mean": mean, "interval": interval}
    return {"settings": point, "seeds": len(finished), "strength": strength, "runs": runs}
