"""What the tests of search under hidden information share."""

from functools import cache

import numpy as np

from league.population.league import League
from league.population.payoff_table import PayoffTable
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.search.gtcfr.whole_tree import PublicTree
from league.storage.league_file import pack_league
from league_envs.core.registry import make_game


class Ignorant:
    """An evaluator that calls every position even and every move as good as another."""

    def __init__(self, game):
        self.game = game

    def evs(self, queries):
        return np.zeros_like(queries.beliefs)

    def logits(self, queries):
        shape = len(queries.states), self.game.num_private, self.game.num_private_actions
        return np.zeros(shape, np.float32)


@cache
def public_tree(spec):
    return PublicTree(make_game(spec))


def random_policy(tree, seed=0):
    uniform = tree.uniform()
    return tree.normalised(uniform * np.random.default_rng(seed).random(uniform.shape))


def random_league(spec, seed=0, **overrides):
    """Arbitrary weights and occupancies, so that members differ and every input matters."""
    config, rng = resolve_config({"game": spec}, overrides), np.random.default_rng(seed)
    recipe, members = recipe_for(config), config.population.members
    game, weight_shapes = recipe.rules, recipe.evaluator_type.weight_shapes
    weights = {
        name: rng.normal(0, shape[-1] ** -0.5, shape).astype(np.float32)
        for name, shape in weight_shapes(game, config.network, members).items()
    }
    standings = PayoffTable(game, config.population)
    standings.occupancy += 0.1 * rng.random(standings.occupancy.shape)
    return League(config, weights, standings.arrays())


def saved(league, folder):
    (folder / "league.safetensors").write_bytes(pack_league(league))
    return folder / "league.safetensors"
