"""The container of leagues and checkpoints: safetensors, with a versioned, checksummed header."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from league.storage import migrations
from league_base.arrays import Array
from league_base.errors import InputError


class DamagedFileError(InputError):
    """The file is cut short, altered, or not ours."""


class Format(NamedTuple):
    kind: str

    @property
    def version(self) -> int:
        return migrations.current_version(self.kind)

    def pack(self, facts: dict[str, Any], arrays: dict[str, Array]) -> bytes:
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        text = json.dumps(facts, sort_keys=True)
        header = {
            "format": self.name,
            "version": str(self.version),
            "facts": text,
            "crc32": _checksum(text, arrays),
        }
        return save(arrays, metadata=header)

    def read(self, path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
        with self._open(path) as (file, header):
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if _checksum(header["facts"], arrays) != header["crc32"]:
                raise self._damaged(path, "its checksum does not match")
            facts = json.loads(header["facts"])
            migrations.upgrade(self.kind, int(header["version"]), facts, arrays)
            return facts, arrays

    @property
    def name(self) -> str:
        return f"selfplay-league/{self.kind}"

    def check_version(self, path: Path, version: int) -> None:
        if version > self.version:
            raise InputError(
                f"{path} has {self.kind} format {version}, and this release reads up to "
                f"{self.version}; upgrade selfplay-league"
            )

    @contextmanager
    def _open(self, path: Path) -> Iterator[tuple[Any, dict[str, str]]]:
        try:
            with safe_open(path, framework="numpy") as file:
                header = file.metadata() or {}
                if header.get("format") != self.name:
                    raise self._damaged(path, f"its format is {header.get('format', 'unnamed')}")
                self.check_version(path, int(header["version"]))
                yield file, header
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from None
        except (SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise self._damaged(path, str(error)) from None

    def _damaged(self, path: Path, reason: str) -> DamagedFileError:
        return DamagedFileError(
            f"{path} is damaged or is not a {self.kind} file ({reason}); restore it from a copy"
        )


def with_prefix(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under_prefix(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def _checksum(text: str, arrays: dict[str, Array]) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(arrays):
        array = arrays[name]
        checksum = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
