"""The rules that a GT-CFR league searches, which for a large game are not quite the game's."""

from functools import cache

from league.population.config import LeagueConfig
from league_envs.game import Game
from league_envs.hidden_game import HiddenGame
from league_envs.holdem.game import Holdem
from league_envs.holdem.searched import SearchedHoldem
from league_envs.open_game import OpenGame
from league_envs.registry import make_game
from league_envs.scotland_yard.game import ScotlandYard
from league_envs.scotland_yard.searched import SearchedScotlandYard

_searched_holdem, _searched_pursuit = cache(SearchedHoldem), cache(SearchedScotlandYard)


@cache
def with_private_states(game: Game) -> HiddenGame:
    return game if isinstance(game, HiddenGame) else OpenGame(game)


def searched_rules(config: LeagueConfig) -> HiddenGame:
    game = make_game(config.game)
    if isinstance(game, Holdem):
        return _searched_holdem(game, config.holdem)
    if isinstance(game, ScotlandYard) and game.is_large:
        return _searched_pursuit(game)
    return with_private_states(game)
