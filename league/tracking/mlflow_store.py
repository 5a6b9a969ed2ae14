"""Every call to MLflow, with its own reports to the network turned off."""

import logging
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from posixpath import dirname
from typing import Any
from urllib.parse import unquote

from league.storage.bucket import NO_METADATA
from league.tracking.failures import URI_REMEDY, TrackingError, explained, without_password
from league.tracking.mlflow_model import LEAGUE_FILE, MODEL_FOLDER, write_model
from league_base.errors import InputError
from league_base.files import write_atomically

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


def ui_command(folder: Path, port: int) -> tuple[list[str], dict[str, str]]:
    """The command and environment that serve a folder's store on loopback, in one process."""
    if (folder / "mlflow.db").exists():
        try:
            MlflowRun(None, folder)  # It checks the store, and follows a move.
        except TrackingError as error:
            raise InputError(str(error)) from None
    options = ["--backend-store-uri", local_uri(folder), "--no-serve-artifacts", "--workers", "1"]
    command = [sys.executable, "-m", "mlflow", "ui", "--host", "127.0.0.1", "--port", str(port)]
    return command + options, os.environ | _OFFLINE | {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"
    }


class MlflowRun:
    """The one writer of a run. It raises nothing but TrackingError.

    With no `uri` the run lives in `folder`, as do the artifacts of any bare database.
    """

    def __init__(self, uri: str | None, folder: Path) -> None:
        self._uri = uri or local_uri(folder)
        with explained(self._uri):
            if uri is None:
                _create_store(folder)
            self._client = _client(self._uri)
            if uri is None:
                _follow_move(self._client, folder)
        self._own_artifacts = folder / "artifacts" if uri is None else None
        is_served = self._uri.startswith(("http", "databricks"))
        self._artifacts = None if is_served else (folder / "artifacts").as_uri()

    def open(self, run_id: str | None, experiment: str, name: str) -> str:
        """Reopen the run if the store still has it, and else begin one."""
        with explained(self._uri):
            if run_id and self._is_active(run_id):
                self._client.update_run(run_id, status="RUNNING")
                self._id = run_id
            else:
                run = self._client.create_run(self._experiment_id(experiment), run_name=name)
                self._id = run.info.run_id
        return self._id

    def join(self, run_id: str) -> None:
        """Add to a run, leaving its status as it is."""
        self._id = run_id

    def write(
        self,
        *,
        params: Mapping[str, Any] = {},
        tags: Mapping[str, Any] = {},
        batches: Iterable[Sequence[Point]] = (),
        files: Iterable[Path] = (),
        status: str | None = None,
    ) -> None:
        """With a `status` the run ends, whatever else fails."""
        with explained(self._uri):
            try:
                if params or tags:
                    self._describe(params, tags)
                for points in batches:
                    self.log(points)
                for path in files:
                    self._attach(path)
                    if status and path.name == LEAGUE_FILE:
                        self._attach_model(path)
            finally:
                if status:
                    self._client.set_terminated(self._id, status)

    def log(self, points: Sequence[Point]) -> None:
        from mlflow.entities import Metric

        self._client.log_batch(self._id, metrics=[Metric(*point) for point in points])

    def _is_active(self, run_id: str) -> bool:
        from mlflow.exceptions import MlflowException

        try:
            return self._client.get_run(run_id).info.lifecycle_stage == "active"
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return False

    def _experiment_id(self, name: str) -> str:
        if self._uri.startswith("databricks") and not name.startswith("/"):
            name = f"/Shared/{name}"  # There a name is a path in the workspace.
        found = self._client.get_experiment_by_name(name)
        if found is None:
            return self._client.create_experiment(name, self._artifacts)
        if found.lifecycle_stage != "active":
            raise TrackingError(
                self._uri,
                f"its experiment '{name}' is deleted",
                f"run `mlflow experiments restore -x {found.experiment_id}` against it, or train "
                "with another tracking.experiment",
            )
        return found.experiment_id

    def _describe(self, params: Mapping[str, Any], tags: Mapping[str, Any]) -> None:
        """MLflow refuses to change a param, so what may change on resuming is a tag."""
        from mlflow.entities import Param, RunTag

        known = self._client.get_run(self._id).data.params
        self._client.log_batch(
            self._id,
            params=[Param(key, str(value)) for key, value in params.items() if key not in known],
            tags=[RunTag(key, str(value)) for key, value in tags.items()],
        )

    def _attach_model(self, league: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="league") as scratch:
            for path in write_model(league, self._id, Path(scratch)):
                self._attach(path, MODEL_FOLDER)

    def _attach(self, path: Path, folder: str | None = None) -> None:
        if self._own_artifacts is None:
            self._client.log_artifact(self._id, str(path), folder)
        else:  # MLflow's client would remember where the folder was before a move.
            target = self._own_artifacts / self._id / "artifacts" / (folder or "") / path.name
            write_atomically(target, path.read_bytes())


def download_artifact(run_id: str, name: str, folder: Path) -> Path:
    """From the store that MLFLOW_TRACKING_URI names."""
    uri = _named_store(f"run {run_id}")
    shown = without_password(uri)
    try:
        with explained(uri):
            client = _client(uri)
            if any(f.path == name for f in client.list_artifacts(run_id, dirname(name) or None)):
                return Path(client.download_artifacts(run_id, name, str(folder)))
    except TrackingError as error:
        raise InputError(f"cannot read run {run_id}: {error}") from None
    raise InputError(f"run {run_id} at {shown} has no {name}; `league sync` attaches a league")


def download_model(model: str, folder: Path) -> Path:
    """The league of `models:/NAME/VERSION` or `models:/NAME@ALIAS`, from the same store."""
    uri = _named_store(model)
    try:
        with explained(uri):
            _client(uri)
            from mlflow.artifacts import download_artifacts

            found = download_artifacts(artifact_uri=model, dst_path=str(folder), tracking_uri=uri)
    except TrackingError as error:
        raise InputError(f"cannot read {model}: {error}") from None
    if not (path := Path(found) / LEAGUE_FILE).is_file():
        raise InputError(f"{model} holds no league; register a training's runs:/ID/{MODEL_FOLDER}")
    return path


def _named_store(wanted: str) -> str:
    if not (uri := os.environ.get("MLFLOW_TRACKING_URI")):
        raise InputError(f"set MLFLOW_TRACKING_URI to the MLflow that has {wanted}")
    if uri.startswith(_SQLITE) and not Path(unquote(uri.removeprefix(_SQLITE))).is_file():
        shown = without_password(uri)
        raise InputError(f"there is no MLflow database at {shown}")  # MLflow would make one.
    return uri


def _client(uri: str) -> Any:
    os.environ.update(_OFFLINE)
    for name, value in (*_DEFAULTS.items(), NO_METADATA):
        os.environ.setdefault(name, value)
    import mlflow

    for name in "mlflow", "alembic", "sqlalchemy.pool":  # They log what they also raise.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    if uri.startswith(_SQLITE) and (file := Path(unquote(uri.removeprefix(_SQLITE)))).is_file():
        # MLflow would try a damaged file again and again, for two minutes.
        with closing(sqlite3.connect(file)) as database:
            database.execute("SELECT count(*) FROM sqlite_master")
    try:
        return mlflow.MlflowClient(uri)
    except mlflow.MlflowException as error:
        if error.error_code == "INVALID_PARAMETER_VALUE":
            raise TrackingError(uri, error, URI_REMEDY) from None
        if error.error_code == "INTERNAL_ERROR" and error.__context__ is None:
            # Nothing failed beneath it, so it is MLflow's own check of the schema's version.
            remedy = "back the database up, and run `mlflow db upgrade URI`"
            raise TrackingError(uri, error, remedy) from None
        raise


def _create_store(folder: Path) -> None:
    """MLflow makes its tables in many steps, and cannot go on from a kill between two of them."""
    if not (folder / "mlflow.db").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="league", ignore_cleanup_errors=True) as scratch:
            _client(local_uri(Path(scratch))).search_experiments()
            write_atomically(folder / "mlflow.db", (Path(scratch) / "mlflow.db").read_bytes())


def _follow_move(client: Any, folder: Path) -> None:
    """MLflow stores where artifacts are as absolute paths, and its client cannot change them."""
    from mlflow.entities import ViewType

    artifacts = (folder / "artifacts").as_uri()
    ours = (e for e in client.search_experiments(ViewType.ALL) if e.experiment_id != "0")
    if all(experiment.artifact_location == artifacts for experiment in ours):
        return
    with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:
        database.execute("UPDATE experiments SET artifact_location = ?", [artifacts])
        database.execute(
            "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts'", [artifacts]
        )
