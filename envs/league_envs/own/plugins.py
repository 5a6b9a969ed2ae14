"""Parts that a user may replace, named like a game: `file.py:Name:option=value`.

`Kind.record` takes what the user gave, and is the only call that follows a path. Everything else
takes the recorded name, which may have come from a stored file or a request.
"""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from league_base.errors import InputError, suggest
from league_base.settings import Settings
from league_envs.core.options import format_options, parse_options
from league_envs.own import library
from league_envs.own.faults import RulesError, Witness
from league_envs.own.loading import load_entry_point, load_file
from league_envs.own.objects import file_of, unpickled


class _Found(NamedTuple):
    name: str  # As it is recorded, without options.
    part: Any  # The class.
    witness: Witness | None  # None for one of ours.
    options: str


@dataclass(frozen=True, eq=False)
class Kind:
    """A config key takes this kind of part if its type is `Annotated[str, KIND]`."""

    noun: str
    plural: str  # Its entry points are in the group selfplay_league.PLURAL.
    base: str  # module:Class. Like the next, it is imported on first use.
    builtin: Mapping[str, str]

    @property
    def group(self) -> str:
        return f"selfplay_league.{self.plural}"

    def record(self, given: Any) -> str:
        """Trust and check a name, a class, or a mapping of either as `name` with its options."""
        options = dict(given) if isinstance(given, Mapping) else {"name": given}
        name = options.pop("name", None)
        if isinstance(name, type):
            name = library.trust(name)
        if not isinstance(name, str):
            raise InputError(
                f"a {self.noun} is a name, file.py:Name or a class, not {name!r}; "
                "with options, write {name: ..., option: value}"
            )
        if (file := library.parse_file_spec(name)) and not file.digest:
            name = f"{file.path}@{library.trust(file.path)}:{file.attribute}:{file.options}"
        return self.check(name, options)

    def check(self, spec: str, options: Mapping[str, Any] = {}) -> str:
        """The name with all its options, in its one spelling."""
        found = self._find(spec)
        text = ",".join(filter(None, [found.options, format_options(found.name, options)]))
        text = format_options(found.name, dict(sorted(self._options(found, text).items())))
        return f"{found.name}:{text}" if text else found.name

    def find(self, spec: str) -> Any:
        """The class, for its class attributes and class methods."""
        return self._find(spec).part

    def build(self, spec: str, *arguments: Any) -> Any:
        """An instance, from our arguments and then the options in `spec`."""
        found = self._find(spec)
        options = self._options(found, found.options)
        if found.witness is None:
            return found.part(*arguments, **options)
        with found.witness.watching(found.part.__name__):
            return _watched(found.part, found.witness, self, found.name)(*arguments, **options)

    def shipment(self, spec: str) -> library.Shipment:
        return None if self.is_builtin(spec) else library.pack(spec, self.group)

    def is_builtin(self, spec: str) -> bool:
        return _plain_name(spec) in self.builtin

    def refuse_path(self, spec: object) -> None:
        """For what a stored file or a request names."""
        file = library.parse_file_spec(spec) if isinstance(spec, str) else None
        if (file and not file.digest) or not isinstance(spec, str):
            raise InputError(
                f"a stored league or a request may not name a path as its {self.noun}: {spec!r}"
            )

    def _find(self, spec: str) -> _Found:
        head, _, options = spec.strip().partition(":")
        if (name := _plain_name(spec)) in self.builtin:
            return _Found(name, resolve_name(self.builtin[name]), None, options)
        self.refuse_path(spec)
        base = resolve_name(self.base)
        wanted = self.noun, (base,), f"league.plugins.{base.__name__}"
        if head.endswith(library.OBJECT_MARK):
            given = library.trusted_class(head, self.noun)
            with (witness := _witness_of(file_of(given))).watching(head):
                name, part = head, unpickled(given)
            if not issubclass(part, base):
                raise InputError(f"{part.__name__} is not a subclass of {wanted[2]}")
        elif file := library.parse_file_spec(spec):
            label, options = Path(file.path).name, file.options
            loaded = load_file(library.trusted_code(label, str(file.digest), self.noun))
            attribute, part = loaded.find_class(file.attribute, label, *wanted)
            name, witness = f"{label}@{file.digest}:{attribute}", loaded.witness
        elif point := library.find_entry_point(name, self.group):
            module, _, attribute = point.target.partition(":")
            loaded = load_entry_point(point)
            part, witness = loaded.find_class(attribute, module, *wanted)[1], loaded.witness
        else:
            known = [*self.builtin, *library.installed(self.group)]
            raise InputError(f"unknown {self.noun} '{head}'. {suggest(name, known)}")
        if missing := sorted(getattr(part, "__abstractmethods__", ())):
            raise RulesError(f"{part.__name__} must define {', '.join(missing)}")
        return _Found(name, part, witness, options)

    def _options(self, found: _Found, text: str) -> dict[str, Any]:
        if not text:
            return {}
        with (found.witness or Witness({})).watching(found.part.__name__):
            return parse_options(found.name, found.part, text, needs_default=True)


@cache
def plugin_keys(settings: type[Settings]) -> dict[str, Kind]:
    """The dotted config keys that take a plug-in."""
    keys: dict[str, Kind] = {}
    for name, field in settings.model_fields.items():
        for kind in field.metadata:
            if isinstance(kind, Kind):
                keys[name] = kind
        if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
            keys |= {f"{name}.{key}": kind for key, kind in plugin_keys(field.annotation).items()}
    return keys


def _plain_name(spec: str) -> str:
    return spec.partition(":")[0].strip().lower().replace("_", "-")


@cache
def _witness_of(file: str) -> Witness:
    return Witness({file: file})


@cache
def _watched(part: type, witness: Witness, kind: Kind | None = None, name: str = "") -> Any:
    """A subclass whose faults give their file and line, and which takes its code wherever it goes.

    What its methods return is watched too, if it is the user's own, as a recipe's self-play may be.
    """

    def watch(method: Callable[..., Any], subject: str) -> Callable[..., Any]:
        @wraps(method)
        def call(*arguments: Any, **options: Any) -> Any:
            result = method(*arguments, **options)
            own: type = type(result)
            if witness.knows(file_of(own)):
                with suppress(TypeError):  # Such as a named tuple.
                    result.__class__ = _watched(own, witness)
            return result

        return witness.watch(call, subject)

    own_bases = [base for base in part.__mro__ if not base.__module__.startswith("torch")]
    members: dict[str, Any] = {
        method: watch(function, f"{part.__name__}.{method}")
        for base in own_bases
        for method in vars(base)
        if method == "__call__" or method[0] != "_"
        if inspect.isfunction(function := inspect.getattr_static(part, method))
    }
    if kind is not None:
        members["__reduce_ex__"] = lambda self, protocol: (
            _arrive,
            (kind, name, kind.shipment(name)),
            self.__getstate__(),
        )
    return type(part.__name__, (part,), members)


def _arrive(kind: Kind, name: str, shipment: library.Shipment) -> Any:
    library.unpack(shipment)
    found = kind._find(name)
    return object.__new__(_watched(found.part, found.witness, kind, name))
