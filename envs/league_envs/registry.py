"""Games by name, with options as in `go:size=9,komi=7.5`."""

import inspect
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, get_type_hints

from pydantic import TypeAdapter, ValidationError

from league_envs.errors import InputError, suggest
from league_envs.game import Game


class Entry(NamedTuple):
    home: str  # module:Class, imported on first use
    env_name: str  # as in the Gymnasium id league/NAME-v0
    summary: str


GAMES = {
    "tic-tac-toe": Entry("tic_tac_toe:TicTacToe", "TicTacToe", "three in a row"),
    "connect-four": Entry("connect_four.game:ConnectFour", "ConnectFour", "7 columns, 6 rows"),
    "chess": Entry("chess.game:Chess", "Chess", "standard chess"),
    "chess960": Entry("chess.game:Chess960", "Chess960", "chess from a shuffled back rank"),
    "go": Entry("go.game:Go", "Go", "area scoring, positional superko"),
    "stormy-fate": Entry("stormy_fate:StormyFate", "StormyFate", "a one-move bluffing game"),
    "kuhn": Entry("kuhn:Kuhn", "Kuhn", "three-card poker"),
    "leduc": Entry("leduc:Leduc", "Leduc", "two-round poker with one board card"),
    "liars-dice": Entry("liars_dice:LiarsDice", "LiarsDice", "bidding on hidden dice"),
    "scotland-yard": Entry(
        "scotland_yard.game:ScotlandYard", "ScotlandYard", "a pursuit with secret moves"
    ),
}


@cache
def make_game(spec: str) -> Game:
    """The game that `spec` names. Its options are the keyword arguments of its class."""
    name, _, option_text = spec.partition(":")
    name = name.strip().lower().replace("_", "-")
    if name in ("transit", "openspiel") or name.endswith((".efg", ".nfg", ".csv")):
        raise InputError(f"{spec} is for the exact solvers only; try league solve")
    if name not in GAMES:
        raise InputError(f"unknown game '{name}'. {suggest(name, GAMES)}")
    rules = game_class(name)
    return rules(**parse_options(name, rules, option_text))


def game_class(name: str) -> type[Game]:
    module, _, attribute = GAMES[name].home.partition(":")
    return getattr(import_module(f"league_envs.{module}"), attribute)


def option_defaults(rules: type) -> dict[str, Any]:
    parameters = inspect.signature(rules).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}


def parse_options(name: str, rules: type, text: str) -> dict[str, Any]:
    """`key=value,...` as keyword arguments for `rules`, converted to their annotated types."""
    known = option_defaults(rules)
    types = get_type_hints(rules.__init__, include_extras=True)  # type: ignore[misc]
    options = {}
    for item in filter(None, (part.strip() for part in text.split(","))):
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.lower().replace("-", "_")
        if key not in known:
            raise InputError(f"{name} has no option '{key}'. {suggest(key, known)}")
        if not equals:
            raise InputError(f"option '{key}' of {name} needs a value, as in {key}={known[key]}")
        try:
            options[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].lower()
            raise InputError(f"option {key}={value} of {name}: {reason}") from None
    return options
