"""Whole studies, at a tiny size."""

import csv
import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import league
from league.tracking.mlflow_store import MlflowRun
from league.training.runner import LocalRunner
from support.processes import LEAGUE, isolated, wait_until

SMALL = {"max_simulations": 3000, "self_play.games": 16, "retention.series": 0}
SMALL |= {"replay.minimum": 50, "learner.batch_size": 32, "population.members": 2}
SIZES = {"seeds": 2, "limit": 8, "simulations": 8, "games": 2}
ARGUMENTS = ["tic-tac-toe", *(f"--{key}={value}" for key, value in SIZES.items())]
ARGUMENTS += [f"--set={key}={value}" for key, value in SMALL.items()]
FIGURES = "by_team_size", "by_simulations", "by_rule", "by_solvers", "agreement", "by_opening"
FIGURES += ("comparisons",)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies") / "first"
    return folder, league.study("tic-tac-toe", out=folder, overrides=SMALL, workers=1, **SIZES)


def tables(folder):
    return {path.name: path.read_text() for path in folder.glob("*.csv")}


def versions(folder, pattern):
    return {path: path.stat().st_mtime_ns for path in folder.glob(pattern)}


def test_four_arms_are_trained_alike_and_every_point_is_exported(finished):
    folder, result = finished
    arms = result["arms"]
    assert list(arms) == ["single", "homogeneous", "azdb", "diverse"]
    assert [arm["members"] for arm in arms.values()] == [1, 2, 2, 2]
    assert arms["homogeneous"]["population"]["diversity_weight"] == 0
    assert arms["azdb"]["population"]["diversity_weight"] > 0
    for run in (run for arm in arms.values() for run in arm["runs"]):
        assert 3000 <= league.status(folder / run).simulations < 3000 + 16 * 16 * 8
    for name in FIGURES:
        rows = list(csv.DictReader((folder / f"{name}.csv").open()))
        assert rows == [{key: str(cell) for key, cell in row.items()} for row in result[name]]
        assert rows and all(row["low"] <= row["value"] <= row["high"] for row in result[name])
    assert json.loads((folder / "results.json").read_text()).items() <= result.items()
    page = (folder / "report.html").read_text()
    assert page.index("What can be concluded") < page.index("What cannot") < page.index("<img")
    assert page.count("<img") == len(list(folder.glob("figures/*.svg"))) == len(FIGURES)


def test_the_runs_and_the_result_are_in_one_experiment(finished):
    folder, result = finished
    client = MlflowRun(None, folder)._client
    runs = client.search_runs([client.get_experiment_by_name("first").experiment_id])
    metrics = {run.info.run_name: run.data.metrics for run in runs}
    assert {run for arm in result["arms"].values() for run in arm["runs"]} < metrics.keys()
    assert metrics["results"]["azdb/solved"] == result["arms"]["azdb"]["solved"]["value"]


@pytest.mark.slow
def test_a_killed_study_loses_nothing_and_ray_gives_the_same_tables(finished, tmp_path):
    command = isolated(*LEAGUE, "study", *ARGUMENTS, "--out", folder := tmp_path / "again")
    with subprocess.Popen([*command, "--workers=1"], stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(list(folder.glob("*/run.json"))) >= 6, process)
        process.kill()
    runs = [path.parent.name for path in folder.glob("*/finished.json")]
    done = {**versions(folder, "puzzles.csv")}
    for run in runs:
        done |= versions(folder, f"{run}/*.*")
    assert 5 <= len(runs) < 8
    resumed = subprocess.run([*command, "--workers=2", "--json"], capture_output=True, text=True)
    assert resumed.returncode == 0, resumed.stderr
    assert done == {path: path.stat().st_mtime_ns for path in done}
    assert tables(folder) == tables(finished[0])
    assert json.loads(resumed.stdout)["arms"] == finished[1]["arms"]


def test_the_same_command_repeats_no_work_and_another_is_refused(finished, cli, tmp_path):
    folder = shutil.copytree(finished[0], tmp_path / "copy")
    command = ["study", *ARGUMENTS, "--workers=1", "--out", folder]
    before = versions(folder, "*/*.safetensors")
    for change in "--set=max_simulations=4000", "--arm=azdb:learner.reuse=1":
        assert "holds another study" in cli(*command, change).refusal
    assert "8 of 8 runs are trained" in cli(*command).err
    assert (versions(folder, "*/*.safetensors"), tables(folder)) == (before, tables(finished[0]))
    (folder / "agreement.csv").write_text("my notes")
    assert "--force" in cli(*command).refusal


def test_trained_leagues_are_sorted_into_arms(finished, cli, tmp_path):
    folder, trained = finished
    runs = [folder / f"{arm},seed={seed}" for arm in ("azdb", "single") for seed in range(2)]
    sizes = "--simulations=8", "--games=2", "--puzzles", folder / "puzzles.csv", "--workers=1"
    other = f"other={folder / 'homogeneous,seed=0'}"
    result = cli("study", *runs, other, *sizes, "--out", tmp_path / "given", "--json").json
    assert list(result["arms"]) == ["single", "azdb", "other"]
    for name in FIGURES[:-1]:
        ours, theirs = ([r for r in each[name] if r["arm"] == "azdb"] for each in (result, trained))
        assert ours == theirs
    assert "Nothing is concluded about other" in result["conclusions"]["open"][0]
    twice = cli("study", runs[0], runs[0], *sizes, "--out", tmp_path / "twice")
    assert "the same network" in twice.refusal


def test_puzzles_that_a_scored_league_made_are_refused(finished, cli, tmp_path):
    run, file = finished[0] / "azdb,seed=0", tmp_path / "own.csv"
    assert cli("make-puzzles", run, "--count", 2, "--out", file).code == 0
    for source in run, league.export(run, tmp_path / "half.safetensors", half=True):
        refusal = cli("study", source, "--puzzles", file, "--out", tmp_path / "study").refusal
        assert "made the puzzles" in refusal
    assert "network-" not in (finished[0] / "puzzles.csv").read_text()


def test_a_study_of_version_1_opens(fixtures, tmp_path):
    from league.api.study.folder import StudyFolder
    from league_base.outputs import Writer

    folder = StudyFolder(
        shutil.copytree(fixtures / "study-v1", tmp_path / "s"), Writer("study"), []
    )
    assert folder.record["arms"]["single"]["population.members"] == 1
    (kept,) = Path(folder.path, "measures").iterdir()
    assert folder.measures(kept.stem)["members/alone"].ndim == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kuhn"], "perfect information"),
        (["tic-tac-toe", "--seeds", 0], "at least one seed"),
        (["tic-tac-toe", "--minutes", 0], "above 0"),
        (["tic-tac-toe", "--only", "azbd"], "azdb"),
        (["tic-tac-toe", "--rule", "joint"], "cannot follow"),
        (["tic-tac-toe", "--arm", "wide:network.widht=8"], "network.width"),
        (["tic-tac-toe", "--arm", "long:max_games=9"], "same in every arm"),
        (["tic-tac-toe", "--arm", "<b>:network.width=8"], "cannot name an arm"),
        (["tic-tac-toe", "--puzzles", "absent.csv"], "no puzzle file"),
        (["tic-tac-toe", "builtin:connect-four"], "of one game"),
    ],
)
def test_a_bad_study_is_refused_before_any_work(cli, tmp_path, arguments, message):
    assert message in cli("study", *arguments, "--out", tmp_path / "study").refusal
    assert not (tmp_path / "study").exists()


@pytest.mark.extended
def test_puzzles_made_on_ray_are_those_of_one_process(tmp_path):
    here, there = tmp_path / "here.csv", tmp_path / "there.csv"
    league.make_puzzles("tic-tac-toe", here, count=25)
    making = "make-puzzles", "tic-tac-toe", "--count=25", "--workers=2", "--out", there
    subprocess.run(isolated(*LEAGUE, *making), check=True)
    assert here.read_text() == there.read_text()


def test_ctrl_c_in_one_run_stops_the_whole_study(monkeypatch, tmp_path):
    advance = LocalRunner.advance

    def interrupted(runner):
        advance(runner)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(LocalRunner, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        league.study("tic-tac-toe", out=tmp_path, overrides=SMALL, workers=1, **SIZES)
    (run,) = tmp_path.glob("*,seed=*")
    assert league.status(run).simulations > 0 and not (run / "finished.json").exists()
