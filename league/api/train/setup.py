"""Which settings a call of `train` means: those of a new run, or of one that resumes."""

import logging
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from league.api.loading import LeagueSource
from league.api.train.warm_start import Parent, check_same_parent, inherit, open_parent
from league.recipes.presets import (
    Values,
    checked_config,
    merge,
    presets,
    read_source,
    refuse_paths,
    resolve_config,
)
from league.recipes.registry import recipe_name
from league.recipes.used_keys import refuse_unused
from league.storage.locations import fetched_url, is_url
from league.storage.run_folder import RunFolder, flatten, storable
from league.training.config import TrainConfig
from league_envs.own.plugins import plugin_keys

Source = str | PathLike[str] | Mapping[str, Any]

_log = logging.getLogger(__name__)


class Setup(NamedTuple):
    config: TrainConfig
    given: set[str]  # The dotted keys that are not to be fitted to the machine.
    origin: Values  # For run.json.
    parent: Parent | None = None  # Only for a new run.

    def record(self, scaled: TrainConfig) -> Values:
        """The learner's cores, unless they were asked for, are fitted anew on each machine."""
        latest = storable(scaled)
        if "cluster.learner_cpus" not in self.given and not self.config.cluster.learner_cpus:
            del latest["cluster"]["learner_cpus"]
        return self.origin | {"latest": latest}


def set_up(
    source: Source, changes: Values, parent: LeagueSource | None, folder: RunFolder
) -> Setup:
    if not folder.has_progress:
        return _new(source, changes, parent)
    if parent is not None:
        check_same_parent(parent, folder)
    return _resumed(source, changes, folder.identity())


def read_config(source: Source) -> Values:
    """A run's own config.yaml is stored data, so it is upgraded as its run is."""
    if isinstance(source, Mapping):
        return read_source(source)
    if is_url(source):
        with fetched_url(fspath(source)) as path:
            values = read_source(path)
    else:
        values = read_source(fspath(source))
    place = fspath(source).removesuffix("config.yaml")
    if Path(source).name == "config.yaml" and (run := RunFolder(place)).exists:
        return run.upgraded_config(values)
    return values


def _new(source: Source, changes: Values, parent_source: LeagueSource | None) -> Setup:
    values, preset = read_config(source), _preset_name(source)
    origin = {"preset": preset, "file": {} if preset else _as_text(values), "parent": None}
    config, chosen = resolve_config(values, changes), merge({} if preset else values, changes)
    if parent_source is None:
        refuse_unused(config, flatten(changes), {} if preset else values)
        return Setup(config, set(flatten(chosen)), origin)
    parent = open_parent(parent_source, config)
    inherited = parent.league.config
    recipe, is_named = recipe_name(inherited), config.recipe or inherited.recipe
    if is_named and recipe != recipe_name(config) and "recipe" not in chosen:
        # The preset's settings of learning would mean nothing to the parent's recipe.
        _log.warning("The parent's recipe is %s, so the run takes that recipe's settings.", recipe)
        values = {"game": config.game, "recipe": inherited.recipe}
        parent = open_parent(parent_source, config := resolve_config(values, chosen))
    given = set(flatten(chosen)) | parent.differences(config)
    refuse_unused(config := inherit(parent, values, chosen), flatten(changes), chosen)
    return Setup(config, given, origin | {"parent": parent.record}, parent)


def _resumed(source: Source, changes: Values, identity: Values) -> Setup:
    """Its own preset is not read, as a later release may have changed it wholly."""
    refuse_paths(values := identity["latest"])
    origin = {}
    if identity["preset"] is None or identity["preset"] != _preset_name(source):
        file = read_config(source)
        values, origin = merge(values, _edits(file, identity["file"])), {"file": _as_text(file)}
    values = merge(values, changes)
    config, stored = checked_config(values), flatten(identity["latest"])
    refuse_unused(
        config, [key for key, value in flatten(values).items() if value != stored.get(key)]
    )
    return Setup(config, set(flatten(values)), origin)


def _edits(file: Values, earlier: Mapping[str, str]) -> Values:
    """A line that has not changed gives nothing anew, or it would undo an earlier --set.

    The game and the plug-ins always count, since the code that they name may have changed.
    """
    code = tuple(f"{key}." for key in ("game", *plugin_keys(TrainConfig)))
    return {
        key: value
        for key, value in flatten(file).items()
        if earlier.get(key) != repr(value) or f"{key}.".startswith(code)
    }


def _as_text(file: Values) -> dict[str, str]:
    """The tracking URI may be secret."""
    return {key: repr(value) for key, value in flatten(file).items() if key != "tracking.uri"}


def _preset_name(source: Source) -> str | None:
    return source.lower() if isinstance(source, str) and source.lower() in presets() else None
