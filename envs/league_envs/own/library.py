"""The users' code that this process may run: what was named, trusted, installed or shipped here.

A file is named as `path/hex.py:Hex:size=5`, and recorded as `hex.py@DIGEST:Hex:size=5`. The
recorded form is only ever looked up here; it never leads to the disk.
"""

import os
import re
from functools import cache
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from league_envs._util.errors import InputError
from league_envs.own.code import DIGEST_DIGITS, Code, read_file, read_package

GROUP = "selfplay_league.games"
TRUST_VARIABLE = "LEAGUE_TRUST"
_FILE = re.compile(
    rf"(?P<path>.+?\.py)(?:@(?P<digest>[0-9a-f]{{{DIGEST_DIGITS}}}))?(?::(?P<rest>.*))?",
    re.I | re.S,
)


class FileSpec(NamedTuple):
    path: str
    digest: str | None
    attribute: str
    options: str


class Plugin(NamedTuple):
    target: str  # module:Class
    code: Code | None  # What was shipped here. With None, the installed package is used.


_files: dict[str, Code] = {}  # by the digest that they stand for
_shipped_plugins: dict[str, Plugin] = {}


def parse_file_spec(spec: str) -> FileSpec | None:
    if not (match := _FILE.fullmatch(spec.strip())):
        return None
    attribute, _, options = (match["rest"] or "").partition(":")
    if "=" in attribute:
        attribute, options = "", match["rest"]
    return FileSpec(match["path"], match["digest"], attribute.strip(), options)


def trust(file: str | PathLike[str]) -> str:
    """Let leagues that were trained on this Python file run it. Returns the file's digest.

    `FILE@DIGEST` lets an edited file stand in for the version with that digest.
    """
    spec = parse_file_spec(os.fspath(file))
    if spec is None:
        raise InputError(f"only a Python file can be trusted, and '{file}' does not end in .py")
    code = read_file(Path(spec.path).expanduser().resolve())
    digest = spec.digest or code.digest
    if digest not in _files or _files[digest].digest != code.digest:
        _files[digest] = code
    return digest


def trusted_code(name: str, digest: str) -> Code:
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
        f"the game is the Python file {name} (digest {digest}), and a league never runs code by "
        f"itself. If you trust that file, name it: --trust PATH/{name}, or {TRUST_VARIABLE}. "
        f"A run folder keeps a copy as game/{name}"
    )


def installed_games() -> dict[str, str]:
    """Each entry point's target by its name. Listing them imports nothing."""
    points = metadata.entry_points(group=GROUP)
    return {p.name.lower().replace("_", "-"): f"{p.module}:{p.attr or ''}" for p in points}


def find_plugin(name: str) -> Plugin | None:
    if name in _shipped_plugins:
        return _shipped_plugins[name]
    target = installed_games().get(name)
    return Plugin(target, None) if target else None


@cache
def package_of(target: str) -> Code | None:
    return read_package(re.split(r"[.:]", target)[0])


Shipment = tuple[str, Code | Plugin] | None


def pack(spec: str) -> Shipment:
    """What another machine needs in order to make a user's game, if this one has it."""
    if file := parse_file_spec(spec):
        return (file.digest, _files[file.digest]) if file.digest and file.digest in _files else None
    name = spec.partition(":")[0]
    plugin = find_plugin(name)
    return plugin and (name, plugin._replace(code=plugin.code or package_of(plugin.target)))


def unpack(shipment: Shipment) -> None:
    """Nothing runs yet, so that a fault in the code is reported by the call that needs it."""
    if shipment is None:
        return
    key, content = shipment
    if isinstance(content, Code):
        _files.setdefault(key, content)
    else:
        _shipped_plugins.setdefault(key, content)
