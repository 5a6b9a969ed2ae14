"""A resume keeps the run's settings, and what was fitted to weights that have not changed."""

import shutil
import signal
from dataclasses import replace

import pytest
import yaml

import league
from league.api.train.setup import set_up
from league.population.specialists import Specialists, Specialty
from league.recipes import presets
from league.recipes.registry import recipe_for, recipe_name
from league.storage.run_folder import RunFolder
from league.tracking.tracker import Tracker
from league.training import loop
from league.training.config import TrainConfig

GIVEN = {
    "cluster.workers": 0,
    "max_games": 100,
    "checkpoint_seconds": 99,
    "retention.checkpoints": 10,
    "play.exploration": 3,
    "population.members": 2,
    "population.roles": ["main", "optimist"],
    "population.calibration_positions": 4,
    "self_play.games": 16,
    "replay.minimum": 50,
    "learner.reuse": 8,
    "tracking.tags": {"study": "one"},
}
RECIPE = type(recipe_for(TrainConfig.parse({"game": "tic-tac-toe"})))


@pytest.fixture(scope="module", autouse=True)
def _without_mlflow():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tracker, "_catch_up", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """It is calibrated, and has a specialist."""
    folder = RunFolder(tmp_path_factory.mktemp("finished") / "run")
    league.train("tic-tac-toe", folder.path, overrides=GIVEN)
    specialists = Specialists((Specialty("0" * 16, "corner", 1, [1, 0]),))
    assert folder.amend(replace(folder.league(), specialists=specialists))
    assert folder.league().mixture_weights
    return folder.path


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def settings(run):
    return yaml.safe_load((run / "config.yaml").read_text())


def checkpoints(run):
    return sorted(path.name for path in (run / "checkpoints").iterdir())


def tuning(run):
    team = RunFolder(run).league()
    return team.mixture_weights, team.specialists, league.status(run).strength


@pytest.mark.parametrize("source", ["tic-tac-toe", {"game": "tic-tac-toe"}, "config.yaml"])
def test_every_setting_holds_until_it_is_given_anew(run, source):
    source, expected = run / source if source == "config.yaml" else source, settings(run)
    league.train(source, run, overrides={"play.exploration": 2, "learner.reuse": 6})
    for games in 200, 300, 400:
        league.train(source, run, overrides={"max_games": games})
    changes = {"play.exploration": 2, "learner.reuse": 6, "max_games": 400}
    assert settings(run) == presets.merge(expected, changes)
    assert RunFolder(run).league().config.play.exploration == 2
    assert len(checkpoints(run)) == 4


def test_a_file_gives_anew_only_what_has_changed_in_it(run):
    file = {"game": "tic-tac-toe", "retention": {"checkpoints": 3}, "play": {"exploration": 1}}
    league.train(file, run, overrides={"retention.checkpoints": 20})
    league.train(file | {"play": {"exploration": 2}}, run)
    now = settings(run)
    assert (now["retention"]["checkpoints"], now["play"]["exploration"]) == (20, 2)


def test_a_finished_run_is_left_as_it_is(run, caplog):
    def state():
        return tuning(run), checkpoints(run), RunFolder(run).series.seconds(), league.status(run)

    before = state()
    league.train("tic-tac-toe", run)
    assert state() == before
    assert "has reached max_games=100" in caplog.text


def test_a_stop_before_any_step_loses_nothing(run, monkeypatch):
    def interrupted(*_):
        signal.raise_signal(signal.SIGINT)

    before = tuning(run)
    monkeypatch.setattr(loop.StopRequest, "listen", _then(loop.StopRequest.listen, interrupted))
    league.train("tic-tac-toe", run, overrides={"max_games": None})
    assert tuning(run) == before


def _then(first, second):
    """`second` follows the second call of `first`, which comes once the runner is up."""
    calls = []

    def both(self):
        first(self)
        calls.append(self)
        if len(calls) == 2:
            second()

    return both


def test_new_weights_drop_the_specialists_and_are_calibrated_again(run):
    before = tuning(run)
    league.train("tic-tac-toe", run, overrides={"max_games": 300})
    shares, specialists, _ = tuning(run)
    assert shares not in (None, before[0]) and not specialists


def test_ctrl_c_ends_a_calibration_which_the_next_call_makes_up(run, monkeypatch, caplog):
    def calibrate(self, team):
        signal.raise_signal(signal.SIGINT)
        pytest.fail("it went on")

    with monkeypatch.context() as patch:
        patch.setattr(RECIPE, "calibrate", calibrate)
        stopped = league.train("tic-tac-toe", run, overrides={"max_games": 300})
    assert "Calibration was stopped" in caplog.text and not RunFolder(run).league().mixture_weights
    assert league.train("tic-tac-toe", run) == stopped and RunFolder(run).league().mixture_weights


def test_a_run_too_short_to_calibrate_says_so(tmp_path, caplog):
    overrides = GIVEN | {"population.calibration_positions": 5000}
    league.train("tic-tac-toe", tmp_path, overrides=overrides)
    assert "too short to calibrate" in caplog.text


@pytest.fixture
def replaced_preset(monkeypatch):
    """`chess` has become another recipe, with a section of its own."""
    old = next(v for v in presets.presets().values() if v["game"] == "chess" and "play" in v)
    new = {"game": "chess", "recipe": "student-of-games", "minutes": 7, "sound": {"queries": 9}}
    known = {"chess": new, "chess-alphazero": old | {"minutes": 33}}
    for module in "league.recipes.presets", "league.api.train.setup":
        monkeypatch.setattr(f"{module}.presets", lambda: known)


@pytest.mark.usefixtures("replaced_preset")
def test_a_run_resumes_although_its_preset_has_changed_wholly(fixtures, tmp_path):
    run = shutil.copytree(fixtures / "runs/chess-v2", tmp_path / "run")
    for steps, source in (14, "chess"), (30, run / "config.yaml"), (50, "chess"):
        assert league.train(source, run, overrides={"max_steps": steps}).learner_steps >= steps
    now = TrainConfig.parse(settings(run))
    assert (recipe_name(now), now.network.features, now.sound["queries"]) == ("alphazero", 2, 2)
    assert (now.retention.checkpoints, now.play.exploration) == (7, 3)


@pytest.mark.usefixtures("replaced_preset")
def test_a_warm_start_takes_the_preset_of_its_parents_recipe(fixtures, tmp_path, caplog):
    config = set_up("chess", {}, fixtures / "runs/chess-v2", RunFolder(tmp_path)).config
    assert (recipe_name(config), config.minutes, config.network.width) == ("alphazero", 33, 8)
    assert "parent's recipe is alphazero" in caplog.text


def test_no_stored_league_names_a_folder_of_this_machine(finished, tmp_path):
    (book := tmp_path / "book.csv").write_text("moves\n5\n")
    overrides = GIVEN | {"self_play.book": str(book)}
    status = league.train("tic-tac-toe", tmp_path / "child", parent=finished, overrides=overrides)
    assert status.parent == str(finished)
    league.export(tmp_path / "child", tmp_path / "team.safetensors")
    league.join(finished, tmp_path / "child", out=tmp_path / "joined.safetensors")
    files = list(tmp_path.rglob("*.safetensors"))
    assert len(files) > 5
    assert not [file for file in files if str(tmp_path.parent).encode() in file.read_bytes()]
    assert RunFolder(tmp_path / "child").league().parent["league"] == "run"
