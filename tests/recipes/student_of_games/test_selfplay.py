"""Sound self-play: what it stores, and that it learns."""

import json
import subprocess

import numpy as np
import pytest

import league
from league.recipes.presets import presets, resolve_config
from league.recipes.registry import recipe_for
from league.recipes.student_of_games.samples import TABLE
from league.storage.league_file import pack_league
from league.training.learner import Learner
from support.leagues import runner_after, swap_hands
from support.processes import LEAGUE, isolated, measures


def self_play(game, **overrides):
    config = resolve_config({"game": game, "self_play.games": 32}, overrides)
    method = recipe_for(config)
    return method.self_play(np.random.default_rng(0)), Learner(config, method, None).parameters()


def test_no_search_sees_the_private_states_that_were_dealt():
    (dealt, parameters), (swapped, _) = self_play("kuhn"), self_play("kuhn")
    swap_hands(swapped)
    first, second = (player.play(parameters).samples[TABLE] for player in (dealt, swapped))
    np.testing.assert_equal(first, second)


def test_queries_and_their_own_queries_are_solved_and_stored():
    def samples_by_ply(**sound):
        player, parameters = self_play("liars-dice", search={"simulations": 1}, sound=sound)
        return [len(player.play(parameters).samples[TABLE]["state"]) for _ in range(2)]

    assert samples_by_ply(queries=0) == [64, 64]  # Each seat searches for itself.
    plain, recursive = (samples_by_ply(queries=2, recursive_queries=q) for q in (0, 0.9))
    assert plain[0] == recursive[0] == 3 * 64
    assert recursive[1] > plain[1] + 64


def test_a_stored_value_is_that_of_the_stored_ranges():
    """After a bet in Kuhn poker the caller's best reply, and so its worth, is plain arithmetic."""
    player, parameters = self_play("kuhn", sound={"expansions_per_update": 0.005})
    samples = player.play(parameters).samples[TABLE]
    rows = samples["state"][:, 0] == player._game.replay(moves="r")[0]
    assert rows.sum() > 10
    wins = np.sign(np.arange(3)[:, None] - np.arange(3))
    bettor = samples["beliefs"][rows, 0]
    calling = 2 * (bettor @ wins.T) / samples["compatible"][rows, 1]
    is_met = samples["compatible"][rows, 1] > 0.01
    errors = samples["evs"][rows, 1] - np.maximum(calling, -1)
    assert np.abs(errors[is_met]).max() < 0.05


def test_outcomes_are_targets_for_the_private_states_really_held():
    player, parameters = self_play("kuhn", sound={"queries": 0, "outcome_share": 1})
    player.play(parameters)
    rollout = player.play(parameters)
    samples = rollout.samples[TABLE]
    rows = samples["has_target"].sum(axis=(1, 2)) == 2
    assert rows.sum() == 2 * len(rollout.results.payoffs) > 0
    held, evs = samples["has_target"][rows].argmax(axis=2), samples["evs"][rows].sum(axis=2)
    np.testing.assert_array_equal(evs[::2, 0], rollout.results.payoffs)
    np.testing.assert_array_equal(evs[:, 0], -evs[:, 1])
    is_showdown = np.abs(evs[:, 0]) == 2
    assert ((held[:, 0] > held[:, 1]) == (evs[:, 0] > 0))[is_showdown].all()


def test_exploration_plays_moves_that_the_search_would_not():
    def runs_from_land(share):
        player, parameters = self_play(
            "stormy-fate", sound={"random_moves": share}, self_play={"records": True}
        )
        games = "".join(player.play(parameters).records for _ in range(4)).splitlines()
        return sum(json.loads(game)["moves"] == "land run" for game in games)

    assert runs_from_land(0) == 0
    assert runs_from_land(1) > 8


@pytest.mark.parametrize("preset", ["stormy-fate", "kuhn", "leduc", "liars-dice", "glasses"])
def test_each_preset_trains_against_its_snapshots_too(preset):
    small = {
        "self_play.games": 4,
        "search.simulations": 2,
        "sound.expansions_per_update": 1,
        "replay.minimum": 16,
        "learner": {"batch_size": 16, "reuse": 1},
        "population": {"snapshot_steps": 1, "snapshot_share": 0.5},
    }
    runner = runner_after(presets()[preset]["game"], 12, **small)
    assert runner._self_play._pairing.snapshot is not None
    assert runner.counters["learner_steps"] > 2
    assert 0 < runner.league().standings["payoff_games"].sum() < runner.counters["games"]


@pytest.mark.slow
def test_gtcfr_self_play_learns_tic_tac_toe(tmp_path):
    def exploitability(games):
        path = tmp_path / f"{games}.safetensors"
        path.write_bytes(pack_league(runner_after("tic-tac-toe", games, search="gtcfr").league()))
        return league.exploit(path, simulations=48, member=0).exploitability

    assert exploitability(0) >= 0.5  # A best response beats it from at least one seat.
    assert exploitability(4000) == 0


@pytest.mark.slow
def test_leduc_trains_on_ray_and_its_exploitability_is_tracked_as_it_falls(tmp_path):
    options = ["--set", "max_games=300", "--set", "cluster.workers=1", "--json"]
    command = isolated(*LEAGUE, "train", "leduc", "--out", tmp_path / "run", *options)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    status = json.loads(done.stdout)
    first, *_, last = (row["strength/exploitability"] for row in measures(tmp_path / "run"))
    assert last == status["strength"]["exploitability"] < first / 2
    measured = league.exploit(tmp_path / "run", simulations=100, member=0).exploitability
    assert measured == pytest.approx(last)
    assert status["mlflow_run_id"] is not None
