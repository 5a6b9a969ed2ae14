"""A run's files: its identity, its checkpoints, and the league as it last stood."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from league.population.league import League
from league.storage.archive import DamagedFileError, Format
from league.storage.checkpoint import CHUNK_FORMAT, Checkpoint, read_checkpoint
from league.storage.config import OPERATING_KEYS, RetentionConfig, RunConfig, is_adjustable
from league.storage.league_file import pack_league, read_league
from league.storage.locations import open_store
from league.storage.series import Series
from league_base.errors import InputError

FORMAT = Format("run", 1)
_IDENTITY, _CONFIG, _LEAGUE = "run.json", "config.yaml", "league.safetensors"
_SUFFIX = ".safetensors"
_log = logging.getLogger(__name__)


class RunFolder:
    """On a disk, or in S3. Either way `path` is where its tracking files are worked on."""

    def __init__(self, location: str | PathLike[str]) -> None:
        self.store = open_store(location)
        self.location, self.path = self.store.location, self.store.path
        self.league_path, self.config_path = self.path / _LEAGUE, self.path / _CONFIG
        self.series, self._retention = Series(self.store), RetentionConfig()
        self._last_chunks: list[str] | None = None  # Those of the newest checkpoint, if known.

    @property
    def exists(self) -> bool:
        return self.store.read(_IDENTITY) is not None

    @property
    def has_progress(self) -> bool:
        """Until a run has saved something, it may start again with other settings."""
        return self.exists and (
            bool(self.store.names("checkpoints")) or _LEAGUE in self.store.names()
        )

    def identity(self) -> dict[str, Any]:
        """`config` as it began; its `preset` and `parent`, with the values that each gave it."""
        if (content := self.store.read(_IDENTITY)) is None:
            raise InputError(f"{self.location} is not a run folder: it has no run.json")
        try:
            identity = json.loads(content)
            if identity["format"] != FORMAT.name or not isinstance(identity["config"], dict):
                raise KeyError("format")
            version = int(identity["version"])
        except (ValueError, KeyError, TypeError):
            raise DamagedFileError(
                f"{self._whole(_IDENTITY)} is damaged or is not a run's; restore it from a copy"
            ) from None
        FORMAT.check_version(Path(self._whole(_IDENTITY)), version)
        return identity

    @contextmanager
    def claim(
        self,
        config: RunConfig,
        preset: Mapping[str, Any] | None,
        parent: Mapping[str, Any] | None = None,
    ) -> Iterator[None]:
        """Hold the folder for one trainer."""
        self._check_same_run(config)
        with self.store.held():
            self._check_same_run(config)
            self._describe(config, {"preset": preset, "parent": parent})
            self._retention = config.retention
            yield

    def save(self, checkpoint: Checkpoint) -> None:
        """A crash between any two of these steps leaves a run that resumes."""
        store, league, earlier = self.store, checkpoint.league(), self._numbers("checkpoints")
        if records := checkpoint.records:
            offset = checkpoint.facts["record_bytes"] - len(records)
            store.extend(f"games{league.game.record_suffix}", offset, records)
        for name, chunk in checkpoint.chunks.items():
            store.write(_chunk_file(name), CHUNK_FORMAT.pack({}, chunk))
        store.write(_checkpoint_name(max(earlier, default=0) + 1), checkpoint.pack())
        store.write(_LEAGUE, pack_league(league))
        self.keep_copy(league)
        for number in earlier[self._retention.checkpoints - 1 :]:
            store.delete(_checkpoint_name(number))
        self._drop_old_chunks(checkpoint.chunk_names)
        store.back_up()

    def keep_copy(self, league: League) -> None:
        """If another `retention.league_games` have been played since the last copy."""
        if period := self._retention.league_games:
            last = max(self._numbers("leagues"), default=0)
            if league.games // period > last // period:
                self.store.write(f"leagues/{league.games:012d}{_SUFFIX}", pack_league(league))

    def amend(self, league: League) -> bool:
        """Replace the run's league with an annotated copy, unless training has moved on."""
        try:
            with self.store.held():
                if self.league().learner_steps != league.learner_steps:
                    raise InputError("the run has trained on meanwhile")
                self.store.write(_LEAGUE, pack_league(league))
        except InputError as error:
            _log.warning("The league in %s is unchanged: %s.", self.location, error)
            return False
        return True

    def resumable(self) -> Checkpoint | None:
        """The newest checkpoint with its replay. Training goes on without a chunk that is lost."""
        if (checkpoint := self.newest_checkpoint(set_damaged_aside=True)) is None:
            return None
        self._last_chunks, chunks = checkpoint.chunk_names, {}
        present = set(self.store.names("replay"))
        for name in checkpoint.chunk_names:
            if name + _SUFFIX in present:
                with suppress(DamagedFileError), self.store.fetched(_chunk_file(name)) as path:
                    chunks[name] = CHUNK_FORMAT.read(path)[1]
        if lost := len(checkpoint.chunk_names) - len(chunks):
            _log.warning(
                "%d file(s) in %s are missing or damaged; training goes on without their samples.",
                lost,
                self._whole("replay"),
            )
        return checkpoint._replace(chunks=chunks)

    def newest_checkpoint(self, set_damaged_aside: bool = False) -> Checkpoint | None:
        """The newest whole one. A trainer sets damaged ones aside, lest they outlive good ones."""
        damaged: dict[str, DamagedFileError] = {}
        for name in map(_checkpoint_name, self._numbers("checkpoints")):
            try:
                with self.store.fetched(name) as path:
                    checkpoint = read_checkpoint(path)
            except DamagedFileError as error:
                damaged[name] = error
                continue
            for bad in damaged:
                _log.warning("%s is damaged; using the earlier %s.", self._whole(bad), name)
                if set_damaged_aside:
                    self.store.rename(bad, bad.replace(_SUFFIX, ".damaged"))
            return checkpoint
        if damaged:
            raise next(iter(damaged.values()))
        if _LEAGUE in self.store.names():
            raise InputError(
                f"{self.location} has a league but no checkpoint to go on from; restore its "
                "checkpoints folder, or train into another folder"
            )
        return None

    def league(self) -> League:
        self.identity()
        if _LEAGUE in self.store.names():
            try:
                with self.store.fetched(_LEAGUE) as path:
                    return read_league(path)
            except DamagedFileError:
                if not self._numbers("checkpoints"):
                    raise
                _log.warning("%s is damaged; using the newest checkpoint.", self._whole(_LEAGUE))
        if (checkpoint := self.newest_checkpoint()) is None:
            raise InputError(f"{self.location} has no checkpoint yet; train it first")
        return checkpoint.league()

    def _drop_old_chunks(self, newest: list[str]) -> None:
        """The two newest checkpoints keep their replay."""
        earlier, self._last_chunks = self._last_chunks, newest
        if earlier is not None:
            stored = {
                n.removesuffix(_SUFFIX) for n in self.store.names("replay") if n.endswith(_SUFFIX)
            }
            for name in sorted(stored - {*earlier, *newest}):
                self.store.delete(_chunk_file(name))

    def _whole(self, name: str) -> str:
        return f"{self.location}/{name}"

    def _numbers(self, folder: str) -> list[int]:
        """Highest first."""
        stems = [n.removesuffix(_SUFFIX) for n in self.store.names(folder) if n.endswith(_SUFFIX)]
        return sorted((int(stem) for stem in stems if stem.isdecimal()), reverse=True)

    def _describe(self, config: RunConfig, origins: Mapping[str, Any]) -> None:
        values = config.model_dump(mode="json", exclude={"tracking": {"uri"}})  # It may be secret.
        is_replaced = self.exists and not self.has_progress and bool(self.changes(config))
        for name in (_CONFIG, "tracking.json", "metrics.jsonl") if is_replaced else ():
            self.store.delete(name)
            (self.path / name).unlink(missing_ok=True)
        present = self.store.names()
        if is_replaced or _IDENTITY not in present:
            identity = {"format": FORMAT.name, "version": FORMAT.version, "config": values}
            self.store.write(_IDENTITY, json.dumps({**identity, **origins}, indent=2).encode())
        if _CONFIG not in present:
            for name, content in config.source_files().items():
                self.store.write(f"game/{name}", content)
            self.store.write(_CONFIG, yaml.dump(values, sort_keys=False).encode())

    def _check_same_run(self, config: RunConfig) -> None:
        if not self.exists:
            if any(not name.startswith(".") for name in self.store.names()):
                raise InputError(f"{self.location} holds other files; give a new or empty folder")
            return
        changes = [text for key, text in self.changes(config).items() if not is_adjustable(key)]
        if changes and self.has_progress:
            raise InputError(
                f"{self.location} holds another run ({'; '.join(changes[:3])}). Give another "
                f"folder, or resume that run with {self._whole(_CONFIG)} as the config"
            )

    def changes(self, config: RunConfig) -> dict[str, str]:
        """By key, how the run as it began differs from `config`."""
        stored = type(config).parse(self.identity()["config"])
        old, new = (
            flatten(c.model_dump(mode="json", exclude=OPERATING_KEYS)) for c in (stored, config)
        )
        return {k: f"{k} is {old[k]}, not {new[k]}" for k in old if old[k] != new.get(k, old[k])}


def _checkpoint_name(number: int) -> str:
    return f"checkpoints/{number:08d}{_SUFFIX}"


def _chunk_file(name: str) -> str:
    return f"replay/{name}{_SUFFIX}"


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        is_section = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return flat
