"""Every call to MLflow, with its own reports to the network turned off."""

import logging
import os
import sqlite3
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from posixpath import dirname
from typing import Any
from urllib.parse import unquote, urlsplit

from league.storage.bucket import NO_METADATA
from league_envs._util.errors import InputError
from league_envs._util.files import write_atomically

_OFFLINE = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_DEFAULTS = {
    # Else one call to a server that is down blocks for four minutes. We retry by ourselves.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
_SQLITE = "sqlite:///"

Point = tuple[str, float, int, int]  # name, value, milliseconds since 1970, step


def local_uri(folder: Path) -> str:
    # As a URL reads it, ? would start a query and % an escape.
    path = (folder / "mlflow.db").as_posix()
    return _SQLITE + path.replace("%", "%25").replace("?", "%3F")


def without_password(uri: str) -> str:
    password = urlsplit(uri).password
    return uri.replace(f":{password}@", "@", 1) if password else uri


def ui_command(folder: Path, port: int) -> tuple[list[str], dict[str, str]]:
    """The command and environment that serve a folder's store on loopback, in one process."""
    _follow_move(folder)
    options = ["--backend-store-uri", local_uri(folder), "--no-serve-artifacts", "--workers", "1"]
    command = [sys.executable, "-m", "mlflow", "ui", "--host", "127.0.0.1", "--port", str(port)]
    return command + options, os.environ | _OFFLINE | {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"
    }


class MlflowRun:
    """One run. With no `uri` it lives in `folder`, as do the artifacts of any bare database."""

    def __init__(self, uri: str | None, folder: Path) -> None:
        if uri is None:
            _create_store(folder)
            _follow_move(folder)
        self._client = _client(uri or local_uri(folder))
        self._own_artifacts = folder / "artifacts" if uri is None else None
        is_served = uri is not None and uri.startswith(("http", "databricks"))
        self._artifacts = None if is_served else (folder / "artifacts").as_uri()

    def open(self, run_id: str | None, experiment: str, name: str) -> str:
        """Reopen the run if the store still has it, and else begin one."""
        from mlflow.exceptions import MlflowException

        client = self._client
        try:
            if run_id and client.get_run(run_id).info.lifecycle_stage == "active":
                client.update_run(run_id, status="RUNNING")
                self._id = run_id
                return run_id
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
        if found := client.get_experiment_by_name(experiment):
            experiment_id = found.experiment_id
        else:
            experiment_id = client.create_experiment(experiment, self._artifacts)
        self._id = client.create_run(experiment_id, run_name=name).info.run_id
        return self._id

    def join(self, run_id: str) -> None:
        """Add to a run, leaving its status as it is."""
        self._id = run_id

    def describe(self, params: Mapping[str, Any], tags: Mapping[str, Any]) -> None:
        """MLflow refuses to change a param, so what may change on resuming is a tag."""
        from mlflow.entities import Param, RunTag

        known = self._client.get_run(self._id).data.params
        self._client.log_batch(
            self._id,
            params=[Param(key, str(value)) for key, value in params.items() if key not in known],
            tags=[RunTag(key, str(value)) for key, value in tags.items()],
        )

    def log(self, points: Sequence[Point]) -> None:
        from mlflow.entities import Metric

        self._client.log_batch(self._id, metrics=[Metric(*point) for point in points])

    def attach(self, path: Path) -> None:
        if self._own_artifacts is None:
            self._client.log_artifact(self._id, str(path))
        else:  # MLflow's client would remember where the folder was before a move.
            target = self._own_artifacts / self._id / "artifacts" / path.name
            write_atomically(target, path.read_bytes())

    def end(self, status: str) -> None:
        self._client.set_terminated(self._id, status)


def download_artifact(run_id: str, name: str, folder: Path) -> Path:
    """From the store that MLFLOW_TRACKING_URI names."""
    if not (uri := os.environ.get("MLFLOW_TRACKING_URI")):
        raise InputError(f"set MLFLOW_TRACKING_URI to the MLflow that has run {run_id}")
    shown = without_password(uri)
    if uri.startswith(_SQLITE) and not Path(unquote(uri.removeprefix(_SQLITE))).is_file():
        raise InputError(f"there is no MLflow database at {shown}")  # MLflow would make one.
    try:
        client = _client(uri)
        if any(file.path == name for file in client.list_artifacts(run_id, dirname(name) or None)):
            return Path(client.download_artifacts(run_id, name, str(folder)))
    except Exception as error:  # MLflow passes on whatever its drivers raise.
        reason = str(error).replace(uri, shown).partition("\n")[0][:200]
        raise InputError(f"cannot read run {run_id} from MLflow at {shown}: {reason}") from None
    raise InputError(f"run {run_id} at {shown} has no {name}; `league sync` attaches a league")


def _client(uri: str) -> Any:
    os.environ.update(_OFFLINE)
    for name, value in (*_DEFAULTS.items(), NO_METADATA):
        os.environ.setdefault(name, value)
    import mlflow

    for name in "mlflow", "alembic":
        logging.getLogger(name).setLevel(logging.ERROR)
    return mlflow.MlflowClient(uri)


def _create_store(folder: Path) -> None:
    """MLflow makes its tables in many steps, and cannot go on from a kill between two of them."""
    if not (folder / "mlflow.db").exists():
        with tempfile.TemporaryDirectory(prefix="league", ignore_cleanup_errors=True) as scratch:
            _client(local_uri(Path(scratch))).search_experiments()
            write_atomically(folder / "mlflow.db", (Path(scratch) / "mlflow.db").read_bytes())


def _follow_move(folder: Path) -> None:
    """MLflow stores where artifacts are as absolute paths, and a run folder may have moved."""
    if not (folder / "mlflow.db").exists():
        return
    artifacts = (folder / "artifacts").as_uri()
    with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if {"runs", "experiments"} <= tables:
            database.execute("UPDATE experiments SET artifact_location = ?", [artifacts])
            database.execute(
                "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts'", [artifacts]
            )
