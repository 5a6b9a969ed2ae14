"""From a user's class to a game that knows its spec, names its faults and travels with its code."""

import inspect
import re
import threading
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from league_envs._util.errors import InputError, suggest
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.options import option_defaults, parse_options
from league_envs.own import library
from league_envs.own.code import Code, expose, run_file
from league_envs.own.faults import RulesError, Witness
from league_envs.own.plain import PlainGame, PlainHiddenGame
from league_envs.own.rules import HiddenRules, Rules

_BASES = Rules, HiddenRules, Game
_METHODS = [n for n, _ in inspect.getmembers(HiddenGame, inspect.isfunction) if n[0] != "_"]

_lock = threading.RLock()
_modules: dict[str, tuple[ModuleType, Witness]] = {}
_games: dict[tuple[object, ...], Game] = {}


class OwnGame:
    """Marks the games that users' code makes."""

    spec: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self.spec, library.pack(self.spec))


def from_file(spec: library.FileSpec, taken: Collection[str]) -> Game:
    digest = spec.digest or library.trust(spec.path)
    code = library.trusted_code(spec.path, digest)
    label = Path(spec.path).name
    with _lock:
        if (key := (code.digest, digest, label, spec.attribute, spec.options)) not in _games:
            if code.digest not in _modules:
                folder = code.folder()
                with (witness := _witness(code, folder)).watching(code.main):
                    _modules[code.digest] = run_file(code, folder), witness
            module, witness = _modules[code.digest]
            attribute, rules = _find_class(module, spec.attribute, label)
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", attribute).lower()
            name = f"own-{name}" if name in taken else name
            _games[key] = _build(
                rules, name, f"{label}@{digest}:{attribute}", spec.options, witness
            )
        return _games[key]


def from_plugin(name: str, plugin: library.Plugin, options: str) -> Game:
    module_name, _, attribute = plugin.target.partition(":")
    with _lock:
        if module_name not in _modules:
            with Witness({}).watching(plugin.target):
                code = plugin.code or library.package_of(plugin.target)
            folder = code.folder() if code else Path()
            if plugin.code:
                expose(plugin.code, folder)
            with (witness := _witness(code, folder)).watching(plugin.target):
                _modules[module_name] = import_module(module_name), witness
        module, witness = _modules[module_name]
        return _build(_find_class(module, attribute, module_name)[1], name, name, options, witness)


def _arrive(spec: str, shipment: library.Shipment) -> Game:
    from league_envs.core.registry import make_game

    library.unpack(shipment)
    return make_game(spec)


def _witness(code: Code | None, folder: Path) -> Witness:
    return Witness({str(folder / n): str(Path(code.root, n)) for n in code.files} if code else {})


def _find_class(module: ModuleType, attribute: str, label: str) -> tuple[str, Any]:
    games = {n: c for n, c in vars(module).items() if isinstance(c, type) and issubclass(c, _BASES)}
    own = [n for n, c in games.items() if c.__module__ == module.__name__ and n[0] != "_"]
    if attribute in games:
        return attribute, games[attribute]
    if attribute in vars(module) or not own:
        subject = f"{attribute} in {label} is not a" if attribute else f"{label} defines no"
        raise InputError(
            f"{subject} subclass of league_envs.Rules, HiddenRules, Game or HiddenGame"
        )
    if attribute:
        raise InputError(f"{label} has no game '{attribute}'. {suggest(attribute, own)}")
    if len(own) > 1:
        raise InputError(f"{label} defines {', '.join(own)}; name one, as in {label}:{own[-1]}")
    return own[0], games[own[0]]


def _build(rules: Any, name: str, prefix: str, option_text: str, witness: Witness) -> Game:
    if missing := sorted(rules.__abstractmethods__):
        raise RulesError(f"{rules.__name__} must define {', '.join(missing)}")
    with witness.watching(rules.__name__):
        options, defaults = parse_options(name, rules, option_text), option_defaults(rules)
        changed = ",".join(f"{k}={v}" for k, v in sorted(options.items()) if v != defaults[k])
        is_plain = not issubclass(rules, Game)
        adapter = PlainHiddenGame if issubclass(rules, HiddenRules) else PlainGame
        base = adapter if is_plain else rules
        members: dict[str, Any] = {
            method: witness.watch(function, f"{rules.__name__}.{method}")
            for method in _METHODS
            if inspect.isfunction(function := inspect.getattr_static(base, method, None))
        }
        members |= {"name": name, "spec": f"{prefix}:{changed}" if changed else prefix}
        members["version"] = getattr(rules, "version", 1)
        kind: Any = type(rules.__name__, (OwnGame, base), members)
        return kind(rules(**options)) if is_plain else kind(**options)
