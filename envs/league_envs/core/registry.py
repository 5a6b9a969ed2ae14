"""Games by name, with options as in `go:size=9,komi=7.5`."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from league_base.errors import InputError, suggest
from league_envs.core.game import Game
from league_envs.core.options import parse_options
from league_envs.own import building, library


class Entry(NamedTuple):
    home: str  # module:Class, imported on first use
    env_name: str  # as in the Gymnasium id league/NAME-v0
    summary: str


GAMES = {
    "tic-tac-toe": Entry("tic_tac_toe:TicTacToe", "TicTacToe", "three in a row"),
    "connect-four": Entry("connect_four.game:ConnectFour", "ConnectFour", "7 columns, 6 rows"),
    "chess": Entry("chess.game:Chess", "Chess", "standard chess"),
    "chess960": Entry("chess.game:Chess960", "Chess960", "chess from a shuffled back rank"),
    "go": Entry("go.game:Go", "Go", "any size from 5 to 19, by any usual rules"),
    "stormy-fate": Entry("stormy_fate:StormyFate", "StormyFate", "a one-move bluffing game"),
    "kuhn": Entry("kuhn:Kuhn", "Kuhn", "three-card poker"),
    "leduc": Entry("leduc:Leduc", "Leduc", "two-round poker with one board card"),
    "liars-dice": Entry("liars_dice:LiarsDice", "LiarsDice", "bidding on hidden dice"),
    "holdem": Entry("holdem.game:Holdem", "Holdem", "heads-up no-limit Texas hold'em"),
    "scotland-yard": Entry(
        "scotland_yard.game:ScotlandYard", "ScotlandYard", "a pursuit with secret moves"
    ),
}
_OURS = {*GAMES, "openspiel"}


def make_game(spec: str) -> Game:
    """The game that `spec` names. Its options are the keyword arguments of its class.

    `path/to/file.py:Name` runs that file, so never pass on text from a source that you distrust.
    """
    if file := own_file(spec):
        return building.from_file(file, GAMES)
    return _make_named_game(spec) if names_data_file(spec) else _make_named_game_once(spec)


def recorded_game(spec: str) -> Game | None:
    """The game that a stored file names; None for a user's file, which runs only when it is needed.

    A stored file may come from anyone, so it must not name a path.
    """
    file = own_file(spec)
    if (file and not file.digest) or names_data_file(spec):
        raise InputError(f"a stored league or run may not name a path as its game: {spec!r}")
    return None if file else make_game(spec)


def names_data_file(spec: str) -> bool:
    """Whether one of the game's options is a path, which building the game would read."""
    name = game_name(spec)
    if name != "scotland-yard":
        return name == "openspiel" and "filename" in spec
    from league_envs.games.scotland_yard.variants import CITY, is_path

    return is_path(parse_options(name, game_class(name), spec.partition(":")[2]).get("map", CITY))


def shipment(spec: str) -> library.Shipment:
    """The user's code that must travel with this spec, if any."""
    return None if game_name(spec) in _OURS else library.pack(spec)


def source_files(spec: str) -> dict[str, bytes]:
    return library.source_files(spec) if own_file(spec) else {}


def own_file(spec: str) -> library.FileSpec | None:
    return None if game_name(spec) in _OURS else library.parse_file_spec(spec)


def is_game(spec: str) -> bool:
    """Whether `spec` has the form of a game that can be played. Nothing is loaded."""
    name = game_name(spec)
    return name in _OURS or bool(own_file(spec) or library.find_entry_point(name))


def game_name(spec: str) -> str:
    return spec.partition(":")[0].strip().lower().replace("_", "-")


def game_class(name: str) -> type[Game]:
    module, _, attribute = GAMES[name].home.partition(":")
    return getattr(import_module(f"league_envs.games.{module}"), attribute)


def _make_named_game(spec: str) -> Game:
    name, options = game_name(spec), spec.partition(":")[2]
    if name in GAMES:
        rules = game_class(name)
        return rules(**parse_options(name, rules, options))
    if name == "openspiel":
        from league_envs.tabular.openspiel_rules import OpenSpielRules

        return OpenSpielRules(options.strip())
    if name == "transit" or name.endswith((".efg", ".nfg", ".csv")):
        raise InputError(f"{spec} is for the exact solvers only; try league solve")
    if point := library.find_entry_point(name):
        return building.from_entry_point(name, point, options)
    known = [*GAMES, *library.installed()]
    raise InputError(f"unknown game '{name}'. {suggest(name, known)}")


_make_named_game_once = cache(_make_named_game)  # Not for a file, which may have changed.
