"""Runs in S3, against moto's server. test_servers.py runs these with no route out."""

import json
import logging
import socket
import threading
import uuid
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import league
from league.recipes.presets import resolve_config
from league.storage import bucket, lease
from league.storage.run_folder import RunFolder
from league.tracking.mlflow_store import MlflowRun

if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w", "v"))]:
    pytest.skip("run these through test_servers.py", allow_module_level=True)

SMALL = {"cluster.workers": 0, "self_play.records": True}
CONFIG = resolve_config({"game": "tic-tac-toe"}, SMALL)


class Server:
    def start(self):
        from moto.server import ThreadedMotoServer

        self._moto = ThreadedMotoServer("127.0.0.1", 9000, verbose=False)
        self._moto.start()

    def stop(self):
        self._moto.stop()
        self._moto._server.server_close()


@pytest.fixture(scope="module")
def server():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    (server := Server()).start()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def s3(server, monkeypatch, tmp_path):
    import boto3

    for name, value in {
        "AWS_ENDPOINT_URL": "http://127.0.0.1:9000",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "XDG_CACHE_HOME": str(tmp_path / "first"),
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.1)
    monkeypatch.setattr(bucket, "ATTEMPTS", 2)
    (client := boto3.client("s3")).create_bucket(Bucket="runs")
    return client


@pytest.fixture
def name():
    return f"team {uuid.uuid4().hex}"


@pytest.fixture
def run(name):
    return f"s3://runs/{name}"


@pytest.fixture
def move(monkeypatch, tmp_path):
    """To another machine, which has nothing of the run."""
    return lambda machine: monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / machine))


def train(run, games, progress=None, **overrides):
    overrides = SMALL | {"max_games": games} | overrides
    return league.train("tic-tac-toe", run, overrides=overrides, progress=progress)


def objects(s3, prefix):
    keys = [o["Key"] for o in s3.list_objects_v2(Bucket="runs", Prefix=prefix).get("Contents", [])]
    return {key: s3.get_object(Bucket="runs", Key=key)["Body"].read() for key in sorted(keys)}


def test_a_run_moves_between_machines_and_outlives_damage(
    s3, run, name, move, cli, tmp_path, caplog
):
    uri = f"sqlite:///{tmp_path}/shared.db"
    first = train(run, 300, **{"tracking.uri": uri})
    move("second")
    assert league.status(run) == first
    second = train(run + "/", 600)
    assert (second.games > first.games, second.mlflow_run_id) == (True, first.mlflow_run_id)

    move("first")
    newest = max(objects(s3, f"{name}/checkpoints/"))
    s3.put_object(Bucket="runs", Key=newest, Body=b"damaged")
    changes = {"max_games": 900, "checkpoint_seconds": 1e-9}
    third = league.train(f"{run}/config.yaml", run, overrides=changes)
    assert f"s3://runs/{newest} is damaged" in caplog.text
    kept = [key.rpartition(".")[2] for key in objects(s3, f"{name}/checkpoints/")]
    assert sorted(kept) == ["damaged", "safetensors", "safetensors"]
    assert b"".join(objects(s3, f"{name}/games/").values()).count(b"\n") == third.games
    history = MlflowRun(uri, tmp_path)._client.get_metric_history(
        third.mlflow_run_id, "total/games"
    )
    assert {first.games, second.games, third.games} <= {point.value for point in history}

    advice = cli("advise", run, "--json").json
    assert cli("advise", f"{run}/league.safetensors", "--json").json == advice
    assert "no file at" in cli("advise", f"{run}/other.safetensors").refusal
    assert "holds another run" in cli("train", "kuhn", "--out", run).refusal


def test_one_trainer_at_a_time(run, move):
    with RunFolder(run).claim(CONFIG, None):
        for machine, words in ("first", "another trainer is"), ("second", "another trainer, on"):
            move(machine)
            with pytest.raises(league.InputError, match=words):
                train(run, 100)
    with RunFolder(run).claim(CONFIG, None):
        pass


def test_of_two_that_start_together_one_is_refused(run, move, monkeypatch):
    first, _, second = RunFolder(run), move("second"), RunFolder(run)
    with first.claim(CONFIG, None):
        monkeypatch.setattr(lease.Lease, "_numbers", lambda *_: [])  # It looked just before.
        with pytest.raises(league.InputError, match="another trainer is"), second.store.held():
            pass


def test_a_dead_trainers_lease_frees_at_once_on_its_machine(s3, run, name, caplog):
    with (folder := RunFolder(run)).claim(CONFIG, None):
        pass
    left = {"version": 1, "seat": (folder.path / ".seat").read_text(), "is_released": False}
    s3.put_object(Bucket="runs", Key=f"{name}/.leases/00000002", Body=json.dumps(left))
    with RunFolder(run).claim(CONFIG, None):
        assert "Waiting" not in caplog.text


def test_a_frozen_trainer_is_succeeded_and_then_writes_nothing(s3, run, name, move, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.5)
    monkeypatch.setattr(lease.Lease, "_renew", lambda self: None)
    frozen, _, successor = RunFolder(run), move("second"), RunFolder(run)
    with frozen.claim(CONFIG, None), successor.claim(CONFIG, None):
        with pytest.raises(league.InputError, match="has taken over"):
            frozen.store.write("league.safetensors", b"stale")
        successor.store.write("league.safetensors", b"fresh")
    assert list(objects(s3, f"{name}/league").values()) == [b"fresh"]


def test_a_short_outage_is_outwaited_and_a_long_one_is_reported(server, run, monkeypatch):
    with (folder := RunFolder(run)).claim(CONFIG, None):
        server.stop()
        threading.Timer(1, server.start).start()
        folder.store.write("probe", b"late")
    assert folder.store.read("probe") == b"late"
    monkeypatch.setattr(bucket, "PATIENT_ATTEMPTS", 2)
    with ExitStack() as stack:
        stack.callback(server.start)
        stack.enter_context(folder.claim(CONFIG, None))
        server.stop()
        with pytest.raises(league.InputError, match=r"s3://runs/.*connect"):
            folder.store.write("probe", b"never")


def test_mistakes_are_named(s3, run, name, cli, monkeypatch):
    assert "no bucket 'absent'" in cli("train", "kuhn", "--out", "s3://absent/run").refusal
    assert "not a run folder" in cli("status", run).refusal
    s3.put_object(Bucket="runs", Key=f"{name}/thesis.tex", Body=b"mine")
    assert "holds other files" in cli("train", "kuhn", "--out", run).refusal
    assert list(objects(s3, name).values()) == [b"mine"]
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9001")
    assert "connect" in cli("status", run).refusal
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "no credentials were found" in cli("status", run).refusal


@pytest.fixture
def scripted(monkeypatch):
    """A server that gives these (status, body) answers in turn."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield answers
        server.shutdown()


@pytest.mark.parametrize("status", [500, 503])
def test_one_fault_of_the_server_is_not_fatal_outside_training(scripted, status):
    scripted += [(status, b""), (200, b"whole")]
    assert bucket.Bucket("runs/a").read("run.json") == b"whole"


def test_a_refused_credential_is_not_tried_again_even_in_training(scripted):
    scripted += [(403, b"<Error><Code>InvalidAccessKeyId</Code></Error>"), (200, b"never")]
    with pytest.raises(league.InputError, match="credentials were refused"):
        bucket.Bucket("runs/a").patient().read("run.json")
    assert len(scripted) == 1


def test_the_metadata_address_is_opt_in(monkeypatch):
    from botocore.utils import IMDSFetcher

    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    bucket.Bucket("runs")
    assert IMDSFetcher()._disabled
