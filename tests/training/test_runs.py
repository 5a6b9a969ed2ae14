"""Run folders: resuming, tracking, and what is refused."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import league
from league.recipes.presets import merge, presets, resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.tracking.mlflow_store import MlflowRun
from league.training.learner import Learner
from league_base.outputs import run_holding
from support.leagues import runner_after
from support.processes import isolated

SMALL = {"cluster.workers": 0, "population.snapshot_steps": 10}


def train(folder, games, **overrides):
    return league.train("tic-tac-toe", folder, overrides=SMALL | {"max_games": games} | overrides)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished") / "run"
    train(folder, 600)
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved run")


def test_a_restored_learner_takes_the_same_next_steps(tmp_path):
    runner, folder = runner_after("tic-tac-toe", 600, **SMALL), RunFolder(tmp_path)
    folder.save(runner.checkpoint())
    config = resolve_config({"game": "tic-tac-toe"}, SMALL)
    learners = runner._learner, Learner(config, recipe_for(config), folder.resumable())
    parameters = runner._learner.parameters()
    frozen = {name: weights.copy() for name, weights in parameters.snapshot.items()}
    rollout = runner._self_play.play(parameters)
    for learner in learners:
        learner.add_and_train(rollout, parameters.version)
    original, restored = (learner.checkpoint() for learner in learners)
    assert original.counters["learner_steps"] > parameters.version
    assert original.facts == restored.facts
    np.testing.assert_equal(original.arrays, restored.arrays)
    parts = {name.partition("/")[0] for name in restored.arrays}
    assert parts == {"weights", "optimiser", "standings", "snapshots"}
    np.testing.assert_equal(original.chunks, restored.chunks)
    np.testing.assert_equal(parameters.snapshot, frozen)


def test_resuming_continues_the_counters_and_the_mlflow_run(run, cli):
    before = cli("status", run, "--json").json
    after = train(run, 1200)
    assert after.games >= 1200 > before["games"] >= 600
    assert after.learner_steps > before["learner_steps"] > 0
    assert (after.mlflow_uri, after.mlflow_run_id) == (
        before["mlflow_uri"],
        before["mlflow_run_id"],
    )
    client, run_id = MlflowRun(None, run)._client, after.mlflow_run_id
    tracked = client.get_run(run_id)
    assert tracked.info.status == "FINISHED"
    assert tracked.data.params["population.snapshot_steps"] == "10"
    wanted = ["loss/policy", "per_second/games", "distance/member_1", "payoff/0_against_0"]
    assert {*wanted, "strength/puzzles_solved"} <= tracked.data.metrics.keys()
    games = {point.value for point in client.get_metric_history(run_id, "total/games")}
    assert {0, before["games"], after.games} <= games
    artifact = client.download_artifacts(run_id, "league.safetensors", str(run.parent))
    assert league.load(artifact).advise("5") == league.load(run).advise("5")


def test_elo_against_earlier_snapshots_carries_on_after_a_resume(run):
    before, shown = league.status(run).strength["elo"], []
    league.train("tic-tac-toe", run, overrides=SMALL | {"max_games": 1200}, progress=shown.append)
    assert shown[0].strength["elo"] == before > 0
    client, status = MlflowRun(None, run)._client, league.status(run)
    history = client.get_metric_history(status.mlflow_run_id, "strength/elo")
    assert {0, before, status.strength["elo"]} <= {point.value for point in history}


def test_a_damaged_anchor_costs_only_the_rating(run, caplog):
    (run / "anchor.safetensors").write_bytes(b"cut short")
    assert train(run, 700).games >= 700
    assert "Elo counts from 0 again" in caplog.text


def test_an_exported_league_advises_as_its_run_does(run, cli, tmp_path):
    file = tmp_path / "team.safetensors"
    assert cli("export", run, file, "--json").json["bytes"] == file.stat().st_size
    assert cli("advise", file, "--json").json == cli("advise", run, "--json").json
    assert "--force" in cli("export", "untrained:tic-tac-toe", file).refusal
    assert league.load(file).advise() == league.load(run).advise()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["connect-four"], "holds another run (game is tic-tac-toe, not connect-four"),
        (["tic-tac-toe", "--seed", 5], "seed is 0, not 5"),
        (["tic-tac-toe", "--set", "learner.reuze=1"], "Did you mean 'learner.reuse'"),
        (["tic-tac-toe", "--set", "members=2"], "Did you mean 'population.members'"),
        (["tic-tac-toe", "--minutes", 0], "'minutes' is 0"),
        (["tic-tac-to"], "Did you mean 'tic-tac-toe'"),
    ],
)
def test_a_refused_training_changes_nothing(run, cli, arguments, message):
    before = contents(run)
    assert message in cli("train", *arguments, "--out", run).refusal
    assert contents(run) == before


def test_a_folder_of_other_files_is_refused(tmp_path, cli):
    (tmp_path / "thesis.tex").write_text("mine")
    assert "holds other files" in cli("train", "tic-tac-toe", "--out", tmp_path).refusal
    assert "not a run folder" in cli("status", tmp_path).refusal
    assert contents(tmp_path) == {tmp_path / "thesis.tex": b"mine"}


def test_a_run_from_a_users_config_resumes_after_its_games_preset_has_changed(
    tmp_path, monkeypatch
):
    mine = {"game": "tic-tac-toe", **SMALL}
    league.train(mine, tmp_path, overrides={"max_games": 100})
    retuned = {"network.width": 24, "population.members": 2}
    monkeypatch.setitem(presets(), "tic-tac-toe", merge(presets()["tic-tac-toe"], retuned))
    assert league.train(mine, tmp_path, overrides={"max_games": 400}).games >= 400
    with pytest.raises(league.InputError, match="holds another run"):
        league.train(mine | retuned, tmp_path)


def test_a_config_file_needs_only_its_game_however_it_was_saved(tmp_path):
    file = tmp_path / "mine.YML"
    file.write_text("\n# Mine\nGame: Tic_Tac_Toe\n", encoding="utf-8-sig", newline="\r\n")
    status = league.train(file, tmp_path / "run", overrides={"cluster.workers": 0, "max_games": 1})
    assert (status.game, status.games > 0) == ("tic-tac-toe", True)


def test_puzzles_and_openings_log_to_the_run(run, cli):
    page = run.parent / "report.html"
    solved = cli("puzzles", run, "--limit", 9, "--log", "--report", page, "--json").json["solved"]
    gain = cli("openings", run, "--depth", 1, "--seeds", 2, "--log", "--json").json["elo"]
    client, run_id = MlflowRun(None, run)._client, league.status(run).mlflow_run_id
    metrics = client.get_run(run_id).data.metrics
    assert (metrics["puzzles/selector"], metrics["openings/elo"]) == (solved["selector"], gain)
    assert (run / "artifacts" / run_id / "artifacts/report.html").read_text() == page.read_text()


@pytest.mark.extended
def test_the_ui_serves_the_run(run):
    ask = (
        "import urllib.request as r; print(r.urlopen('http://127.0.0.1:5000/api/2.0/mlflow/runs/get"
        f"?run_id={league.status(run).mlflow_run_id}').read())"
    )
    script = 'setsid "$1" -m league ui "$2" & until "$1" -c "$3"; do sleep 2; done; kill -- -$!'
    command = isolated("timeout", 300, "bash", "-c", script, "-", sys.executable, run, ask)
    assert (
        "strength/puzzles_solved" in subprocess.run(command, capture_output=True, text=True).stdout
    )


def test_the_writer_of_users_files_knows_every_part_of_a_run(run):
    assert [path for path in run.rglob("*") if not run_holding(path)] == []
