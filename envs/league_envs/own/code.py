"""A user's source files: read without running them, and run wherever they have been sent."""

import ast
import atexit
import hashlib
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from league_base.errors import InputError

MAX_MEGABYTES = 16
DIGEST_DIGITS = 12
_NEVER_THE_USERS = {
    *sys.stdlib_module_names,
    "league",
    "league_base",
    "league_envs",
    "league_presets",
}


@dataclass(frozen=True)
class Code:
    root: str  # The folder in which the user keeps it.
    files: dict[str, bytes]  # By their paths within it. The named file is the first.

    @property
    def main(self) -> str:
        return next(iter(self.files))

    @cached_property
    def digest(self) -> str:
        """Neither the main file's name nor the kind of line ending counts."""
        summary = hashlib.sha256()
        for name in sorted(self.files, key=lambda name: (name != self.main, name)):
            content = self.files[name].removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
            summary.update(f"{name * (name != self.main)}:{len(content)}:".encode() + content)
        return summary.hexdigest()[:DIGEST_DIGITS]

    def folder(self) -> Path:
        """Where these very files are on this machine: in their own folder, or else in a copy."""
        root = Path(self.root)
        if all(_holds(root / name, content) for name, content in self.files.items()):
            return root
        copy = Path(tempfile.mkdtemp(prefix="league-game-"))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        for name, content in self.files.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(content)
        return copy


def read_file(path: Path) -> Code:
    """The file, and the modules and packages beside it that it imports."""
    if not path.is_file():
        raise InputError(f"there is no Python file at {path}")
    files: dict[str, bytes] = {}
    root, waiting, seen = path.parent, [path], {path.stem, *_NEVER_THE_USERS}
    for file in waiting:
        files |= _read(root, [file], MAX_MEGABYTES * 2**20 - sum(map(len, files.values())))
        for name in _imports(files[file.relative_to(root).as_posix()]):
            if name not in seen:
                seen.add(name)
                waiting += [f for f in _files_of(root, name) if f.suffix == ".py"]
    return Code(str(root), files)


def read_package(name: str) -> Code | None:
    """An installed top-level package with its data, unless it is too large to send."""
    spec = find_spec(name)
    if spec is None or not spec.origin or name in _NEVER_THE_USERS:
        return None
    root = Path(spec.origin).parents[bool(spec.submodule_search_locations)]
    try:
        files = _read(root, _files_of(root, name), MAX_MEGABYTES * 2**20)
    except InputError:
        return None
    return Code(str(root), files) if files else None


def run_file(code: Code, folder: Path) -> ModuleType:
    """Under its own name if that is free, since Numba's cache finds a module by name."""
    path, name = folder / code.main, Path(code.main).stem
    if not name.isidentifier() or not _is_free(name, path):
        name = f"league_game_{code.digest}"
    expose(code, folder, but=code.main)
    _FINDER.homes[name] = str(folder)
    spec = spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    exec(compile(code.files[code.main], path, "exec", dont_inherit=True), vars(module))
    return module


def expose(code: Code, folder: Path, but: str = "") -> None:
    """Let these modules be imported, and nothing else in their folder."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    for top in {name.partition("/")[0].removesuffix(".py") for name in code.files if name != but}:
        if top in _FINDER.homes:  # It is another game's, or has been edited since.
            for loaded in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[loaded]
        _FINDER.homes[top] = str(folder)
    PathFinder.invalidate_caches()


class _Finder:
    def __init__(self) -> None:
        self.homes: dict[str, str] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.homes[name]]) if name in self.homes else None


_FINDER = _Finder()


def _is_free(name: str, path: Path) -> bool:
    if name in _FINDER.homes:
        return True
    try:
        spec = find_spec(name)
    except ValueError:
        return False
    return spec is None or (spec.origin is not None and Path(spec.origin).resolve() == path)


def _files_of(root: Path, name: str) -> list[Path]:
    if (root / name / "__init__.py").is_file():
        files = (root / name).rglob("*")
        return sorted(f for f in files if f.is_file() and f.parent.name != "__pycache__")
    return [root / f"{name}.py"] if (root / f"{name}.py").is_file() else []


def _imports(source: bytes) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # Running it reports the fault, with its line.
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _read(root: Path, paths: Iterable[Path], room: int) -> dict[str, bytes]:
    files = {}
    for path in paths:
        try:
            if (room := room - path.stat().st_size) < 0:
                raise InputError(f"with {path}, the code passes the limit of {MAX_MEGABYTES} MB")
            files[path.relative_to(root).as_posix()] = path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    return files


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False
