"""`train --from`: what a new run takes from another league's settings, and how it names it."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from league.api.loading import LeagueSource, name_of, open_league
from league.population.league import League
from league.recipes.presets import Values, merge, resolve_config
from league.storage.run_folder import RunFolder, flatten
from league.training.config import TrainConfig
from league_base.errors import InputError
from league_envs.core.registry import make_game

# Adam's moments begin empty, and the first samples come from few, short games.
_WARM_UP_STEPS = 200
_REPLAY_MINIMUM_FACTOR = 4


class Parent(NamedTuple):
    record: dict[str, Any]  # As run.json holds it.
    values: Values  # The settings that the run takes from it, unless they are given.
    league: League

    def public_record(self) -> dict[str, Any]:
        """For the league's file, which is shared, and so names no folder."""
        name = self.record["league"]
        is_public = re.match(r"(builtin|untrained|runs|models):", name, re.IGNORECASE)
        return self.record | {"league": name if is_public else PureWindowsPath(name).name}

    def differences(self, config: TrainConfig) -> set[str]:
        """The keys in which it departs from `config`, the run's without a parent."""
        usual = flatten(config.model_dump(mode="json"))
        inherited = flatten({k: v for k, v in self.values.items() if k != "replay"})
        return {key for key, value in inherited.items() if usual.get(key) != value}


def open_parent(source: LeagueSource, plain: TrainConfig) -> Parent:
    """`plain` is the run's config without a parent."""
    league, name = open_league(source), name_of(source)
    if league.game.name != make_game(plain.game).name:
        raise InputError(
            f"{name} plays {league.config.game}, and its weights mean nothing in {plain.game}; "
            "start from a league of the same game, or leave out --from"
        )
    if league.parts:
        raise InputError(f"{name} is joined from several networks; start from one of those leagues")
    steps = league.learner_steps + (league.parent or {}).get("learner_steps", 0)
    record = {"league": name, "weights": _digest(league), "learner_steps": steps}
    minimum = min(_REPLAY_MINIMUM_FACTOR * plain.replay.minimum, plain.replay.capacity)
    values = {key: value for key, value in league.config.league_values().items() if key != "game"}
    values["learner"] = {"earlier_steps": steps, "warm_up_steps": _WARM_UP_STEPS}
    values["replay"] = {"minimum": minimum}
    return Parent(record, values, league)


def inherit(parent: Parent, values: Mapping[str, Any], given: Mapping[str, Any]) -> TrainConfig:
    """The parent's settings outrank the preset's, and what the user has `given` outranks both."""
    config = resolve_config(merge(values, parent.values), given)
    old, new = (flatten(c.network.model_dump()) for c in (parent.league.config, config))
    if changes := [f"network.{k} is {old[k]}, not {new[k]}" for k in old if old[k] != new[k]]:
        raise InputError(
            f"a warm start keeps its parent's network, whose {changes[0]}; leave that key out"
        )
    return config


def check_same_parent(source: LeagueSource, folder: RunFolder) -> None:
    """A run that resumes needs its parent no more, so one of the same name is not opened."""
    stored, name = folder.identity()["parent"] or {}, name_of(source)
    if name != stored.get("league") and _digest(open_league(source)) != stored.get("weights"):
        raise InputError(
            f"{folder.location} holds another run, which began from "
            f"{stored.get('league', 'random weights')}. Give a new folder for a run from "
            f"{name}, or leave out --from to resume that one"
        )


def _digest(league: League) -> str:
    digest = hashlib.sha256()
    for name in sorted(league.weights):
        digest.update(league.weights[name].tobytes())
    return digest.hexdigest()[:16]
