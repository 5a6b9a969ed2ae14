"""From a preset or a YAML file, and overrides, to a checked config."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import league_presets
from pydantic import ConfigDict, Field, create_model

from league.agents.poker.counters import CountersConfig
from league.population.registries import RECIPES
from league.recipes.registry import named_recipe
from league.recipes.student_of_games.config import StudentOfGamesConfig
from league.training.config import TrainConfig
from league.training.recipe import Recipe
from league_base.documents import parse_yaml
from league_base.errors import InputError, suggest
from league_base.files import read_text, without_fences
from league_base.settings import Settings
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.registry import game_name, is_game, make_game, own_file, recorded_game
from league_envs.games.holdem.config import HoldemConfig
from league_envs.own.library import parse_file_spec
from league_envs.own.plugins import Kind, plugin_keys

Values = dict[str, Any]

_FOLDER = Path(league_presets.__file__).parent
_MAX_MEGABYTES = 1
_USUAL_RECIPE = "alphazero"
# For a game with no preset, whose rules may well be slow: small batches, and learning starts early.
_OPEN_DEFAULTS: Values = {
    "population": {"roles": ["main", "surprise", "optimist", "pessimist"]},
    "search": {"method": "gumbel", "simulations": 32},
    "self_play": {"games": 64, "random_plies": 4, "deepening_samples": 1_000_000},
    "learner": {
        "batch_size": 256,
        "reuse": 8,
        "learning_rate": 0.004,
        "decay_fades": True,
        "average_steps": 50_000,
    },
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
_SECTIONS: dict[str, type[Settings]] = {
    "sound": StudentOfGamesConfig,
    "counters": CountersConfig,
    "holdem": HoldemConfig,
}


class _Strict(TrainConfig):
    model_config = ConfigDict(extra="forbid")


@cache
def presets() -> dict[str, Values]:
    """One that names no recipe has the usual one, and so never builds on another recipe's."""
    paths = sorted(_FOLDER.glob("*.yaml"))
    return {p.stem: {"recipe": None, **parse_yaml(p.read_text("utf-8"), str(p))} for p in paths}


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
        if own_file(game := str(values.get("game"))):
            values["game"] = _beside(path, game)
        return _with_plugins(values, lambda _, given: _beside(path, given))
    if is_game(str(source)):
        return {"game": str(source)}
    raise InputError(f"'{source}' is neither a preset nor a file. {suggest(name, presets())}")


def resolve_config(values: Mapping[str, Any], overrides: Mapping[str, Any] = {}) -> TrainConfig:
    """What neither gives comes from the game's own preset, and then from the defaults."""
    values = merge(values, overrides)
    game = _game_of(values)
    named, is_hidden = named_recipe(game), isinstance(game, HiddenGame)
    base = _base_preset(game, values) or (_HIDDEN_DEFAULTS if is_hidden else _OPEN_DEFAULTS)
    values = merge(base, values)
    if named and not RECIPES.is_builtin(game.name) and named.suits(game):
        values["recipe"] = values.get("recipe") or game.name
    return checked_config(values)


def checked_config(values: Mapping[str, Any]) -> TrainConfig:
    """With no preset, so that a run which resumes takes nothing from today's."""
    game = _game_of(values)
    values = _with_plugins({**values, "game": game.spec}, Kind.record)
    recipe = RECIPES.find(values["recipe"]) if values.get("recipe") else None
    config = TrainConfig.parse(full_config(recipe).parse(values).model_dump(mode="json"))
    if isinstance(game, HiddenGame) and not recipe and config.search.method != "gtcfr":
        raise InputError(f"{game.name} has hidden information, so search.method must be gtcfr")
    return config


@cache
def full_config(recipe: type[Recipe] | None = None) -> type[TrainConfig]:
    """The class that knows every key: a recipe's own, and those of our recipes, for any game."""
    sections = _SECTIONS | dict(recipe.sections if recipe else {})
    if taken := sections.keys() & TrainConfig.model_fields.keys():
        raise InputError(f"a recipe's own section may not be called '{min(taken)}'; rename it")
    fields: Values = {
        key: (section, Field({}, validate_default=True)) for key, section in sections.items()
    }
    return create_model("Config", __base__=_Strict, **fields)


def refuse_paths(values: Mapping[str, Any]) -> None:
    """For values from a stored file, which may come from anyone."""
    values = merge({}, values)
    recorded_game(str(values.get("game")))
    _with_plugins(values, Kind.refuse_path)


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
        if isinstance(value, Mapping):
            value = _merge_section(key, merged.get(key), value)
        merged[key] = value
    return merged


def _merge_section(key: str, old: Any, changes: Mapping[str, Any]) -> Values:
    """A plug-in's options go with its name: a new name drops them, and new options keep it."""
    if key not in {dotted.rpartition(".")[2] for dotted in plugin_keys(TrainConfig)}:
        return merge(old if isinstance(old, Mapping) else {}, changes)
    if "name" in changes or old is None:
        return dict(changes)
    return {**(old if isinstance(old, Mapping) else {"name": old}), **changes}


def _with_plugins(values: Values, change: Callable[[Kind, Any], Any]) -> Values:
    for dotted, kind in plugin_keys(TrainConfig).items():
        name, _, key = dotted.rpartition(".")
        section = values.get(name) if name else values
        if isinstance(section, Mapping) and section.get(key) is not None:
            section = {**section, key: change(kind, section[key])}
            values = {**values, name: section} if name else section
    return values


def _beside(config_file: Path, given: Any) -> Any:
    """A Python file that a config names is looked for beside that config first."""
    if isinstance(given, Mapping) and "name" in given:
        return {**given, "name": _beside(config_file, given["name"])}
    file = parse_file_spec(given) if isinstance(given, str) else None
    if file and not file.digest and (path := config_file.parent / file.path).is_file():
        return given.replace(file.path, str(path), 1)
    return given


def _game_of(values: Mapping[str, Any]) -> Game:
    if not isinstance(values.get("game"), str):
        full_config().parse(values)  # Names the fault, which may be a misspelt key.
    return make_game(values["game"])


def _base_preset(game: Game, values: Values) -> Values | None:
    """Of the presets for this game and recipe, the one with the shortest name.

    It lies over the recipe's own defaults. A recipe with neither takes the usual recipe's preset.
    """
    if (named := named_recipe(game)) and (name := named.preset(game)):
        return presets()[name]
    recipe = values.get("recipe") or _USUAL_RECIPE
    is_ours = isinstance(recipe, str) and RECIPES.is_builtin(recipe)
    defaults = RECIPES.find(recipe).defaults if is_ours else {}
    names = [name for name in sorted(presets_of(game.name), key=len) if not name.endswith("-gpu")]
    for wanted in [recipe] if defaults else [recipe, _USUAL_RECIPE]:
        for preset in (presets()[name] for name in names):
            if (preset.get("recipe") or _USUAL_RECIPE) == wanted:
                return merge(defaults, preset)
    return dict(defaults) or None


def _read_yaml(path: Path) -> Values:
    values = parse_yaml(without_fences(read_text(path, _MAX_MEGABYTES)).expandtabs(2), str(path))
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold keys and values, such as 'game: connect-four'")
    return values
