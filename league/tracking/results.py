"""Sending one finished result to MLflow. A failure only warns, since the result stands."""

import logging
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from league.tracking.failures import TrackingError, without_password
from league.tracking.mlflow_store import MlflowRun, Point
from league.tracking.tracker import Link

Measure = tuple[str, float, int]  # name, value, step
_log = logging.getLogger(__name__)


def log_new_run(
    uri: str | None,
    folder: Path,
    experiment: str,
    name: str,
    params: Mapping[str, Any],
    measures: Iterable[Measure],
    files: Sequence[Path] = (),
) -> str | None:
    """The run's id, or None if MLflow did not take it."""
    try:
        run = MlflowRun(uri, folder)
        run_id = run.open(None, experiment, name)
        run.write(params=params, batches=[_points(measures)], files=files, status="FINISHED")
    except TrackingError as error:
        _log.warning("%s.", error)
        return None
    return run_id


def log_to_run(folder: Path, measures: Iterable[Measure], files: Sequence[Path] = ()) -> None:
    """Add to the MLflow run of a training, leaving its status as it is."""
    link, given = Link.read(folder), os.environ.get("MLFLOW_TRACKING_URI", "")
    try:
        # The link holds no password.
        run = MlflowRun(given if without_password(given) == link.uri else link.uri, folder)
        run.join(str(link.run_id))
        run.write(batches=[_points(measures)], files=files)
    except TrackingError as error:
        _log.warning("%s. It did not take the result.", error)


def _points(measures: Iterable[Measure]) -> list[Point]:
    now = int(1000 * time.time())
    return [(name, value, now, step) for name, value, step in measures]
