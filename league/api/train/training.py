"""Training, and what there is to do with a run folder afterwards."""

import logging
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from league.api.loading import LeagueSource, open_league
from league.api.measure.conformance import require_valid_rules
from league.api.outputs import claim_league, writer_for
from league.api.train.autoscale import autoscaled
from league.api.train.setup import set_up
from league.recipes.presets import merge
from league.recipes.registry import recipe_for
from league.storage.config import is_adjustable
from league.storage.league_file import pack_league
from league.storage.run_folder import RunFolder, flatten
from league.tracking.mlflow_store import ui_command
from league.tracking.tracker import LINK_FILE, Link
from league.training.config import TrainConfig
from league.training.loop import Origin, RunStatus, run_status, sync_run, train_run
from league.training.monitor import Progress
from league.training.runner import LocalRunner, RunnerFactory
from league.training.warm_start import first_checkpoint
from league_base.errors import InputError
from league_base.outputs import run_holding

Location = str | PathLike[str]

_log = logging.getLogger(__name__)


def train(
    config: Location | Mapping[str, Any],
    out: Location,
    *,
    minutes: float | None = None,
    seed: int | None = None,
    address: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
    parent: LeagueSource | None = None,
) -> RunStatus:
    """Train from a preset's name, a YAML file or a mapping. The same call again resumes.

    `out` is a folder or s3://BUCKET/FOLDER. `overrides` may use dotted keys, as in
    {"population.members": 3}. With no `address`, a private Ray starts and stops by itself.
    `progress` is called at each measure of strength. With a `parent`, the run begins from that
    league's weights, and takes its network, members and search unless they are given.
    """
    folder = RunFolder(out)
    if {"runtime_resources", "working_dir_files"} <= set(folder.path.parts):
        raise InputError(
            f"'{out}' is in the job's working folder, which Ray deletes; give an absolute path "
            "or s3://BUCKET/FOLDER"
        )
    if run := run_holding(folder.path):
        raise InputError(f"{out} is part of the run {run}; give a new or empty folder")
    arguments = {"minutes": minutes, "seed": seed}
    changes = merge(overrides or {}, {k: v for k, v in arguments.items() if v is not None})
    setup = set_up(config, changes, parent, folder)
    require_valid_rules(setup.config.game)
    start_runner = _runner_factory(setup.config, address)
    with ExitStack() as stack:
        scaled = autoscaled(setup.config, setup.given, not folder.has_progress, address, stack)
        recipe = recipe_for(scaled)
        first = setup.parent and first_checkpoint(
            setup.parent.league, recipe, setup.parent.public_record()
        )
        origin = Origin(setup.record(scaled), first)
        _tell_adjustments(scaled, folder)
        return train_run(scaled, recipe, folder, start_runner, origin, progress)


def status(run: Location) -> RunStatus:
    """A run at its last checkpoint."""
    return run_status(RunFolder(run))


def sync(run: Location, tracking_uri: str | None = None) -> RunStatus:
    """Send MLflow the metrics and the league that it lacks. A new `tracking_uri` gets them all."""
    folder = RunFolder(run)
    values = merge(folder.identity()["latest"], {"tracking.uri": tracking_uri})
    return sync_run(TrainConfig.parse(values), folder)


def export(run: LeagueSource, file: Location, *, half: bool = False, force: bool = False) -> Path:
    """Write a league to one file; with `half`, as float16. Only `force` replaces a file."""
    output = claim_league(writer_for("export", run, force=force), file)
    output.write(pack_league(open_league(run), half))
    return output.path


def open_ui(run: Location, port: int) -> NoReturn:
    """Become MLflow's server for this run."""
    folder = RunFolder(run)
    folder.identity()
    if uri := Link.parse(folder.store.read(LINK_FILE)).uri:
        raise InputError(f"this run is tracked at {uri}; open it there")
    if not (folder.path / "mlflow.db").exists():
        raise InputError(f"{folder.path} has no mlflow.db; `league sync RUN` makes it again")
    command, environment = ui_command(folder.path, port)
    print(f"MLflow is starting at http://127.0.0.1:{port}. Ctrl-C stops it.", flush=True)
    os.chdir(folder.path)
    os.execve(command[0], command, environment)


def _tell_adjustments(config: TrainConfig, folder: RunFolder) -> None:
    changes = folder.changes(config) if folder.has_progress else {}
    if changes and all(map(is_adjustable, changes)):
        now = flatten(config.model_dump(mode="json"))
        told = ", ".join(f"{key}={now[key]}" for key in changes)
        _log.warning("The run goes on with %s, which it did not begin with.", told)


def _runner_factory(config: TrainConfig, address: str | None) -> RunnerFactory:
    if config.cluster.workers == 0:
        if address:
            raise InputError("cluster.workers is 0, which trains without Ray; drop it or --address")
        return LocalRunner
    if config.cluster.learners > config.learner.batch_size:
        raise InputError("cluster.learners must not be above learner.batch_size, which they share")
    from league.cluster.ray_runner import start_ray_runner

    return partial(start_ray_runner, address)
