"""Metrics go to a local log first. A thread sends them on, so MLflow can never stall training."""

import json
import logging
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from league.tracking.config import TrackingConfig
from league.tracking.failures import TrackingError, explained, without_password
from league.tracking.mlflow_store import MlflowRun, Point, local_uri
from league_base.errors import InputError
from league_base.files import write_atomically

LINK_FILE = "tracking.json"
_VERSION = 1
_ARTIFACT_SECONDS = 600
_RETRY_SECONDS = 5
_CLOSING_SECONDS = 120
_CLOSING_ATTEMPTS = 3
_BYTES_AT_ONCE = 1 << 18
_log = logging.getLogger(__name__)


class Link(NamedTuple):
    """Where a folder's metrics go, and how far they have got."""

    uri: str | None = None  # None for the store in the folder.
    run_id: str | None = None
    sent_bytes: int = 0

    @staticmethod
    def read(folder: Path) -> "Link":
        with suppress(OSError):
            return Link.parse((folder / LINK_FILE).read_bytes())
        return Link()

    @staticmethod
    def parse(content: bytes | None) -> "Link":
        """If the file is lost, all metrics are sent again, to a new run."""
        with suppress(ValueError, KeyError, TypeError):
            stored = json.loads(content or b"")
            return Link(*(stored[name] for name in Link._fields))
        return Link()

    def write(self, folder: Path) -> None:
        stored = {"version": _VERSION, **self._asdict()}
        write_atomically(folder / LINK_FILE, json.dumps(stored).encode())


class Tracker:
    """A context manager. `artifacts` are attached when it closes, and when asked for."""

    def __init__(
        self,
        folder: Path,
        config: TrackingConfig,
        params: Mapping[str, Any],
        tags: Mapping[str, Any],
        artifacts: Sequence[Path] = (),
    ) -> None:
        self._folder, self._experiment, self._artifacts = folder, config.experiment, artifacts
        self._params, self._tags, self._name = params, tags, config.name or folder.name
        self._link = Link.read(folder)
        self._uri = config.uri or os.environ.get("MLFLOW_TRACKING_URI") or self._link.uri
        shown = self._uri and without_password(self._uri)
        if shown != self._link.uri:
            self._link = Link(shown)
        self._log_path = folder / "metrics.jsonl"
        self._run: MlflowRun | None = None
        self._status: str | None = None  # Set on closing.
        self.failure: TrackingError | None = None  # Of the last attempt.
        self._are_artifacts_new = False
        self._artifacts_due = 0.0
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._deliver, name="league-tracking", daemon=True)

    def __enter__(self) -> Self:
        self._link.write(self._folder)
        self._append(b"")
        self._thread.start()
        return self

    def __exit__(self, kind: type | None, *error: object) -> None:
        self._status = "FINISHED" if kind is None else "FAILED"
        self._wake.set()
        self._thread.join(_CLOSING_SECONDS)

    @property
    def uri(self) -> str:
        return self._link.uri or local_uri(self._folder)

    @property
    def run_id(self) -> str | None:
        """None until MLflow has been reached."""
        return self._link.run_id

    @property
    def is_complete(self) -> bool:
        """After closing: whether MLflow has everything."""
        return not (self._thread.is_alive() or self.failure)

    def refresh_artifacts(self) -> None:
        """So that a run which is killed still has a league in MLflow."""
        self._are_artifacts_new = True
        self._wake.set()

    def log(self, step: int, metrics: Mapping[str, float]) -> None:
        line = {"step": step, "time": round(time.time(), 3), "metrics": dict(metrics)}
        self._append(json.dumps(line).encode() + b"\n")
        self._wake.set()

    def _append(self, line: bytes) -> None:
        try:
            with self._log_path.open("a+b") as file:
                if file.tell():
                    file.seek(-1, os.SEEK_END)
                    line = line if file.read(1) == b"\n" else b"\n" + line  # A crash cut the last.
                file.write(line)
        except OSError as error:
            raise InputError(
                f"cannot write {self._log_path}: {error.strerror}. Any earlier checkpoint is "
                "still usable"
            ) from None

    def _deliver(self) -> None:
        closings = 0
        told: set[bool] = set()  # Whether each kind of failure that was reported is permanent.
        while True:
            self._wake.clear()
            status, began = self._status, time.monotonic()
            failure = self.failure = self._attempt(status)
            closings += bool(status)
            # One lost call must not leave the run open, and nor may an outage hold the trainer.
            is_quick = self.run_id and time.monotonic() - began < _RETRY_SECONDS
            may_pass = failure and not failure.is_permanent and is_quick
            is_last = status and not (may_pass and closings < _CLOSING_ATTEMPTS)
            if failure and (is_last or failure.is_permanent not in told):
                self._warn(failure)
            told = {*told, failure.is_permanent} if failure else set()
            if is_last:
                return
            self._wake.wait(_RETRY_SECONDS / 5 if status else _RETRY_SECONDS)

    def _attempt(self, status: str | None) -> TrackingError | None:
        try:
            with explained(self._uri or self.uri):
                self._catch_up(status)
        except TrackingError as error:
            self._run = None  # It may have been deleted, or its server replaced.
            return error
        return None

    def _catch_up(self, status: str | None) -> None:
        is_new = self._run is None
        run = self._run = self._run or self._open()
        run.write(
            params=self._params if is_new else {},
            tags=self._tags if is_new else {},
            batches=self._unsent(),
            files=self._due_artifacts(is_closing=status is not None),
            status=status,
        )

    def _unsent(self) -> Iterator[list[Point]]:
        """A batch counts as sent when the next is asked for."""
        with self._log_path.open("rb") as file:
            file.seek(self._link.sent_bytes)
            while lines := [line for line in file.readlines(_BYTES_AT_ONCE) if line[-1:] == b"\n"]:
                yield [point for line in lines for point in _points(line)]
                self._save(sent_bytes=self._link.sent_bytes + sum(map(len, lines)))
                file.seek(self._link.sent_bytes)

    def _due_artifacts(self, is_closing: bool) -> Iterator[Path]:
        if is_closing or (self._are_artifacts_new and time.monotonic() >= self._artifacts_due):
            self._are_artifacts_new = False
            self._artifacts_due = time.monotonic() + _ARTIFACT_SECONDS
            yield from filter(Path.exists, self._artifacts)

    def _open(self) -> MlflowRun:
        run = MlflowRun(self._uri, self._folder)
        run_id = run.open(self._link.run_id, self._experiment, self._name)
        if run_id != self._link.run_id:
            self._save(run_id=run_id, sent_bytes=0)
        return run

    def _save(self, **changes: Any) -> None:
        self._link = self._link._replace(**changes)
        self._link.write(self._folder)

    def _warn(self, failure: TrackingError) -> None:
        _log.warning(
            "%s. Metrics wait in %s until %s; after training, `league sync RUN` sends them.",
            failure,
            self._log_path,
            "that is done" if failure.is_permanent else "it works",
        )


def _points(line: bytes) -> list[Point]:
    try:
        entry = json.loads(line)
    except ValueError:
        return []
    at, step = int(1000 * entry["time"]), entry["step"]
    return [(name, float(value), at, step) for name, value in entry["metrics"].items()]
