"""Reading files as people really save them, and writing files whole or not at all."""

import gzip
import io
import logging
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import zstandard

from league_base.errors import InputError
from league_base.notes import printable

MAX_LINE_CHARACTERS = 1 << 20
_SAMPLE_BYTES = 1 << 18  # A stream's encoding is that of its start.
_COMPRESSED = (".gz", ".zst", ".zip")
_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError)


def content_suffix(path: Path) -> str:
    """The lower-case suffix beneath any compression: `.epd` for `book.EPD.zip`."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Stream (line number, line without its ending), decompressing and decoding as needed."""
    with _open(path) as stream:
        sample = stream.peek(_SAMPLE_BYTES)
        while len(sample) > _SAMPLE_BYTES // 2 and sample[-1] >= 0x80:  # Half a character.
            sample = sample[:-2]
        text = io.TextIOWrapper(stream, _decoded(sample).original_encoding or "utf-8", "replace")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{path}, line {number}, passes the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters; give each entry a line of its own"
                )
            yield number, _tidy(line.rstrip("\n"))


def read_text(path: Path, max_megabytes: int) -> str:
    """A whole file, decompressed and decoded as needed."""
    return decode(read_bytes(path, max_megabytes))


def read_bytes(path: Path, max_megabytes: int) -> bytes:
    """A whole file, decompressed as needed."""
    checked_size(path, max_megabytes)
    return b"".join(_blocks(path, max_megabytes))


def checked_size(path: Path, max_megabytes: int) -> int:
    """The bytes after decompression, none of which are kept. 0 for a pipe, which reads once."""
    return sum(map(len, _blocks(path, max_megabytes))) if os.path.isfile(path) else 0


def decode(content: bytes, declared: str | None = None) -> str:
    """`declared` is the encoding that a record names. An editor may since have made it UTF-8."""
    text = _decoded(content, declared).unicode_markup or ""
    return _tidy(text).replace("\r\n", "\n").replace("\r", "\n")


def without_fences(text: str) -> str:
    """Text that was copied with Markdown's code fences. Its lines keep their numbers."""
    return re.sub(r"(?m)^```\w*[ \t]*$", "", text) if "```" in text else text


def write_atomically(path: Path, content: bytes, scratch: str = "") -> None:
    """A crash or a full disk leaves whatever was at `path` before. A file keeps its mode.

    This is for the project's own files. One that a user names goes through `outputs.Writer`,
    which holds no lock, and so gives each write a `scratch` name of its own.
    """
    partial = path.with_name(f".{scratch or path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                with suppress(FileNotFoundError, PermissionError):  # FAT has no modes.
                    shutil.copymode(path, partial)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _blocks(path: Path, max_megabytes: int) -> Iterator[bytes]:
    with _open(path) as stream:
        for count, block in enumerate(iter(lambda: stream.read(1 << 20), b"")):
            if count == max_megabytes:
                raise InputError(f"{path} is past the limit of {max_megabytes} MB")
            yield block


def _tidy(text: str) -> str:
    return printable(text.replace("\0", "").replace("\ufeff", "").replace("\xa0", " "))


def _decoded(content: bytes, declared: str | None = None) -> Any:
    from bs4 import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of an empty file.
    encodings = ["utf-8", declared or "utf-8", "windows-1252", "iso-8859-1"]
    return UnicodeDammit(content, user_encodings=encodings)


@contextmanager
def _open(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with ExitStack() as stack:
            yield io.BufferedReader(_decompress(path, stack), _SAMPLE_BYTES)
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
        try:
            return archive.open(names[0])
        except RuntimeError as error:  # A password, or a method that Python lacks.
            raise InputError(f"cannot read {path} ({error}); unpack it first") from None
    return file
