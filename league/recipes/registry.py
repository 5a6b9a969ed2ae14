"""Choosing the training method for a config."""

from league.training.config import TrainConfig
from league.training.method import Method
from league_envs.core.registry import make_game
from league_envs.games.holdem.game import Holdem
from league_envs.games.scotland_yard.game import ScotlandYard


def method_for(config: TrainConfig) -> Method:
    game = make_game(config.game)
    if isinstance(game, ScotlandYard) and game.is_large:
        from league.recipes.scotland_yard.recipe import ScotlandYardRecipe

        return ScotlandYardRecipe(config)
    if isinstance(game, Holdem):
        from league.recipes.holdem.recipe import HoldemRecipe

        return HoldemRecipe(config)
    if config.is_resolving:
        from league.recipes.student_of_games.recipe import StudentOfGames

        return StudentOfGames(config)
    from league.recipes.alphazero.recipe import AlphaZero

    return AlphaZero(config)
