"""The one place that knows which game has which file formats."""

from importlib import import_module

from league.evaluation.formats.plain import Formats
from league_envs.core.game import Game

# By the module of the game's class, or of a class that it extends. Each is imported on first use.
_FORMATS = {
    "league_envs.games.chess.game": "chess:ChessFormats",
    "league_envs.games.connect_four.game": "connect_four:ConnectFourFormats",
    "league_envs.games.go.game": "go:GoFormats",
}


def formats_of(game: Game) -> Formats:
    for rules in type(game).__mro__:
        if home := _FORMATS.get(rules.__module__):
            module, _, name = home.partition(":")
            formats: type[Formats] = getattr(import_module(f"{__package__}.{module}"), name)
            return formats(game)
    return Formats(game)
