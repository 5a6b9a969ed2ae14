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
from league.storage import migrations
from league.storage.archive import DamagedFileError, Format
from league.storage.checkpoint import CHUNK_FORMAT, Checkpoint, read_checkpoint
from league.storage.config import OPERATING_KEYS, RetentionConfig, RunConfig, is_adjustable
from league.storage.league_file import pack_league, read_league, tuning_of
from league.storage.locations import open_store
from league.storage.series import Series
from league_base.errors import InputError

FORMAT = Format("run")
_IDENTITY, _CONFIG, _LEAGUE = "run.json", "config.yaml", "league.safetensors"
_SUFFIX = ".safetensors"
_NO_ORIGIN: Mapping[str, Any] = {"preset": None, "file": {}, "parent": None}
_log = logging.getLogger(__name__)


class RunFolder:
    """On a disk, or in S3. Either way `path` is where its tracking files are worked on."""

    def __init__(self, location: str | PathLike[str]) -> None:
        self.store = open_store(location)
        self.location, self.path = self.store.location, self.store.path
        self.league_path, self.config_path = self.path / _LEAGUE, self.path / _CONFIG
        self.series, self._retention = Series(self.store), RetentionConfig()
        self._newest: Checkpoint | None = None  # Its facts alone, if they are known.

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
        """What run.json holds. docs/formats.md lists its keys."""
        return self._upgraded(self._stored_identity())

    def upgraded_config(self, values: dict[str, Any]) -> dict[str, Any]:
        """The values of its config.yaml, which is as old as its run.json."""
        return self._upgraded(self._stored_identity() | {"config": values})["config"]

    @contextmanager
    def claim(self, config: RunConfig, origin: Mapping[str, Any] | None) -> Iterator[None]:
        """Hold the folder for one trainer. `origin` has the keys of run.json that may change."""
        self._check_same_run(config)
        with self.store.held():
            self._check_same_run(config)
            if origin is not None or not self.exists:
                self._describe(config, origin or {})
            self._retention = config.retention
            yield

    def save(self, checkpoint: Checkpoint) -> None:
        """A crash between any two of these steps leaves a run that resumes.

        One with no new work replaces the newest, so that it pushes no earlier one out.
        """
        store, league, earlier = self.store, checkpoint.league(), self._numbers("checkpoints")
        number, previous = max(earlier, default=0) + 1, self._newest
        if previous and previous.counters == checkpoint.counters:
            number, previous = earlier.pop(0), None
        if records := checkpoint.records:
            offset = checkpoint.facts["record_bytes"] - len(records)
            store.extend(f"games{league.game.record_suffix}", offset, records)
        self._write_chunks(checkpoint)
        store.write(_checkpoint_name(number), checkpoint.pack())
        store.write(_LEAGUE, pack_league(league))
        self._newest = Checkpoint(checkpoint.facts, {})
        self.keep_copy(league)
        for number in earlier[self._retention.checkpoints - 1 :]:
            store.delete(_checkpoint_name(number))
        if previous:  # The two newest checkpoints keep their replay.
            self._keep_chunks({*previous.chunk_names, *checkpoint.chunk_names})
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
        self._write_chunks(checkpoint)
        checkpoint.facts.update(self._tuning_at(checkpoint.counters["learner_steps"]))
        self._newest, chunks = Checkpoint(checkpoint.facts, {}), {}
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

    def _tuning_at(self, steps: int) -> dict[str, Any]:
        """What the league's file has for those weights. Specialists are stored there alone."""
        if _LEAGUE in self.store.names():
            with suppress(DamagedFileError), self.store.fetched(_LEAGUE) as path:
                if (league := read_league(path)).learner_steps == steps:
                    return {key: value for key, value in tuning_of(league).items() if value}
        return {}

    def _write_chunks(self, checkpoint: Checkpoint) -> None:
        for name, chunk in checkpoint.chunks.items():
            self.store.write(_chunk_file(name), CHUNK_FORMAT.pack({}, chunk))

    def _keep_chunks(self, kept: set[str]) -> None:
        for name in sorted(self.store.names("replay")):
            if name.endswith(_SUFFIX) and name.removesuffix(_SUFFIX) not in kept:
                self.store.delete(f"replay/{name}")

    def _stored_identity(self) -> dict[str, Any]:
        if (content := self.store.read(_IDENTITY)) is None:
            raise InputError(f"{self.location} is not a run folder: it has no run.json")
        with self._reading_identity():
            identity = json.loads(content)
            if identity["format"] != FORMAT.name or not isinstance(identity["config"], dict):
                raise KeyError("format")
        return identity

    def _upgraded(self, identity: dict[str, Any]) -> dict[str, Any]:
        with self._reading_identity():
            FORMAT.check_version(Path(self._whole(_IDENTITY)), version := int(identity["version"]))
            migrations.upgrade(FORMAT.kind, version, identity, {})
            return {key: identity[key] for key in ("config", "latest", *_NO_ORIGIN)}

    @contextmanager
    def _reading_identity(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError):
            raise DamagedFileError(
                f"{self._whole(_IDENTITY)} is damaged or is not a run's; restore it from a copy"
            ) from None

    def _whole(self, name: str) -> str:
        return f"{self.location}/{name}"

    def _numbers(self, folder: str) -> list[int]:
        """Highest first."""
        stems = [n.removesuffix(_SUFFIX) for n in self.store.names(folder) if n.endswith(_SUFFIX)]
        return sorted((int(stem) for stem in stems if stem.isdecimal()), reverse=True)

    def _describe(self, config: RunConfig, origin: Mapping[str, Any]) -> None:
        values = storable(config)
        if self.exists and not self.has_progress and self.changes(config):
            for name in "tracking.json", "metrics.jsonl":
                self.store.delete(name)
                (self.path / name).unlink(missing_ok=True)
        identity = self.identity() if self.has_progress else {"config": values, **_NO_ORIGIN}
        identity |= {"format": FORMAT.name, "version": FORMAT.version, "latest": values, **origin}
        files = {
            _IDENTITY: json.dumps(identity, indent=2).encode(),
            _CONFIG: yaml.dump(values, sort_keys=False).encode(),
        }
        if not self.has_progress:
            files |= {f"game/{name}": content for name, content in config.source_files().items()}
        # run.json comes first in a new folder, which it marks, and last in an upgrade of both.
        for name in reversed(files) if self.exists else files:
            self.store.write(name, files[name])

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


def storable(config: RunConfig) -> dict[str, Any]:
    return config.model_dump(mode="json", exclude={"tracking": {"uri"}})  # It may be secret.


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
