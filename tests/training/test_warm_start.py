"""`train --from`, changes on resuming, equal budgets, and the series of leagues."""

import json
import shutil

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.storage.series import least_missed
from league.tracking.mlflow_store import MlflowRun
from league.training.warm_start import first_checkpoint

LOCAL = {"cluster.workers": 0}
UNLIKE_THE_PRESET = {
    "network.width": 48,
    "population.members": 2,
    "population.roles": ["main", "optimist"],
    "population.calibration_positions": 16,
    "play.exploration": 3.0,
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parent") / "run"
    league.train("tic-tac-toe", folder, overrides=LOCAL | UNLIKE_THE_PRESET | {"max_steps": 300})
    return folder


def child_of(parent, folder, game="tic-tac-toe", **overrides):
    return league.train(game, folder, parent=parent, overrides=LOCAL | overrides)


def test_with_no_steps_it_gives_its_parents_advice_and_leaves_the_parent_alone(
    parent, tmp_path, cli
):
    before = contents(parent)
    settings = "--set", "cluster.workers=0", "--set", "max_games=1"
    status = cli("train", "tic-tac-toe", "--from", parent, "--out", tmp_path, *settings, "--json")
    assert status.json["games"] > 0 == status.json["learner_steps"]
    assert "Starting self-play" in status.err
    assert status.json["parent"] == league.status(tmp_path).parent == str(parent)
    assert json.loads((tmp_path / "run.json").read_text())["parent"]["league"] == str(parent)
    assert open_league(tmp_path).mixture_weights == open_league(parent).mixture_weights is not None
    for asked in {}, {"member": 1}, {"rule": "lcb"}:
        old, new = (league.load(run).advise("5", **asked) for run in (parent, tmp_path))
        assert old == new
    assert contents(parent) == before


@pytest.mark.parametrize(("name", "asked"), [("connect-four", {}), ("leduc", {"hand": "Ks"})])
def test_a_shipped_league_is_a_parent(name, asked, tmp_path):
    shipped = league.load(f"builtin:{name}")
    child_of(shipped, tmp_path, name, max_steps=0)
    asked = asked | {"simulations": 50, "seed": 0} if asked else {"simulations": 50}
    assert league.load(tmp_path).advise(**asked) == shipped.advise(**asked)


def test_new_members_begin_as_member_0_and_the_others_as_themselves(parent, tmp_path):
    child_of(parent, tmp_path, max_steps=0, **{"population.members": 4})
    old, new = open_league(parent), open_league(tmp_path)
    assert new.members == 4
    np.testing.assert_array_equal(new.weights["own_head"], old.weights["own_head"][[0, 1, 0, 0]])
    np.testing.assert_array_equal(new.weights["embedding"], old.weights["embedding"])


def test_the_first_steps_move_the_weights_gently_and_the_run_resumes_without_its_parent(
    parent, tmp_path
):
    moved = shutil.copytree(parent, tmp_path / "parent")
    first = child_of(moved, tmp_path / "child", max_steps=30)
    old, new = (open_league(run).weights["embedding"] for run in (parent, tmp_path / "child"))
    assert 0 < np.linalg.norm(new - old) < 0.03 * np.linalg.norm(old)
    shutil.rmtree(moved)
    steps = first.learner_steps
    for source in moved, None:
        resumed = child_of(source, tmp_path / "child", max_steps=steps + 1)
        assert resumed.learner_steps > steps
        steps = resumed.learner_steps
    child_of(tmp_path / "child", tmp_path / "grandchild", max_steps=0)
    all_steps = open_league(tmp_path / "grandchild").parent["learner_steps"]
    assert all_steps == steps + open_league(parent).learner_steps


def test_a_variant_of_the_same_shape_is_taken_and_another_shape_is_not():
    def begin(parent, game):
        recipe = recipe_for(resolve_config({"game": game}))
        return first_checkpoint(open_league(f"untrained:{parent}"), recipe, {}).league()

    assert begin("go:size=5", "go:size=5,komi=2").game.komi == 2
    with pytest.raises(league.InputError, match="a game of the same shape as leduc"):
        begin("leduc", "leduc:ranks=4")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["connect-four"], "plays tic-tac-toe, and its weights mean nothing in connect-four"),
        (["tic-tac-toe", "--set", "network.width=64"], "network.width is 48, not 64"),
    ],
)
def test_a_parent_that_does_not_fit_is_refused(parent, tmp_path, cli, arguments, message):
    out = tmp_path / "run"
    assert message in cli("train", *arguments, "--from", parent, "--out", out).refusal
    assert not out.exists()


def test_a_run_cannot_be_its_own_parent(parent, cli):
    before = contents(parent)
    refusal = cli("train", "tic-tac-toe", "--from", parent, "--out", parent).refusal
    assert "began from random weights" in refusal
    assert contents(parent) == before


def test_a_resume_may_change_the_learning_rate(parent, tmp_path, caplog):
    run = shutil.copytree(parent, tmp_path / "run")
    changes = {"learner.learning_rate": 1e-5, "max_steps": league.status(run).learner_steps + 1}
    status = league.train("tic-tac-toe", run, overrides=LOCAL | UNLIKE_THE_PRESET | changes)
    last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])["metrics"]
    assert 0 < last["learner/rate"] <= 1e-5
    assert "goes on with learner.learning_rate=1e-05" in caplog.text
    tracked = MlflowRun(None, run)._client.get_run(status.mlflow_run_id)
    assert tracked.info.status == "FINISHED"
    assert float(tracked.data.tags["learner.learning_rate"]) == 1e-5
    assert RunFolder(run).series.seconds()[-1] > RunFolder(parent).series.seconds()[-1]


def test_a_run_stops_by_simulations(tmp_path):
    small = {"max_simulations": 20_000, "self_play.games": 16, "self_play.plies": 2}
    status = league.train("tic-tac-toe", tmp_path, overrides=LOCAL | small)
    assert 20_000 <= status.simulations < 22_000


def test_the_series_runs_from_the_first_weights_to_the_last(parent):
    series = RunFolder(parent).series
    steps = [series.league(seconds).learner_steps for seconds in series.seconds()]
    assert (steps[0], steps[-1]) == (0, league.status(parent).learner_steps)


def test_thinning_keeps_the_ends_and_leaves_no_wide_gap():
    kept = [0.0]
    for seconds in 1.25 ** np.arange(50):
        kept.append(seconds)
        if len(kept) > 10:
            kept.pop(least_missed(kept))
    assert (kept[0], kept[-1], len(kept)) == (0, 1.25**49, 10)
    assert np.diff(np.sqrt(kept)).max() < 0.25 * np.sqrt(kept[-1])
