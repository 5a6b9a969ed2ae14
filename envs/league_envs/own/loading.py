"""Running a user's file or installed module once, and finding a class in it."""

import threading
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from league_base.errors import InputError, suggest
from league_envs.own import library
from league_envs.own.code import Code, expose, run_file
from league_envs.own.faults import Witness

LOCK = threading.RLock()


class Loaded(NamedTuple):
    module: ModuleType
    witness: Witness

    def find_class(
        self, attribute: str, label: str, noun: str, bases: tuple[type, ...], base_names: str
    ) -> tuple[str, Any]:
        """The one named, or else the only one. `label` is what the user calls the module."""
        names = vars(self.module)
        found = {n: c for n, c in names.items() if isinstance(c, type) and issubclass(c, bases)}
        own = [n for n, c in found.items() if c.__module__ == self.module.__name__ and n[0] != "_"]
        if attribute in found:
            return attribute, found[attribute]
        if attribute in names or not own:
            subject = f"{attribute} in {label} is not a" if attribute else f"{label} defines no"
            raise InputError(f"{subject} subclass of {base_names}")
        if attribute:
            raise InputError(f"{label} has no {noun} '{attribute}'. {suggest(attribute, own)}")
        if len(own) > 1:
            raise InputError(f"{label} defines {', '.join(own)}; name one, as in {label}:{own[-1]}")
        return own[0], found[own[0]]


_modules: dict[str, Loaded] = {}


def load_file(code: Code) -> Loaded:
    with LOCK:
        if code.digest not in _modules:
            folder = code.folder()
            with (witness := _witness(code, folder)).watching(code.main):
                _modules[code.digest] = Loaded(run_file(code, folder), witness)
        return _modules[code.digest]


def load_entry_point(point: library.EntryPoint) -> Loaded:
    name = point.target.partition(":")[0]
    with LOCK:
        if name not in _modules:
            with Witness({}).watching(point.target):
                code = point.code or library.package_of(point.target)
            folder = code.folder() if code else Path()
            if point.code:
                expose(point.code, folder)
            with (witness := _witness(code, folder)).watching(point.target):
                _modules[name] = Loaded(import_module(name), witness)
        return _modules[name]


def _witness(code: Code | None, folder: Path) -> Witness:
    return Witness({str(folder / n): str(Path(code.root, n)) for n in code.files} if code else {})
