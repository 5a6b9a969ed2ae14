"""Where a run's files live: the interface, and a folder on a local or shared disk."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from league_base.errors import InputError
from league_base.files import write_atomically


class Store(Protocol):
    """Names are relative, with slashes. A write happens whole or not at all."""

    location: str
    path: Path  # The run's folder on this machine: all of the run, or only its working files.

    def names(self, folder: str = "") -> list[str]:
        """What lies directly in `folder`, which need not exist."""

    def read(self, name: str) -> bytes | None: ...

    def fetched(self, name: str) -> AbstractContextManager[Path]:
        """The file on this machine, for as long as the context lasts."""

    def write(self, name: str, content: bytes) -> None: ...

    def extend(self, name: str, offset: int, content: bytes) -> None:
        """Continue a growing file from `offset`, in place of anything that it has beyond."""

    def rename(self, name: str, new_name: str) -> None: ...

    def delete(self, name: str) -> None: ...

    def held(self) -> AbstractContextManager[None]:
        """Keep other trainers out, or raise because one is in."""

    def back_up(self) -> None:
        """Copy the working files from `path` into the store."""


class DiskStore:
    def __init__(self, path: Path) -> None:
        self.path, self.location = path, str(path)

    def names(self, folder: str = "") -> list[str]:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a run folder; give a folder")
        return [path.name for path in (self.path / folder).glob("*")]

    def read(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise InputError(f"cannot read {self.path / name}: {error.strerror}") from None

    def fetched(self, name: str) -> AbstractContextManager[Path]:
        return nullcontext(self.path / name)

    def write(self, name: str, content: bytes) -> None:
        write_atomically(self.path / name, content)

    def extend(self, name: str, offset: int, content: bytes) -> None:
        try:
            with (self.path / name).open("ab") as file:
                file.truncate(min(offset, file.tell()))  # The user may have moved the file away.
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"cannot write {self.path / name}: {error.strerror}") from None

    def rename(self, name: str, new_name: str) -> None:
        (self.path / name).replace(self.path / new_name)

    def delete(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def held(self) -> Iterator[None]:
        with locked(self.path, self.location):
            for leftover in [*self.path.glob(".*.partial"), *self.path.glob("*/.*.partial")]:
                leftover.unlink()
            yield

    def back_up(self) -> None:
        """They are in it already."""


@contextmanager
def locked(folder: Path, location: str) -> Iterator[None]:
    """The operating system's lock, which dies with its process."""
    lock = FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"another trainer is using {location}; stop it first") from None
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
