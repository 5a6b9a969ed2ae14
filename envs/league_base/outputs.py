"""The one way to write a user's file: claimed before the work, then written whole or not at all.

    writer = Writer("analyse", inputs=[record], force=force)
    output = writer.claim(out)                # Refuses now, not after the work.
    output.write(text_that_holds(STAMP))      # The stamp lets the next `analyse` replace it.

Content without `STAMP` is never taken for the command's own, so only `force` replaces it.
"""

import itertools
import logging
import os
import re
import secrets
import stat
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from league_base.errors import InputError
from league_base.files import write_atomically

Location = str | os.PathLike[str]

# Writing puts a checksum of the command and the content in place of the zeros, so a file that
# another command wrote, or that the user has edited since, is told apart.
STAMP = "selfplay-league 00000000"
_STAMPED = re.compile(rb"selfplay-league [0-9a-f]{8}")
_MAX_STAMPED_BYTES = 1 << 30

_RUN_PARTS = re.compile(
    r"run\.json|config\.yaml|tracking\.json|metrics\.jsonl|mlflow\.db.*|\.lock"
    r"|(league|anchor)\.safetensors|games\.(pgn|sgf|jsonl)"
    r"|checkpoints|replay|artifacts|game|series|leagues",
    re.IGNORECASE,
)
_log = logging.getLogger(__name__)


class Writer:
    """The files of one command. An input is a path, or a spec or settings that may hold one."""

    def __init__(self, command: str, inputs: Iterable[object] = (), force: bool = False) -> None:
        self.command, self.force = command, force
        self._inputs = list(inputs)
        self._outputs: list[Path] = []

    def claim(
        self,
        location: Location,
        suffixes: Collection[str] = (),
        is_own: Callable[[Path], bool] | None = None,
    ) -> "Output":
        """`is_own` recognises earlier output of a format that has no room for a stamp."""
        if re.match(r"[a-z][a-z0-9+]+://|s3:/", os.fspath(location), re.IGNORECASE):
            raise InputError(f"cannot write to {location}; name a file on this machine")
        path = Path(os.path.expanduser(location))
        with _writing(path):
            output = Output(path, self.command)
            self._refuse_protected(path, output.target)
            output.spare(self._inputs)
            if suffixes and path.suffix.lower() not in suffixes:
                kinds = " or ".join(suffixes)
                raise InputError(f"cannot write {path}; name a file that ends in {kinds}")
            if path.exists() and not (self.force or (is_own or self.has_written)(path)):
                raise InputError(
                    f"{path} exists, and {self.command} would replace it; choose another name, "
                    "or give --force"
                )
            folder = next(place for place in output.target.parents if place.exists())
            tempfile.TemporaryFile(dir=folder).close()
        self._outputs.append(output.target)
        return output

    def has_written(self, path: Path) -> bool:
        """Whether this command wrote the file, and nothing has changed it since."""
        if not path.is_file() or path.stat().st_size > _MAX_STAMPED_BYTES:
            return False
        content = path.read_bytes()
        return bool(_STAMPED.search(content)) and stamped(content, self.command) == content

    def _refuse_protected(self, path: Path, target: Path) -> None:
        """What not even `force` replaces."""
        if path.is_dir():
            fault = "is a folder"
        elif path.exists() and not path.is_file():
            fault = "is not an ordinary file"
        elif any(_overlap(target, other) for other in self._outputs):
            fault = f"is named for two outputs of {self.command}"
        elif run := run_holding(path):
            fault = f"is part of the run {run}"
        elif is_read_only(path):
            fault = "is read-only"
        else:
            return
        raise InputError(f"cannot write {path}, which {fault}; choose another name")


class Output:
    """A file as it was when it was claimed. It is written only while it stays so."""

    def __init__(self, path: Path, command: str) -> None:
        self.path, self.command = path, command
        self.target = Path(os.path.realpath(path))  # A symbolic link stays one.
        self._seen, self._is_begun = _version(self.target), False

    @property
    def is_unchanged(self) -> bool:
        return _version(self.target) == self._seen

    def spare(self, inputs: Iterable[object]) -> None:
        """Refuse to be any of these."""
        if any(_is_same(self.target, path) for given in inputs for path in _files_in(given)):
            raise InputError(
                f"{self.path} is an input, and would be overwritten; rename the output"
            )

    def write(self, content: bytes | str) -> None:
        """If someone else has written the file meanwhile, both theirs and ours are kept."""
        content = content.encode(errors="replace") if isinstance(content, str) else content
        if STAMP.encode() in content:
            content = stamped(content, self.command)
        with _writing(self.path):
            fault = self._step_aside()
            write_atomically(self.target, content, scratch=secrets.token_hex(8))
            self._seen, self._is_begun = _version(self.target), True
        if fault:
            raise InputError(fault)

    def append(self, text: str) -> None:
        """Add one whole record. The first replaces what was there."""
        with _writing(self.path):
            if fault := self._step_aside():
                _log.warning("%s.", fault)
            if not self._is_begun:
                self.write(text)
                return
            size = self.target.stat().st_size
            try:
                with self.target.open("ab") as file:
                    file.write(text.encode(errors="replace"))
            except BaseException:
                os.truncate(self.target, size)
                raise
            self._seen = _version(self.target)

    def _step_aside(self) -> str | None:
        """Take a free name if the file is no longer as it was, and say so."""
        if self.is_unchanged:
            return None
        claimed, stem = self.path, self.target.stem
        names = (self.target.with_stem(f"{stem}-{number}") for number in itertools.count(2))
        self.path = self.target = next(name for name in names if not os.path.lexists(name))
        self._seen, self._is_begun = None, False
        return f"{claimed} changed during the work, and stays as it is; see {self.path} instead"


def stamped(content: bytes, command: str) -> bytes:
    """With the checksum in its stamp. The stamp of a file that was read in may be among several."""
    checksum = zlib.crc32(_STAMPED.sub(STAMP.encode(), content), zlib.crc32(command.encode()))
    return _STAMPED.sub(b"selfplay-league %08x" % checksum, content)


def is_read_only(path: Path) -> bool:
    """By its mode too, which the system does not hold against root."""
    return path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def run_holding(path: Path) -> Path | None:
    """The run, sweep or study that keeps a file of its own at this place, now or later."""
    beside = Path(os.path.realpath(path.parent), path.name)
    for place in (Path(os.path.abspath(path)), beside, Path(os.path.realpath(path))):
        for part in (place, *place.parents):
            if _RUN_PARTS.fullmatch(part.name) and _is_run(part.parent):
                return part.parent
    return None


def _is_run(folder: Path) -> bool:
    identity = folder / "run.json"
    if identity.is_file() and b"selfplay-league/run" in identity.read_bytes():
        return True
    has_trials = any((folder / name).is_file() for name in ("sweep.json", "study.json"))
    return has_trials and (folder / "mlflow.db").is_file()


def _files_in(given: object) -> list[Path]:
    if isinstance(given, Mapping):
        return [path for value in given.values() for path in _files_in(value)]
    if not isinstance(given, str | os.PathLike):
        return []
    text = os.fspath(given)
    if os.path.isdir(folder := os.path.expanduser(text)) and _is_run(Path(folder)):
        parts = [*Path(folder).glob("*"), *Path(folder).glob("*/*")]
        return [part for part in parts if _RUN_PARTS.fullmatch(part.relative_to(folder).parts[0])]
    names = {text, text.rpartition(":")[0], *re.split(r"[:,=#]", text), *re.split(r"[:\s]", text)}
    places = map(os.path.expanduser, names)
    return [Path(os.path.realpath(place)) for place in places if os.path.isfile(place)]


def _is_same(one: Path, other: Path) -> bool:
    return one == other or (one.exists() and other.exists() and one.samefile(other))


def _overlap(one: Path, other: Path) -> bool:
    return _is_same(one, other) or one in other.parents or other in one.parents


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        facts = path.stat()
    except FileNotFoundError:
        return None
    return facts.st_ino, facts.st_mode, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
