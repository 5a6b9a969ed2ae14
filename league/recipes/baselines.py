"""The players that need no league: the game's own where its recipe has one, or else ours."""

from typing import Any, NamedTuple

import numpy as np

from league.evaluation.matches.players import Player, RandomPlayer
from league.recipes.monte_carlo import monte_carlo_player
from league.recipes.registry import named_recipe
from league_envs.core.game import Game


class Baseline(NamedTuple):
    settings: tuple[str, ...] = ()
    usual_game: str | None = None


BASELINES = {
    "random": Baseline(),
    "call": Baseline(usual_game="holdem"),
    "fold": Baseline(usual_game="holdem"),
    "mcts": Baseline(("simulations", "seconds"), "scotland-yard"),
}


def baseline_player(game: Game, name: str, rng: np.random.Generator, **settings: Any) -> Player:
    recipe = named_recipe(game)
    if recipe and (player := recipe.baseline(game, name, rng, **settings)):
        return player
    if name == "random":
        return RandomPlayer(rng)
    if name == "mcts":
        return monte_carlo_player(game, rng, **settings)
    from league.recipes.holdem.players import PassivePlayer

    return PassivePlayer(game, name)
