"""What each released format stored still opens whole."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import league
from league.agents.requests import MoveRequest
from league.recipes.presets import builtin_path
from league.recipes.registry import agent_for, recipe_for
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.evaluator import Queries
from league.storage import league_file
from league.storage.run_folder import RunFolder
from league.tracking.tracker import Tracker
from league.training.config import TrainConfig
from league.training.learner import Learner
from support.holdem import predicted_evs


@pytest.mark.parametrize("name", ["tic-tac-toe-v1", "kuhn-v1", "kuhn-v2", "holdem-v2"])
@pytest.mark.parametrize("by_preset", [True, False])
def test_an_older_run_resumes_with_all_its_replay(name, by_preset, fixtures, tmp_path, monkeypatch):
    monkeypatch.setattr(Tracker, "_catch_up", lambda *_: None)
    run = shutil.copytree(fixtures / "runs" / name, tmp_path / "run")
    source, before = name[:-3] if by_preset else run / "config.yaml", league.status(run)
    (stored,) = run.glob("checkpoints/*")
    raw = load_file(stored) | {k: a for f in run.glob("replay/*") for k, a in load_file(f).items()}
    assert league.train(source, run).games == before.games  # It had finished, and is upgraded.
    (chunk,) = RunFolder(run).resumable().chunks.values()
    columns = {key.rpartition("/")[2]: a for key, a in raw.items() if key.startswith("replay/")}
    columns = columns or {key: array for key, array in raw.items() if "/" not in key}
    np.testing.assert_equal(chunk, {k.replace("worth", "evs"): a for k, a in columns.items()})
    further = {"max_games": before.games + (1 if "holdem" in name else 100), "max_steps": None}
    assert league.train(source, run, overrides=further).learner_steps > before.learner_steps > 0


@pytest.mark.parametrize("name", ["leagues/mlp", "leagues/resnet", "leagues/tower", "runs/chess"])
def test_a_version_2_network_gives_the_outputs_that_its_release_gave(name, fixtures):
    """The chess run has features 2."""
    then = json.loads((fixtures / f"{name}-v2.outputs.json").read_text())
    team = league.load(fixtures / f"{name}-v2{'.safetensors' * name.startswith('leagues')}")
    now = team.evaluate(then["positions"])
    np.testing.assert_allclose(now.values, then["values"], atol=2e-4)
    np.testing.assert_allclose(np.asarray(now.policy)[:, :, :7], then["policy"], atol=2e-4)
    moves, mate = ("f3 e5 g4", "d8h4") if "chess" in name else ("1425", "3")
    assert team.advise(moves, simulations=200).move == mate


def test_an_older_league_is_exported_without_its_parents_folder(fixtures, tmp_path):
    older = fixtures / "leagues/mlp-v2.safetensors"
    assert b"/tmp/" in older.read_bytes()
    exported = league.export(older, tmp_path / "team.safetensors")
    assert b"/tmp/" not in exported.read_bytes()
    assert league_file.read_league(exported).parent["league"] == "mlp"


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
def test_a_version_1_league_gives_its_advice(name, fixtures):
    team = league.load(fixtures / f"runs/{name}-v1/league.safetensors")
    if name == "kuhn":
        assert team.advise("r", hand="K", purify=True, member=0).move == "c"
    else:
        assert team.advise("152", rule="lcb").move == "3"
        stored = team.advise("5", simulations=1)
        assert (stored.member, stored.rule) == (1, "opening")


@pytest.mark.parametrize("name", ["holdem", "scotland-yard"])
def test_a_version_1_league_of_a_large_game_reads_its_features_as_it_did(name, fixtures):
    agent = agent_for(league_file.read_league(fixtures / f"leagues/{name}-v1.safetensors"))
    rules, then = (
        agent.rules,
        json.loads((fixtures / f"leagues/{name}-v1.outputs.json").read_text()),
    )
    for moves, values in then.items():
        roots = Roots.fresh(rules, agent.game.replay(moves=moves)[None])
        if name == "holdem":
            evs = predicted_evs(agent.networks[0][0], roots.states, roots.beliefs)
            deals = roots.beliefs * rules.compatible(roots.states, roots.beliefs)
            evs -= (evs * deals).sum() / deals.sum()  # That release made the two sides cancel.
        else:
            queries = Queries.of(rules, roots.states, roots.beliefs, roots.members)
            evs = agent.search.evaluator.evs(queries)
        assert evs[0, 0, rules.possible(roots.states)[0, 0]][-4:] == pytest.approx(
            values, rel=1e-3, abs=1e-3
        )
        hand = rules.format_private(0, roots.beliefs[0, 0].argmax()) if moves != "taxi" else None
        assert agent.advise(MoveRequest(moves=moves, hand=hand, simulations=2)).candidates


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
    assert sum(f.stat().st_size for f in builtin_path("leduc").parent.iterdir()) < 20e6


def test_a_version_1_league_plays_by_frozen_settings(fixtures):
    chess = league_file.read_league(fixtures / "leagues/chess-v1.safetensors").config.play
    noughts = RunFolder(fixtures / "runs/tic-tac-toe-v1").league().config.play
    assert (chess.exploration, chess.prior_temperature, chess.forced_share) == (1.1, 1.8, 0.06)
    assert (noughts.exploration, noughts.prior_temperature) == (1.25, 1.1)


def test_a_version_2_league_keeps_its_roles_and_trust(fixtures):
    stored = league_file.read_league(fixtures / "leagues/roles-v2.safetensors")
    assert [stored.role_of(member) for member in range(3)] == ["main", "surprise", "optimist"]
    assert np.sum(stored.mixture_weights.policy, axis=1) == pytest.approx(1, abs=1e-3)
    advice = league.load(fixtures / "leagues/roles-v2.safetensors").advise("1425")
    assert (advice.move, advice.rule, advice.wdl) == ("3", "joint", (1, 0, 0))
