"""From a preset or a YAML file, and overrides, to a checked config."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import league_presets

from league.training.config import TrainConfig
from league_envs._util.documents import parse_yaml
from league_envs._util.errors import InputError, suggest
from league_envs._util.files import read_text, without_fences
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.registry import game_name, is_game, make_game, own_file
from league_envs.games.scotland_yard.game import ScotlandYard

Values = dict[str, Any]

_FOLDER = Path(league_presets.__file__).parent
_MAX_MEGABYTES = 1
# For a game with no preset, whose rules may well be slow: small batches, and learning starts early.
_OPEN_DEFAULTS: Values = {
    "search": {"method": "gumbel", "simulations": 32},
    "self_play": {"games": 64, "random_plies": 4},
    "learner": {"batch_size": 256, "reuse": 8, "learning_rate": 0.004, "average_steps": 50},
    "replay": {"capacity": 100_000, "minimum": 1000, "moves": 64},
}
_HIDDEN_DEFAULTS: Values = {
    "population": {"members": 3},
    "search": {"method": "gtcfr", "simulations": 16},
    "sound": {"expansions_per_update": 0.2},
    "self_play": {"games": 64},
    "learner": {"batch_size": 256, "reuse": 8, "learning_rate": 0.003, "average_steps": 50},
    "replay": {"capacity": 100_000, "minimum": 1000},
}


@cache
def presets() -> dict[str, Values]:
    paths = sorted(_FOLDER.glob("*.yaml"))
    return {path.stem: parse_yaml(path.read_text("utf-8"), str(path)) for path in paths}


def presets_of(game: str) -> list[str]:
    return [name for name, values in presets().items() if game_name(values["game"]) == game]


def builtin_path(name: str) -> Path:
    shipped = {path.stem: path for path in sorted(_FOLDER.glob("builtin/*.safetensors"))}
    if name.lower() not in shipped:
        raise InputError(f"there is no builtin league '{name}'. {suggest(name, shipped)}")
    return shipped[name.lower()]


def read_source(source: str | Path | Mapping[str, Any]) -> Values:
    """The values of a preset, a file, a mapping, or a game with its defaults."""
    if isinstance(source, Mapping):
        return merge({}, source)
    name, path = str(source).lower(), Path(source).expanduser()
    if name in presets():
        return presets()[name]
    if path.is_file() and not own_file(str(source)):
        values = merge({}, _read_yaml(path))
        section = values.get("self_play")
        if isinstance(section, dict) and isinstance(section.get("book"), str):
            section["book"] = str((path.parent / Path(section["book"]).expanduser()).resolve())
        file = own_file(game := str(values.get("game")))
        if file and not file.digest and (beside := path.parent / file.path).is_file():
            values["game"] = str(game).replace(file.path, str(beside), 1)
        return values
    if is_game(str(source)):
        return {"game": str(source)}
    raise InputError(f"'{source}' is neither a preset nor a file. {suggest(name, presets())}")


def resolve_config(values: Mapping[str, Any], overrides: Mapping[str, Any] = {}) -> TrainConfig:
    """What neither gives comes from the game's own preset, and then from the defaults."""
    values = merge(values, overrides)
    if not isinstance(values.get("game"), str):
        TrainConfig.parse(values)  # Names the fault, which may be a misspelt key.
    game = make_game(values["game"])
    is_hidden = isinstance(game, HiddenGame)
    base = _base_preset(game) or (_HIDDEN_DEFAULTS if is_hidden else _OPEN_DEFAULTS)
    config = TrainConfig.parse(merge(base, {**values, "game": game.spec}))
    if is_hidden and not config.is_resolving:
        raise InputError(f"{game.name} has hidden information, so search.method must be gtcfr")
    return config


def parse_assignments(assignments: list[str]) -> Values:
    """`key=value` texts, with values read as in YAML."""
    values: Values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set '{assignment}' must be key=value, as in learner.reuse=4")
        values = merge(values, {key.strip(): parse_yaml(text, f"--set {key}")})
    return values


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Values:
    """Sections merge key by key. A dotted key names a key inside a section."""
    merged = dict(base)
    for dotted, value in changes.items():
        key, _, inner = str(dotted).strip().lower().replace("-", "_").partition(".")
        if inner:
            value = {inner: value}
        elif key == "search" and isinstance(value, str):
            value = {"method": value}
        if isinstance(value, Mapping) and key in TrainConfig.model_fields:
            section = merged.get(key)
            value = merge(section if isinstance(section, Mapping) else {}, value)
        merged[key] = value
    return merged


def _base_preset(game: Game) -> Values | None:
    """The preset named after the game, or else its one with the shortest name."""
    if isinstance(game, ScotlandYard) and not game.is_large:
        return presets()["glasses"]
    names = [name for name in presets_of(game.name) if not name.endswith("-gpu")]
    return presets()[min(names, key=lambda name: (name != game.name, len(name)))] if names else None


def _read_yaml(path: Path) -> Values:
    values = parse_yaml(without_fences(read_text(path, _MAX_MEGABYTES)).expandtabs(2), str(path))
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold keys and values, such as 'game: connect-four'")
    return values
