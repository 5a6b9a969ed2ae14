"""What each released format stored still opens whole."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

import league
from league.recipes.presets import builtin_path, resolve_config
from league.recipes.registry import agent_for, recipe_for
from league.search.config import PlayConfig
from league.storage import league_file
from league.storage.run_folder import RunFolder
from league.training.config import TrainConfig
from league.training.learner import Learner


@pytest.mark.parametrize("name", ["tic-tac-toe", "kuhn"])
def test_a_version_1_run_resumes(name, fixtures, tmp_path):
    run = shutil.copytree(fixtures / f"runs/{name}-v1", tmp_path / "run")
    before = league.status(run)
    stored = RunFolder(run).newest_checkpoint()
    after = league.train(run / "config.yaml", run, overrides={"max_games": before.games + 100})
    assert after.learner_steps > before.learner_steps > 0
    newest = RunFolder(run).resumable()
    assert list(newest.chunks) == newest.chunk_names
    kept = {key for key in stored.arrays if not key.startswith("optimiser/step/")}
    assert kept <= newest.arrays.keys()


def test_a_version_2_checkpoint_of_a_tower_resumes_with_its_chunks_of_replay(fixtures):
    folder = RunFolder(fixtures / "runs/tower-v2")
    config, stored = TrainConfig.parse(folder.identity()["config"]), folder.resumable()
    learner = Learner(config, recipe_for(config), stored)
    assert list(stored.chunks) == ["moves-000000000000-000000000182"]
    assert learner.measures()["learner/replay_size"] == int(0.4 * 182)
    np.testing.assert_equal(learner.checkpoint().arrays, stored.arrays)
    assert (
        stored.arrays["weights/stem.norm.num_batches_tracked"]
        == learner.counters()["learner_steps"]
    )


@pytest.mark.parametrize("name", ["tic-tac-toe", "kuhn"])
def test_a_version_1_league_gives_the_advice_that_it_gave(name, fixtures):
    team = league.load(fixtures / f"runs/{name}-v1/league.safetensors")
    for case in json.loads((fixtures / f"runs/{name}-v1.advice.json").read_text()):
        advice = team.advise(**case["ask"])
        assert (advice.move, advice.member, advice.rule) == tuple(case["chosen"])
        assert advice.value == pytest.approx(case["value"], abs=0.02)


@pytest.mark.parametrize("name", ["holdem", "scotland-yard"])
def test_a_version_1_league_of_a_large_game_reads_its_features_as_it_did(name, fixtures):
    team = league.load(fixtures / f"leagues/{name}-v1.safetensors")
    for case in json.loads((fixtures / f"leagues/{name}-v1.advice.json").read_text()):
        advice = team.advise(**case["ask"], search={"by_rounds": False})  # As it searched then.
        assert advice.value == pytest.approx(case["value"], rel=0.02)


@pytest.mark.parametrize("name", ["chess", "go-9x9"])
def test_a_version_1_network_gives_the_outputs_that_its_release_gave(name, fixtures):
    agent = agent_for(league_file.read_league(fixtures / f"leagues/{name}-v1.safetensors"))
    then = json.loads((fixtures / f"leagues/{name}-v1.outputs.json").read_text())
    game, states = agent.game, agent.game.initial()
    for action in then["actions"]:
        states = game.step(states, np.array([action], np.int32))
    now = agent.evaluator(states, game.legal(states), np.ones(1, np.int32))
    assert now.values[0] == pytest.approx(then["value"], abs=2e-4)
    assert now.logits[0, :8] == pytest.approx(then["logits"], abs=2e-4)


def test_a_file_from_a_later_release_asks_for_an_upgrade(cli, tmp_path):
    header = {"format": league_file.FORMAT.name, "version": str(league_file.FORMAT.version + 1)}
    save_file({}, tmp_path / "team", header)
    assert "upgrade selfplay-league" in cli("advise", tmp_path / "team").refusal


def test_the_shipped_leagues_are_small():
    assert sum(f.stat().st_size for f in builtin_path("leduc").parent.iterdir()) < 15e6


def test_a_league_stored_without_settings_for_play_gets_its_presets(fixtures):
    chess = league_file.read_league(fixtures / "leagues/chess-v1.safetensors").config
    assert chess.play == resolve_config({"game": "chess"}).play != PlayConfig()
    noughts = league_file.read_league(fixtures / "runs/tic-tac-toe-v1/league.safetensors").config
    assert noughts.play == PlayConfig()


def test_a_version_2_league_keeps_its_roles_and_trust(fixtures):
    stored = league_file.read_league(fixtures / "leagues/roles-v2.safetensors")
    assert [stored.role_of(member) for member in range(3)] == ["main", "surprise", "optimist"]
    assert np.sum(stored.mixture_weights.policy, axis=1) == pytest.approx(1, abs=1e-3)
    advice = league.load(fixtures / "leagues/roles-v2.safetensors").advise("1425")
    assert (advice.move, advice.rule, advice.wdl) == ("3", "joint", (1, 0, 0))
