"""Telling a league from a game, a table or a strategy, without loading what opens one."""

from contextlib import suppress
from pathlib import Path

_PREFIXES = "builtin:", "untrained:", "runs:", "models:", "s3:"


def names_a_league(source: str) -> bool:
    if source.lower().startswith(_PREFIXES) or source.lower().endswith(".safetensors"):
        return True
    with suppress(OSError, ValueError, RuntimeError):
        if (path := Path(source).expanduser()).is_file():
            with path.open("rb") as file:  # Safetensors opens with a 64-bit length, then JSON.
                return file.read(10)[4:] == b'\0\0\0\0{"'
        return path.is_dir()
    return False
