"""`sweep`: one run for each combination of settings and each seed, and a summary over seeds."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from league.api.loading import LeagueSource, open_league
from league.api.outputs import writer_for
from league.api.train.training import Location
from league.api.train.trials import MAX_TRIALS, Experiment, folder_of_trials, plan_trial, run_trial
from league.recipes.presets import merge
from league_base.intervals import student_margin
from league_base.outputs import Output, Writer
from league_envs import InputError

_SUMMARY = "sweep.json"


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

    folder, points = folder_of_trials(out, _SUMMARY), _points(grid or {}, seeds)
    if not 0 <= gpus <= 1:
        raise InputError(f"a trial has from 0 to 1 GPU, not {gpus:g}")
    if parent is not None:
        open_league(parent)
    source = config if isinstance(config, Mapping) else os.fspath(config)
    common = merge(overrides or {}, {} if minutes is None else {"minutes": minutes})
    trials = [
        plan_trial(source, folder, merge(common, point), _group(point), seed, parent)
        for point in points
        for seed in range(seeds)
    ]
    summary = _claim_summary(writer_for("sweep", config, parent, force=force), folder)
    experiment = Experiment.of(folder, trials[0].checked)
    if not summary.path.exists():
        summary.write("{}")
        experiment.log("sweep", {"game": trials[0].checked.game})
    trials = list(map(experiment.adopt, trials))
    tell = (lambda done: on_trial(done, len(trials))) if on_trial else None
    outcomes = run_trials(address, run_trial, trials, gpus, tell)
    lost = {"error": "its process kept dying"}
    runs = [{"run": t.out} | (found or lost) for t, found in zip(trials, outcomes, strict=True)]
    if all("error" in run for run in runs):
        raise InputError(f"every trial failed, the first because {runs[0]['error']}")
    groups = [
        _summary(point, runs[at * seeds : (at + 1) * seeds]) for at, point in enumerate(points)
    ]
    result = {"experiment": experiment.name, "groups": groups}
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


def _group(point: Mapping[str, Any]) -> str:
    return ",".join(f"{key}={value}" for key, value in point.items()) or "default"


def _claim_summary(writer: Writer, folder: Path) -> Output:
    def is_own(path: Path) -> bool:
        return bool(re.match(rb'{}$|{\s*"experiment": .*\s*"groups": ', path.read_bytes()))

    return writer.claim(folder / _SUMMARY, is_own=is_own)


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
