"""What a run survives: kills, a full disk, damage, a rival, divergence and a tracking outage."""

import itertools
import json
import os
import shutil
import socket
import threading

import numpy as np
import pytest

import league
from league.recipes.alphazero.recipe import AlphaZero
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.storage.config import RetentionConfig
from league.storage.run_folder import RunFolder
from league.tracking import mlflow_store, tracker as tracking
from league.tracking.config import TrackingConfig
from league.tracking.mlflow_store import MlflowRun
from league.training.learner import Learner
from support.leagues import runner_after
from support.processes import measures, wait_until

SMALL = {"cluster.workers": 0, "self_play.records": True, "replay.minimum": 100}


def train(folder, games, progress=None, **overrides):
    overrides = SMALL | {"max_games": games} | overrides
    return league.train("tic-tac-toe", folder, overrides=overrides, progress=progress)


def recorded(run):
    (file,) = run.glob("games.*")
    return file.read_text().splitlines()


def saved_files(run):
    return {path: path.read_bytes() for path in run.rglob("*.safetensors") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("durable") / "run"
    train(folder, 300, checkpoint_seconds=1e-9)
    return folder


@pytest.fixture
def run(finished, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return shutil.copytree(finished, tmp_path / "run")


@pytest.fixture(scope="module")
def checkpoints():
    runner, taken = runner_after("tic-tac-toe", 0, **SMALL), []
    for _ in range(6):
        runner.advance()
        taken.append(runner.checkpoint())
    return taken


def dies_in_save(folder, checkpoint, at):
    """Save in a child that is killed before its nth sync, rename or deletion."""
    if (child := os.fork()) == 0:
        steps = itertools.count()

        def fatal(call):
            return lambda *a, **k: os.kill(os.getpid(), 9) if next(steps) == at else call(*a, **k)

        try:
            os.fsync, os.replace, os.unlink = map(fatal, (os.fsync, os.replace, os.unlink))
            folder.save(checkpoint)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_of_a_save_loses_that_save_at_most(checkpoints, tmp_path):
    config, found = resolve_config({"game": "tic-tac-toe"}, SMALL), set()
    for step in itertools.count():
        folder = RunFolder(tmp_path / str(step))
        with folder.claim(config, None):
            folder.save(checkpoints[0])
            folder.save(checkpoints[1])
        if not dies_in_save(folder, checkpoints[2], step):
            break
        with folder.claim(config, None):
            assert not list(folder.path.rglob("*.partial"))
            newest = [c.counters for c in checkpoints].index(folder.newest_checkpoint().counters)
            found.add(newest)
            folder.save(checkpoints[newest + 1])
        assert len(recorded(folder.path)) == folder.league().games
    assert found == {1, 2}


def test_a_full_disk_stops_the_run_and_leaves_the_last_checkpoint(run):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    before, files = league.status(run), saved_files(run / "checkpoints")
    upcoming = run / "checkpoints" / f".{int(max(files).stem) + 1:08d}.safetensors.partial"

    def fill(progress):
        if not upcoming.is_symlink():
            upcoming.symlink_to("/dev/full")

    with pytest.raises(league.InputError, match=r"No space left.*checkpoint is still usable"):
        train(run, 600, fill)
    assert (league.status(run), saved_files(run / "checkpoints")) == (before, files)
    assert train(run, 600).games == len(recorded(run)) >= 600


@pytest.mark.parametrize("harm", ["cut", "flip", "empty"])
def test_a_damaged_newest_checkpoint_gives_way_to_the_one_before(run, harm, caplog):
    older, newest = sorted(run.glob("checkpoints/*"))
    content = bytearray(newest.read_bytes())
    content[-100] ^= 1
    newest.write_bytes({"cut": content[:-200], "flip": content, "empty": b""}[harm])
    first = []
    result = train(run, 500, first.append)
    assert f"{newest} is damaged; using the earlier checkpoints/{older.name}" in caplog.text
    assert result.games == len(recorded(run)) >= 500 > first[0].games > 0
    assert newest.with_suffix(".damaged").exists()


def test_with_every_checkpoint_damaged_nothing_is_overwritten(run):
    for path in run.glob("checkpoints/*"):
        path.write_bytes(b"?")
    files = saved_files(run)
    with pytest.raises(league.InputError, match="is damaged"):
        train(run, 500)
    assert saved_files(run) == files


def test_a_second_trainer_is_refused_until_the_first_is_gone(run, cli):
    refusals = []

    def rival(progress):
        sets = [f"--set={key}={value}" for key, value in SMALL.items()]
        refusals.append(cli("train", "tic-tac-toe", "--out", run, *sets).refusal)
        refusals.append(cli("sync", run).refusal)

    train(run, 400, rival)
    assert refusals and all("another trainer is using" in text for text in refusals)
    assert train(run, 600).games >= 600


@pytest.mark.parametrize("where", ["loss", "gradient"])
def test_divergence_stops_the_run_and_spares_the_good_weights(run, monkeypatch, where):
    files, losses = saved_files(run), AlphaZero.losses

    def diverging(*arguments):
        terms = losses(*arguments)
        if where == "gradient":
            terms["value"].register_hook(lambda gradient: gradient * np.nan)
            return terms
        return terms | {"value": terms["value"] * np.inf}

    monkeypatch.setattr(AlphaZero, "losses", diverging)
    with pytest.raises(league.InputError, match="not finite"):
        train(run, 900, checkpoint_seconds=1e-9)
    assert saved_files(run) == files


def test_play_from_old_weights_is_dropped_and_counted():
    config = resolve_config({"game": "tic-tac-toe"}, SMALL | {"replay.max_staleness": 3})
    learner = Learner(config, method := recipe_for(config), None)
    rollout = method.self_play(np.random.default_rng(0)).play(learner.parameters())
    learner.add_and_train(rollout, 0)
    fresh = learner.counters()
    assert (fresh["learner_steps"] > 3, fresh["stale_samples"]) == (True, 0)
    learner.add_and_train(rollout, 0)
    stale = learner.counters()
    assert stale["stale_samples"] == stale["samples"] == fresh["samples"]
    assert stale["learner_steps"] == fresh["learner_steps"]


def test_retention_keeps_the_newest_checkpoints_and_a_league_for_each_period(checkpoints, tmp_path):
    retention = RetentionConfig(checkpoints=3, league_games=300)
    config = resolve_config({"game": "tic-tac-toe"}, {"retention": retention.model_dump()})
    with (folder := RunFolder(tmp_path)).claim(config, None):
        for checkpoint in checkpoints:
            folder.save(checkpoint)
    assert sorted(int(path.stem) for path in tmp_path.glob("checkpoints/*")) == [4, 5, 6]
    games = [checkpoint.counters["games"] for checkpoint in checkpoints]
    firsts = [min(g for g in games if g >= mark) for mark in range(300, games[-1] + 1, 300)]
    kept = sorted(tmp_path.glob("leagues/*"))
    assert [int(path.stem) for path in kept] == firsts != []
    assert league.load(kept[0]).advise().move


def tracked(uri, folder, run_id, key):
    return sorted(p.value for p in MlflowRun(uri, folder)._client.get_metric_history(run_id, key))


def test_a_silent_tracking_server_stalls_nothing_and_loses_nothing(run, cli, monkeypatch):
    """The server takes connections and never answers, for as long as the training lasts."""
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "500")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    earlier, calls = len(measures(run)), []
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)

        def watch(progress):
            if not calls:
                calls.append(server.accept()[0])
            if progress.games >= 1200:
                server.close()
                calls[0].close()

        uri = f"http://127.0.0.1:{server.getsockname()[1]}"
        result = train(run, 1200, watch, **{"tracking.uri": uri})
    assert (result.games >= 1200, result.mlflow_run_id) == (True, None)
    assert "did not take the run" in cli("sync", run).refusal

    uri = f"sqlite:///{run / 'mlflow.db'}"
    run_id = cli("sync", run, "--tracking-uri", uri, "--json").json["mlflow_run_id"]
    logged = [m["total/games"] for m in measures(run)]
    assert len(logged) > earlier
    assert tracked(uri, run, run_id, "total/games") == sorted(logged)


def test_each_point_arrives_once_through_outages_and_lost_answers(run, monkeypatch):
    log, is_down, failures = MlflowRun.log, threading.Event(), itertools.count()

    def unreliable(self, points):
        if not is_down.is_set():
            return log(self, points)
        if next(failures) % 2:
            log(self, points)
        raise ConnectionError("down")

    monkeypatch.setattr(MlflowRun, "log", unreliable)
    monkeypatch.setattr(tracking, "_RETRY_SECONDS", 0.01)
    with (run / "metrics.jsonl").open("a") as file:
        file.write('{"step": 1, "time": 1, "metr')  # As a kill leaves it.
    with tracking.Tracker(run, TrackingConfig(), {}, {}) as tracker:
        for step in range(30):
            (is_down.set if 10 <= step < 20 else is_down.clear)()
            tracker.log(step, {"probe": step})
            if step == 15:
                wait_until(lambda: next(failures) > 20)
    assert tracked(None, run, tracker.run_id, "probe") == list(range(30))


def test_a_kill_while_the_database_is_made_leaves_none(tmp_path, monkeypatch):
    def half_made(uri):
        open(uri.removeprefix("sqlite:///"), "w").close()
        raise KeyboardInterrupt

    monkeypatch.setattr(mlflow_store, "_client", half_made)
    with pytest.raises(KeyboardInterrupt):
        MlflowRun(None, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_league_loads_from_its_mlflow_run(run, cli, monkeypatch):
    status = train(run, 400)
    spec = f"runs:/{status.mlflow_run_id}"
    assert "set MLFLOW_TRACKING_URI" in cli("advise", spec).refusal
    monkeypatch.setenv("MLFLOW_TRACKING_URI", status.mlflow_uri)
    assert cli("advise", spec, "--json").json == cli("advise", run, "--json").json
    assert "not found" in cli("advise", "runs:/" + "0" * 32).refusal
    assert "has no other.safetensors" in cli("advise", f"{spec}/other.safetensors").refusal
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{run}/typo.db")
    assert "no MLflow database" in cli("advise", spec).refusal
    assert not (run / "typo.db").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "gs://bucket/run"], "gs:// is not supported"),
        (["--out", "s3://"], "s3://BUCKET/FOLDER"),
        (["--out", "s3://key:secret@bucket/run"], "s3://BUCKET/FOLDER"),
        (["--out", "runtime_resources/working_dir_files/x/run"], "which Ray deletes"),
        (["--set", "cluster={workers: 0, learners: 2}"], "several learners need Ray"),
        (["--set", "cluster={workers: 2, min_workers: 3}"], "min_workers must not be above"),
        (["--set", "cluster.learner_gpus=2"], "one GPU at most"),
        (["--set", "cluster.learners=9", "--set", "learner.batch_size=8"], "which they share"),
        (["--set", "retention.checkpoints=1"], "retention.checkpoints"),
    ],
)
def test_a_place_or_plan_that_cannot_work_is_refused(
    cli, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert message in cli("train", "tic-tac-toe", "--out", "run", *arguments).refusal
    assert not list(tmp_path.iterdir())


def test_the_tracking_link_of_version_1_is_read():
    stored = {"version": 1, "uri": "http://mlflow:5000", "run_id": "abc", "sent_bytes": 7}
    assert tracking.Link.parse(json.dumps(stored).encode()) == ("http://mlflow:5000", "abc", 7)
