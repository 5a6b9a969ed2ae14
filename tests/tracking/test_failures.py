"""MLflow's lasting faults are told from outages, and a run ends whatever else fails."""

import errno
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from league.tracking import tracker as tracking
from league.tracking.config import TrackingConfig
from league.tracking.failures import TrackingError, explained
from league.tracking.mlflow_store import MlflowRun
from league.tracking.results import log_new_run, log_to_run
from support.processes import wait_until


@pytest.fixture(scope="module")
def empty_store(tmp_path_factory):
    MlflowRun(None, folder := tmp_path_factory.mktemp("store"))
    return folder / "mlflow.db"


@pytest.fixture
def folder(empty_store, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setattr(tracking, "_RETRY_SECONDS", 1)
    shutil.copy(empty_store, tmp_path)
    return tmp_path


def track(folder, artifacts=(), **config):
    with tracking.Tracker(folder, TrackingConfig(**config), {"a": 1}, {}, artifacts) as tracker:
        tracker.log(1, {"probe": 7})
    return tracker


def client(folder):
    return MlflowRun(None, folder)._client


def test_a_deleted_experiment_is_named_with_a_remedy_that_works(folder, caplog):
    client(folder).delete_experiment(
        client(folder).get_run(track(folder).run_id).info.experiment_id
    )
    assert track(folder).failure.is_permanent
    assert "'league' is deleted" in caplog.text and "experiments restore -x 1" in caplog.text
    client(folder).restore_experiment("1")
    assert track(folder).is_complete


def test_a_run_that_is_deleted_in_training_is_made_again(folder):
    with tracking.Tracker(folder, TrackingConfig(), {}, {}) as tracker:
        client(folder).delete_run(first := wait_until(lambda: tracker.run_id))
        tracker.log(1, {"probe": 7})
        wait_until(lambda: tracker.run_id != first, seconds=30)
    assert client(folder).get_run(tracker.run_id).data.metrics == {"probe": 7}


def test_a_truncated_database_is_named_and_left_alone(folder, caplog):
    (folder / "mlflow.db").write_bytes(stump := (folder / "mlflow.db").read_bytes()[:50_000])
    assert track(folder).failure.is_permanent
    assert "move it away" in caplog.text and (folder / "mlflow.db").read_bytes() == stump


@pytest.mark.parametrize("uri", ["file://{}/mlruns", "htp://localhost", "sqllite:///{}/a.db"])
def test_a_uri_that_cannot_work_is_no_outage(folder, caplog, uri):
    tracker = track(folder, uri=uri.format(folder))
    if not tracker.is_complete:  # Older releases of MLflow take a folder.
        assert tracker.failure.is_permanent and "sqlite:///PATH" in caplog.text


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (ModuleNotFoundError("No module named 'boto3'"), "selfplay-league[s3]"),
        (OSError(errno.ENOSPC, "in any language"), "free some space"),
        (ConnectionError("refused"), "until it works"),
    ],
)
def test_a_run_ends_although_its_upload_fails(folder, monkeypatch, caplog, error, words):
    def fail(*_):
        raise error

    monkeypatch.setattr(MlflowRun, "_attach", fail)
    tracker = track(folder, [folder / "mlflow.db"])
    run = client(folder).get_run(tracker.run_id)
    assert (run.info.status, run.data.metrics, tracker.is_complete) == (
        "FINISHED",
        {"probe": 7},
        False,
    )
    assert words in caplog.text and "Traceback" not in caplog.text


def test_one_lost_call_does_not_leave_a_run_open(folder, monkeypatch):
    kind, faults = type(client(folder)), [ConnectionError("reset")]
    end = kind.set_terminated

    def unreliable(*arguments):
        if faults:
            raise faults.pop()
        end(*arguments)

    monkeypatch.setattr(kind, "set_terminated", unreliable)
    assert client(folder).get_run(track(folder).run_id).info.status == "FINISHED"


def test_results_go_to_a_new_run_or_to_a_trainings(folder):
    run_id = log_new_run(None, folder, "solvers", "one", {"game": "kuhn"}, [("value", 2.0, 1)])
    run = client(folder).get_run(run_id)
    assert (run.info.status, run.data.metrics) == ("FINISHED", {"value": 2})
    run_id = track(folder).run_id
    log_to_run(folder, [("puzzles/count", 5.0, 1)])
    assert client(folder).get_run(run_id).data.metrics == {"probe": 7, "puzzles/count": 5}


def test_a_full_or_outdated_database_is_named(folder):
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        with database:
            database.execute("UPDATE alembic_version SET version_num = '451aebb31d03'")
        database.execute("PRAGMA max_page_count = 1")
        with pytest.raises(TrackingError, match="free some space"), explained("sqlite:///a"):
            database.execute("CREATE TABLE big AS SELECT zeroblob(10000000)")
    assert "mlflow db upgrade" in str(track(folder).failure)


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "_TRACKING_TOKEN"), (403, "--allowed-hosts"), (404, "is MLflow's"), (503, None)],
)
def test_a_servers_answer_is_told_by_its_code(status, words):
    from mlflow.utils.rest_utils import verify_rest_response

    answer = SimpleNamespace(status_code=status, text="Permission denied: malformed")
    with pytest.raises(TrackingError) as caught, explained("http://tracker"):
        verify_rest_response(answer, "/api/2.0/mlflow/runs/get")
    assert words in str(caught.value) if words else not caught.value.is_permanent


def test_an_error_never_shows_the_password():
    uri = "http://me:secret@tracker:5000"
    with pytest.raises(TrackingError) as caught, explained(uri):
        raise ConnectionError(f"API request to {uri}/api failed")
    assert "secret" not in str(caught.value)
