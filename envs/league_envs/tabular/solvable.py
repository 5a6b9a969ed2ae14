"""Every game that the tabular solvers take, from its name or its file."""

import os
from pathlib import Path

from league_base.errors import InputError, suggest
from league_base.files import content_suffix
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.open_game import OpenGame
from league_envs.core.options import parse_options
from league_envs.core.registry import GAMES, game_name, is_game, make_game, names_data_file
from league_envs.tabular.gambit import read_gambit
from league_envs.tabular.histories import HistoryGame
from league_envs.tabular.matrix_file import read_matrix
from league_envs.tabular.openspiel import OpenSpielGame
from league_envs.tabular.transit import Transit

Solvable = HiddenGame | HistoryGame | Transit

_READERS = {
    ".efg": read_gambit,
    ".nfg": read_gambit,
    ".csv": read_matrix,
    ".tsv": read_matrix,
    ".txt": read_matrix,
}


def is_game_file(spec: str) -> bool:
    is_named = game_name(spec) in GAMES or not Path(spec).name
    return not is_named and content_suffix(Path(spec)) in _READERS


def is_for_solvers_only(spec: str) -> bool:
    return game_name(spec) in (Transit.name, "openspiel") or is_game_file(spec)


def is_plain_data(spec: str) -> bool:
    """Whether the game loads without running any of the user's code."""
    return (game_name(spec) in GAMES and not names_data_file(spec)) or is_for_solvers_only(spec)


def load_solvable(game: str | Path | Game | Solvable) -> Solvable:
    if isinstance(game, str | Path):
        game = _load(str(game))
    return OpenGame(game) if isinstance(game, Game) and not isinstance(game, HiddenGame) else game


def _load(spec: str) -> Game | Solvable:
    name, (_, colon, options) = game_name(spec), spec.partition(":")
    if name == "openspiel":
        return OpenSpielGame(options.strip())
    if name == Transit.name:
        return Transit(**parse_options(name, Transit, options))
    if is_game_file(spec):
        path = Path(spec).expanduser().absolute()  # A strategy file finds its game from anywhere.
        return _READERS[content_suffix(path)](path)
    if not colon and not is_game(spec):
        if os.path.isfile(spec):
            raise InputError(f"{spec} is not a game file, which ends in {', '.join(_READERS)}")
        raise InputError(f"unknown game '{name}'. {suggest(name, [*GAMES, Transit.name])}")
    return make_game(spec)
