"""Training the two large games, and what their shipped leagues can do."""

import numpy as np
import pytest

import league
from league.api.play.loaded_league import LoadedLeague
from league.recipes.presets import builtin_path, presets, resolve_config
from league.recipes.registry import agent_for, recipe_for
from league.recipes.scotland_yard.baseline import score_against_baseline
from league.recipes.student_of_games.samples import TABLE
from league.storage.league_file import pack_league, read_league
from league.training.learner import Learner
from support.leagues import runner_after, swap_hands

SMALL = {"replay.minimum": 10, "learner.batch_size": 16, "learner.reuse": 1}
HOLDEM = SMALL | {"search.simulations": 3, "sound.odd_moves": 0.5, "sound.queries": 1}
HOLDEM |= {"population.members": 2, "network.width": 32}
TOWN = "scotland-yard:stations=40,rounds=4,reveals=2,detectives=2"


@pytest.mark.parametrize(
    ("game", "overrides"), [("holdem:stack=1200,blinds=100/100", HOLDEM), (TOWN, SMALL)]
)
def test_a_run_learns_resumes_and_plays(game, overrides, tmp_path):
    overrides = overrides | {"self_play.games": 4, "population.snapshot_share": 0.5}
    overrides["population.snapshot_steps"] = 1
    first = runner_after(game, 4, **overrides)
    second = runner_after(game, 12, first.checkpoint(), **overrides)
    assert second.counters["learner_steps"] > first.counters["learner_steps"] > 0
    trained = second.league()
    assert np.abs(trained.weights["value.weight"]).max() > 0
    (tmp_path / "league.safetensors").write_bytes(pack_league(trained))
    result = league.match(tmp_path / "league.safetensors", "random", games=4, simulations=2)
    assert result["games"] == 4 and not result["forfeits"]


def test_no_search_sees_the_cards_that_were_dealt():
    def samples(swap):
        config = resolve_config({"game": "holdem"}, HOLDEM)
        method = recipe_for(config)
        player = method.self_play(np.random.default_rng(0))
        if swap:
            swap_hands(player)
        return player.play(Learner(config, method, None).parameters()).samples[TABLE]

    np.testing.assert_equal(samples(swap=False), samples(swap=True))


@pytest.mark.parametrize("name", ["holdem", "scotland-yard"])
def test_the_cluster_preset_is_the_same_method_scaled_up(name):
    small, large = (resolve_config(presets()[preset]) for preset in (name, f"{name}-gpu"))
    assert type(recipe_for(small)) is type(recipe_for(large))
    assert large.network.width > small.network.width and large.cluster.learner_gpus == 1


def test_the_shipped_holdem_league_knows_the_obvious():
    team = LoadedLeague(read_league(builtin_path("holdem")))

    def share(move, moves, hand, board=None):
        advice = team.advise(moves, hand=hand, board=board, member=0, simulations=64)
        return {c.move: c.probability for c in advice.candidates}[move]

    assert share("c", "r20000", "AsAd") > 0.95 and share("f", "r20000", "7s2d") > 0.95
    assert share("f", "", "KsQs") < 0.02
    assert share("f", "r300c/cr900", "3d2c", "KhQh9s") > 0.8
    assert share("f", "r300c/cr900", "JhTh", "KhQh9s") < 0.02


def test_the_shipped_scotland_yard_league_beats_a_quick_baseline():
    assert (
        score_against_baseline(agent_for(read_league(builtin_path("scotland-yard"))), 12, 1, 50)
        > 0.7
    )
