"""A run on disk: its identity, its checkpoints, and the league as it last stood."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from league.population.archive import DamagedFileError, Format
from league.population.league_file import League, read_league
from league.training.checkpoint import Checkpoint, read_checkpoint
from league.training.config import OPERATING_KEYS, TrainConfig
from league_envs.errors import InputError
from league_envs.files import write_atomically

FORMAT = Format("run", 1)
KEPT_CHECKPOINTS = 2
_LOCK = ".lock"
_log = logging.getLogger(__name__)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.league_path = self.path / "league.safetensors"
        self._identity_path = self.path / "run.json"

    @property
    def exists(self) -> bool:
        return self._identity_path.is_file()

    def identity(self) -> dict[str, Any]:
        """`config`, and the `preset` that it came from, with that preset's values at the time."""
        if not self.exists:
            raise InputError(f"{self.path} is not a run folder: it has no run.json")
        try:
            identity = json.loads(self._identity_path.read_bytes())
            if identity["format"] != FORMAT.name or not isinstance(identity["config"], dict):
                raise KeyError("format")
            version = int(identity["version"])
        except (OSError, ValueError, KeyError, TypeError):
            raise DamagedFileError(
                f"{self._identity_path} is damaged or is not a run's; restore it from a copy"
            ) from None
        FORMAT.check_version(self._identity_path, version)
        return identity

    @contextmanager
    def claim(self, config: TrainConfig, preset: Mapping[str, Any] | None) -> Iterator[None]:
        """Hold the folder for one trainer. The lock dies with its process."""
        self._check_same_run(config)
        lock = FileLock(self.path / _LOCK)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"another trainer is using {self.path}; stop it first") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            self._check_same_run(config)
            if not self.exists:
                self._create(config, preset)
            for leftover in self.path.glob("checkpoints/.*.partial"):
                leftover.unlink()
            yield
        finally:
            lock.release()

    def save(self, checkpoint: Checkpoint) -> None:
        earlier = self._checkpoint_paths()
        number = int(earlier[0].stem) + 1 if earlier else 1
        write_atomically(self.path / f"checkpoints/{number:08d}.safetensors", checkpoint.pack())
        write_atomically(self.league_path, checkpoint.league().pack())
        for path in earlier[KEPT_CHECKPOINTS - 1 :]:
            path.unlink()

    def newest_checkpoint(self, set_damaged_aside: bool = False) -> Checkpoint | None:
        """The newest whole one. A trainer sets damaged ones aside, lest they outlive good ones."""
        damaged: dict[Path, DamagedFileError] = {}
        for path in self._checkpoint_paths():
            try:
                checkpoint = read_checkpoint(path)
            except DamagedFileError as error:
                damaged[path] = error
                continue
            for bad in damaged:
                _log.warning("%s is damaged; using the earlier %s.", bad, path.name)
                if set_damaged_aside:
                    bad.rename(bad.with_suffix(".damaged"))
            return checkpoint
        if damaged:
            raise next(iter(damaged.values()))
        if self.league_path.exists():
            raise InputError(
                f"{self.path} has a league but no checkpoint to go on from; restore its "
                "checkpoints folder, or train into another folder"
            )
        return None

    def league(self) -> League:
        self.identity()
        if self.league_path.exists():
            try:
                return read_league(self.league_path)
            except DamagedFileError:
                if not self._checkpoint_paths():
                    raise
                _log.warning("%s is damaged; using the newest checkpoint.", self.league_path)
        if (checkpoint := self.newest_checkpoint()) is None:
            raise InputError(f"{self.path} has no checkpoint yet; train it first")
        return checkpoint.league()

    def add_records(self, suffix: str, records: str) -> None:
        try:
            with (self.path / f"games{suffix}").open("a", encoding="utf-8") as file:
                file.write(records)
        except OSError as error:
            raise InputError(f"cannot write games to {self.path}: {error.strerror}") from None

    def _checkpoint_paths(self) -> list[Path]:
        paths = [
            path for path in self.path.glob("checkpoints/*.safetensors") if path.stem.isdigit()
        ]
        return sorted(paths, key=lambda path: -int(path.stem))

    def _create(self, config: TrainConfig, preset: Mapping[str, Any] | None) -> None:
        values = config.model_dump(mode="json", exclude={"tracking": {"uri"}})  # It may be secret.
        identity = {"format": FORMAT.name, "version": FORMAT.version, "config": values}
        identity["preset"] = preset
        write_atomically(self._identity_path, json.dumps(identity, indent=2).encode())
        write_atomically(self.path / "config.yaml", yaml.dump(values, sort_keys=False).encode())

    def _check_same_run(self, config: TrainConfig) -> None:
        if not self.exists:
            if self.path.exists() and not self.path.is_dir():
                raise InputError(f"{self.path} is a file; give a new or empty folder")
            if any(not path.name.startswith(".") for path in self.path.glob("*")):
                raise InputError(f"{self.path} holds other files; give a new or empty folder")
            return
        stored = TrainConfig.parse(self.identity()["config"])
        old, new = (flatten(c.model_dump(exclude=OPERATING_KEYS)) for c in (stored, config))
        if changes := [f"{k} is {old[k]}, not {new[k]}" for k in old if old[k] != new[k]]:
            raise InputError(
                f"{self.path} holds another run ({'; '.join(changes[:3])}). Give another folder, "
                f"or resume that run with {self.path / 'config.yaml'} as the config"
            )


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        is_section = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return flat
