"""Reading files as people really save them, and writing files whole or not at all."""

import codecs
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import zstandard

from league_envs._util.errors import InputError

MAX_LINE_CHARACTERS = 1 << 20
_COMPRESSED = (".gz", ".zst", ".zip")
_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError)


def content_suffix(path: Path) -> str:
    """The lower-case suffix beneath any compression: `.epd` for `book.EPD.zip`."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Stream (line number, line without its ending), decompressing and decoding as needed."""
    with _open_text(path) as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{path}, line {number}, passes the limit of {MAX_LINE_CHARACTERS:,} characters"
                )
            yield number, _tidy(line.rstrip("\n"))


def read_text(path: Path, max_megabytes: int) -> str:
    """A whole file, decompressed and decoded as needed."""
    limit = max_megabytes << 20
    with _open_text(path) as text:
        content = text.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path} is past the limit of {max_megabytes} MB")
    return _tidy(content)


def write_atomically(path: Path, content: bytes) -> None:
    """A crash or a full disk leaves whatever was at `path` before."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _tidy(text: str) -> str:
    return text.replace("\0", "").replace("\ufeff", "").replace("\xa0", " ")


@contextmanager
def _open_text(path: Path) -> Iterator[IO[str]]:
    try:
        with ExitStack() as stack:
            raw = io.BufferedReader(_decompress(path, stack))
            is_wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            encoding = "utf-16" if is_wide else "utf-8-sig"
            errors = "replace" if is_wide else "league.windows"
            yield stack.enter_context(io.TextIOWrapper(raw, encoding=encoding, errors=errors))
    except _READ_ERRORS as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None


def _decompress(path: Path, stack: ExitStack) -> Any:
    file = stack.enter_context(path.open("rb"))
    magic = file.peek(4)[:4]
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    # Parallel zstd, which Lichess uses, opens with a skippable frame.
    if magic == b"\x28\xb5\x2f\xfd" or magic[1:] == b"\x2a\x4d\x18":
        return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    if magic == b"PK\x03\x04":
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if "[Content_Types].xml" in names:
            raise InputError(f"{path} is an Office document; save it as CSV or plain text")
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files; unpack it and name the one to read")
        return archive.open(names[0])
    return file


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are nearly always Windows-1252."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("league.windows", _as_windows_text)
