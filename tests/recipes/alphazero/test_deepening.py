"""Self-play's search follows the samples that the run has played."""

import numpy as np
import pytest

from league.recipes.presets import presets, read_source, resolve_config
from league.recipes.registry import recipe_for, recipe_name
from league.training.learner import Learner


@pytest.mark.parametrize(("scale", "simulations"), [(None, 10), (1000, 30)])
def test_eight_times_the_scale_triples_the_search(scale, simulations):
    settings = {
        "search.simulations": 10,
        "self_play": {"games": 4, "plies": 1, "random_plies": 0, "deepening_samples": scale},
        "learner": {"batch_size": 100, "reuse": 2},
    }
    config = resolve_config({"game": "connect-four"}, settings)
    recipe = recipe_for(config)
    parameters = Learner(config, recipe, None).parameters()._replace(version=160)
    rollout = recipe.self_play(np.random.default_rng(0)).play(parameters)
    assert rollout.simulations == 4 * simulations


def test_every_preset_of_perfect_information_and_a_users_game_deepen():
    configs = [resolve_config(read_source(name)) for name in (*presets(), "examples/hex.py")]
    searched = [c for c in configs if recipe_name(c) in ("alphazero", "alphabeta")]
    assert len(searched) >= 10
    assert all(c.self_play.deepening_samples and c.learner.decay_fades for c in searched)
