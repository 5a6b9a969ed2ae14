"""A solver's state on disk, from which it goes on exactly as if it had never stopped."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from league.solvers.solver import Solver
from league_base.arrays import Array
from league_base.errors import InputError
from league_base.outputs import Location, Output, Writer

VERSION = 1
KEY = "league-solver"

Curve = list[tuple[int, float]]  # iterations, exploitability


def claim_checkpoint(writer: Writer, location: Location | None) -> Output | None:
    return None if location is None else writer.claim(location, is_own=_is_checkpoint)


@dataclass(frozen=True)
class Checkpoint:
    output: Output
    identity: dict[str, Any]  # all that must be the same for a run to be the same run

    @property
    def path(self) -> Path:
        return self.output.path

    def save(self, solver: Solver, curve: Curve) -> None:
        tables = {name: np.ascontiguousarray(table) for name, table in solver.state().items()}
        header = {
            "version": VERSION,
            "identity": self.identity,
            "iterations": solver.iterations,
            "curve": curve,
            "checksum": _checksum(tables),
        }
        self.output.write(save(tables, {KEY: json.dumps(header)}))

    def resume(self, solver: Solver) -> Curve:
        """Restore the solver if the file is a checkpoint. Gives the convergence so far."""
        if not _is_checkpoint(self.path):
            return []
        try:
            with safe_open(self.path, "numpy") as file:
                header = json.loads((file.metadata() or {})[KEY])
                self._require_same_run(header)
                tables = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if _checksum(tables) != header["checksum"]:
                raise ValueError("its tables are damaged")
            solver.iterations = int(header["iterations"])
            solver.restore(tables)
            return [(int(iterations), float(error)) for iterations, error in header["curve"]]
        except InputError:
            raise
        except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self.path} is not a solver checkpoint that can be resumed ({error}); "
                "name another file, or remove this one"
            ) from None

    def _require_same_run(self, header: dict[str, Any]) -> None:
        if header["version"] > VERSION:
            raise InputError(
                f"{self.path} is a checkpoint of version {header['version']}, but this release "
                f"reads up to version {VERSION}; upgrade league"
            )
        for key, ours in self.identity.items():
            if (theirs := header["identity"][key]) != ours:
                raise InputError(
                    f"{self.path} belongs to another run: its {key} is {theirs}, not {ours}. "
                    "Repeat that run's options, or name another checkpoint"
                )


def _is_checkpoint(path: Path) -> bool:
    """Even a damaged one, or another run's. Those are inputs, which resuming refuses."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        return f'{{"__metadata__":{{"{KEY}"'.encode() in file.read(64)


def _checksum(tables: dict[str, Array]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tables):
        digest.update(tables[name].tobytes())
    return digest.hexdigest()
