"""From a user's class to a game that knows its spec, names its faults and travels with its code."""

import inspect
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.options import option_defaults, parse_options
from league_envs.own import library
from league_envs.own.cards import PlainCardGame, plays_from_the_hand
from league_envs.own.faults import RulesError, Witness
from league_envs.own.loading import LOCK, load_entry_point, load_file
from league_envs.own.plain import PlainGame, PlainHiddenGame
from league_envs.own.rules import HiddenRules, Rules

_KIND = "game", (Rules, HiddenRules, Game), "league_envs.Rules, HiddenRules, Game or HiddenGame"
_METHODS = [n for n, _ in inspect.getmembers(HiddenGame, inspect.isfunction) if n[0] != "_"]

_games: dict[tuple[object, ...], Game] = {}


class OwnGame:
    """Marks the games that users' code makes."""

    spec: str
    taken_names: Collection[str] = ()  # Those of the built-in games, which its own name avoids.

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self.spec, library.pack(self.spec), self.taken_names)


def from_file(spec: library.FileSpec, taken: Collection[str]) -> Game:
    digest = spec.digest or library.trust(spec.path)
    code = library.trusted_code(spec.path, digest)
    label = Path(spec.path).name
    with LOCK:
        if (key := (code.digest, digest, label, spec.attribute, spec.options)) not in _games:
            loaded = load_file(code)
            attribute, rules = loaded.find_class(spec.attribute, label, *_KIND)
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", attribute).lower()
            name = f"own-{name}" if name in taken else name
            prefix = f"{label}@{digest}:{attribute}"
            _games[key] = _build(rules, name, prefix, spec.options, loaded.witness)
            vars(_games[key])["taken_names"] = tuple(taken)
        return _games[key]


def from_entry_point(name: str, point: library.EntryPoint, options: str) -> Game:
    module_name, _, attribute = point.target.partition(":")
    loaded = load_entry_point(point)
    _, rules = loaded.find_class(attribute, module_name, *_KIND)
    return _build(rules, name, name, options, loaded.witness)


def _arrive(spec: str, shipment: library.Shipment, taken: Collection[str]) -> Game:
    library.unpack(shipment)
    if file := library.parse_file_spec(spec):
        return from_file(file, taken)
    name, _, options = spec.partition(":")
    point = library.find_entry_point(name)
    assert point is not None  # It has just been unpacked.
    return from_entry_point(name, point, options)


def _adapter(rules: type) -> type[Game]:
    if not issubclass(rules, HiddenRules):
        return PlainGame
    return PlainCardGame if plays_from_the_hand(rules) else PlainHiddenGame


def _build(rules: Any, name: str, prefix: str, option_text: str, witness: Witness) -> Game:
    if missing := sorted(rules.__abstractmethods__):
        raise RulesError(f"{rules.__name__} must define {', '.join(missing)}")
    with witness.watching(rules.__name__):
        options, defaults = parse_options(name, rules, option_text), option_defaults(rules)
        changed = ",".join(f"{k}={v}" for k, v in sorted(options.items()) if v != defaults[k])
        is_plain = not issubclass(rules, Game)
        base = _adapter(rules) if is_plain else rules
        members: dict[str, Any] = {
            method: witness.watch(function, f"{rules.__name__}.{method}")
            for method in _METHODS
            if inspect.isfunction(function := inspect.getattr_static(base, method, None))
        }
        members |= {"name": name, "spec": f"{prefix}:{changed}" if changed else prefix}
        members["version"] = getattr(rules, "version", 1)
        kind: Any = type(rules.__name__, (OwnGame, base), members)
        return kind(rules(**options)) if is_plain else kind(**options)
