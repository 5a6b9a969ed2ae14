"""The users' code that this process may run: what was named, trusted, installed or shipped here.

A file is named as `path/hex.py:Hex:size=5`, and recorded as `hex.py@DIGEST:Hex:size=5`. The
recorded form is only ever looked up here; it never leads to the disk. A class that is handed over
in Python is recorded as `Hex@python`.
"""

import os
import re
from functools import cache
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from league_base.errors import InputError
from league_envs.own.code import DIGEST_DIGITS, Code, read_file, read_package
from league_envs.own.objects import Pickled, pickled

GROUP = "selfplay_league.games"
TRUST_VARIABLE = "LEAGUE_TRUST"
OBJECT_MARK = "@python"
_FILE = re.compile(
    rf"(?P<path>.+?\.py)(?:@(?P<digest>[0-9a-f]{{{DIGEST_DIGITS}}}))?(?::(?P<rest>.*))?",
    re.I | re.S,
)


class FileSpec(NamedTuple):
    path: str
    digest: str | None
    attribute: str
    options: str


class EntryPoint(NamedTuple):
    target: str  # module:Class
    code: Code | None  # What was shipped here. With None, the installed package is used.


_files: dict[str, Code] = {}  # by the digest that they stand for
_shipped_points: dict[tuple[str, str], EntryPoint] = {}  # by group and name
_classes: dict[str, type | Pickled] = {}


def parse_file_spec(spec: str) -> FileSpec | None:
    if not (match := _FILE.fullmatch(spec.strip())):
        return None
    attribute, _, options = (match["rest"] or "").partition(":")
    if "=" in attribute:
        attribute, options = "", match["rest"]
    return FileSpec(match["path"], match["digest"], attribute.strip(), options)


def trust(file: str | PathLike[str] | type) -> str:
    """Let leagues that were trained on this Python file run it. Returns the file's digest.

    `FILE@DIGEST` lets an edited file stand in for the version with that digest. A plug-in that
    was given as a class is trusted by giving the class again.
    """
    if isinstance(file, type):
        _classes[name := file.__name__ + OBJECT_MARK] = file
        return name
    spec = parse_file_spec(os.fspath(file))
    if spec is None:
        raise InputError(f"only a Python file can be trusted, and '{file}' does not end in .py")
    code = read_file(Path(spec.path).expanduser().resolve())
    digest = spec.digest or code.digest
    if digest not in _files or _files[digest].digest != code.digest:
        _files[digest] = code
    return digest


def trusted_paths() -> list[Path]:
    return [Path(code.root, name) for code in _files.values() for name in code.files]


def trusted_code(name: str, digest: str, noun: str = "game") -> Code:
    if digest not in _files:
        for file in filter(None, os.environ.get(TRUST_VARIABLE, "").split(os.pathsep)):
            trust(file)
    if digest in _files:
        return _files[digest]
    name = re.sub(r"[^\w.-]", "_", Path(name).name)  # It comes from a file, and goes in a command.
    if edited := [Path(code.root, name) for code in _files.values() if code.main == name]:
        raise InputError(
            f"{edited[-1]} has changed since the league was trained on it. The run folder keeps "
            f"that version: give --trust RUN/game/{name}. If the changes leave the rules as they "
            f"were, give --trust {edited[-1]}@{digest}"
        )
    raise InputError(
        f"the {noun} is the Python file {name} (digest {digest}), and a league never runs code "
        f"by itself. If you trust that file, name it: --trust PATH/{name}, or {TRUST_VARIABLE}. "
        f"A run folder keeps a copy as game/{name}"
    )


def trusted_class(name: str, noun: str) -> type | Pickled:
    if name not in _classes:
        name = re.sub(r"\W", "_", name.removesuffix(OBJECT_MARK))
        raise InputError(
            f"the {noun} is the Python class {name}, and a league never runs code by itself. "
            f"In Python, define or import it and call league_envs.trust({name}) first"
        )
    return _classes[name]


def installed(group: str = GROUP) -> dict[str, str]:
    """Each entry point's target by its name. Listing them imports nothing."""
    points = metadata.entry_points(group=group)
    return {p.name.lower().replace("_", "-"): f"{p.module}:{p.attr or ''}" for p in points}


def find_entry_point(name: str, group: str = GROUP) -> EntryPoint | None:
    if (group, name) in _shipped_points:
        return _shipped_points[group, name]
    target = installed(group).get(name)
    return EntryPoint(target, None) if target else None


@cache
def package_of(target: str) -> Code | None:
    return read_package(re.split(r"[.:]", target)[0])


def source_files(spec: str) -> dict[str, bytes]:
    """A user's file, and the modules that it imports, by their relative paths."""
    file = parse_file_spec(spec)
    return trusted_code(file.path, file.digest).files if file and file.digest else {}


Shipment = tuple[str, str, Code | EntryPoint | Pickled] | None  # group, key, content


def pack(spec: str, group: str = GROUP) -> Shipment:
    """What another machine needs in order to run a user's code, if this one has it."""
    name = spec.partition(":")[0]
    if name in _classes:
        return group, name, pickled(_classes[name])
    if file := parse_file_spec(spec):
        digest = file.digest or ""
        return (group, digest, _files[digest]) if digest in _files else None
    point = find_entry_point(name, group)
    return point and (group, name, point._replace(code=point.code or package_of(point.target)))


def unpack(shipment: Shipment) -> None:
    """Nothing runs yet, so that a fault in the code is reported by the call that needs it."""
    if shipment is None:
        return
    group, key, content = shipment
    if isinstance(content, Code):
        _files.setdefault(key, content)
    elif isinstance(content, EntryPoint):
        _shipped_points.setdefault((group, key), content)
    else:
        _classes.setdefault(key, content)
