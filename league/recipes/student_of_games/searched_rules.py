"""The rules that a GT-CFR league searches, which for a large game are not quite the game's."""

from functools import cache

from league.team.config import LeagueConfig
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.open_game import OpenGame
from league_envs.core.registry import make_game
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.searched import SearchedHoldem
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.searched import SearchedScotlandYard

_searched_holdem, _searched_scotland_yard = cache(SearchedHoldem), cache(SearchedScotlandYard)


@cache
def with_private_states(game: Game) -> HiddenGame:
    return game if isinstance(game, HiddenGame) else OpenGame(game)


def searched_rules(config: LeagueConfig) -> HiddenGame:
    game = make_game(config.game)
    if isinstance(game, Holdem):
        return _searched_holdem(game, config.holdem)
    if isinstance(game, ScotlandYard) and game.is_large:
        return _searched_scotland_yard(game)
    return with_private_states(game)
