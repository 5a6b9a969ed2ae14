import numpy as np
import pytest
import torch
from sgfmill import boards

import league
from league.api.loading import open_league
from league.recipes.alphazero.ownership import predicted_owners
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.training.learner import Learner
from league_envs import make_game
from league_envs._util.errors import InputError
from league_envs.core.game import PAD
from league_envs.games.go.features import GLOBAL_PATTERNS
from support.leagues import random_states

SMALL = {"game": "go:size=5", "search.simulations": 4, "self_play.games": 16}
WALLS = "(;SZ[5]KM[0.5]AB[ca][cb][cc][cd][ce]AW[da][db][dc][dd][de][eb][ed]PL[{}])"


def played(**changes):
    config = resolve_config(SMALL, {"self_play.plies": 60} | changes)
    recipe = recipe_for(config)
    parameters = Learner(config, recipe, None).parameters()
    return recipe, recipe.self_play(np.random.default_rng(0)).play(parameters).samples["moves"]


@pytest.mark.parametrize("version", [1, 2])
def test_the_points_hold_every_pattern_but_those_of_the_whole_board(version):
    game = make_game("go").with_features(version)
    states = random_states(game, 20, 50, seed=version)
    whole_board = np.arange(GLOBAL_PATTERNS) + game.points
    rows = np.delete(game.patterns(states), whole_board, axis=1)
    for row, by_point in zip(rows, game.point_patterns(states), strict=True):
        assert sorted(row[row != PAD]) == sorted(by_point[by_point != PAD])


@pytest.mark.parametrize("mover", "BW")
def test_the_owners_of_a_settled_board_are_its_areas(mover):
    game, board = make_game("go:size=5"), boards.Board(5)
    state = game.parse_position(WALLS.format(mover))
    colours = game.board.colours(state).reshape(5, 5)
    board.apply_setup(*(np.argwhere(colours == colour).tolist() for colour in (0, 1)), [])
    owners = game.owners(state[None]).reshape(5, 5)
    assert owners.tolist() == [[1, 1, 1, -1, -1]] * 5
    assert owners.sum() == board.area_score()


def test_every_sample_has_the_owners_of_its_games_end_from_the_movers_side():
    recipe, samples = played(**{"self_play.games": 1, "self_play.max_plies": 12})
    game, states = recipe.game, samples["state"]
    stones = np.abs(game.observe(states)[:, :2]).sum(axis=(1, 2, 3))
    last = np.flatnonzero(np.diff(stones) < -4)[0]
    signs = 1 - 2 * game.player(states[: last + 1])
    assert set(signs) == {1, -1}
    wanted = signs[:, None] * game.owners(states[last : last + 1])
    np.testing.assert_array_equal(samples["owners"][: last + 1], wanted)


def test_owners_and_patterns_turn_with_the_board():
    recipe, samples = played()
    samples["owners"] = recipe.game.owners(samples["state"])
    turned = recipe.augment(samples, np.random.default_rng(0))
    assert (turned["owners"] != samples["owners"]).any()
    np.testing.assert_array_equal(turned["owners"], recipe.game.owners(turned["state"]))
    pairs = [
        np.sort(each["owners"] + 3 * recipe.encode(each)["point_patterns"].sum(axis=2), axis=1)
        for each in (samples, turned)
    ]
    np.testing.assert_array_equal(*pairs)


@pytest.mark.slow
def test_a_short_training_learns_who_owns_a_settled_board(tmp_path):
    changes = {"cluster.workers": 0, "replay.minimum": 200, "learner.batch_size": 64}
    changes |= {"population.calibration_positions": 0}
    for games in 60, 120:  # The second call resumes, with its replay.
        league.train("go-9x9", tmp_path, overrides=SMALL | changes | {"max_games": games})
    game = make_game("go:size=5").with_features(2)
    states = np.stack([game.parse_position(WALLS.format(mover)) for mover in "BW"])
    embedding = torch.tensor(open_league(tmp_path).weights["embedding"])
    found = predicted_owners(embedding, torch.tensor(game.point_patterns(states))).numpy()
    assert (np.sign(found) == game.owners(states) * [[1], [-1]]).mean() > 0.9


def test_another_body_trains_without_it_and_another_game_is_refused():
    assert "owners" not in played(**{"network.body": "mlp"})[1]
    with pytest.raises(InputError, match="ownership is for Go, and connect-four has no territory"):
        recipe_for(resolve_config({"game": "connect-four", "network.ownership": True}))
