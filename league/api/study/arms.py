"""A study's arms: the settings that define each, and leagues that are already trained."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from league.api.league_names import names_a_league
from league.api.loading import LeagueSource, Loaded, name_of, open_league
from league.evaluation.puzzle_making.puzzle_file import network_marks
from league.evaluation.study.tables import AZDB, DIVERSE, HOMOGENEOUS, SINGLE, USUAL_ARMS
from league.population.league import League
from league.recipes.presets import Values, merge, presets
from league.storage.run_folder import flatten
from league.training.config import TrainConfig
from league_base.errors import InputError

LIMITS = "max_simulations", "max_games", "max_steps"
_NAME = r"[a-z][a-z0-9_-]{0,23}"
_USUAL_MEMBERS = 4
_REWARD_FACTOR, _MOST_REWARD, _DISTANCE_FACTOR = 4, 2.0, 2
_DEFINITIONS: dict[str, Values] = {
    SINGLE: {"roles": [], "members": 1},
    HOMOGENEOUS: {"roles": [], "diversity_weight": 0, "matchmaker": "self-play"},
    AZDB: {"roles": []},
}

Source = LeagueSource | Mapping[str, Any]


class Run(NamedTuple):
    name: str
    league: League


def sort_sources(sources: Sequence[Source]) -> tuple[Any, dict[str, list[Run]]]:
    """The config to train, if there is one, and the trained leagues by arm."""
    configs: list[Source] = []
    arms: dict[str, list[Run]] = {}
    for source in sources:
        arm, source = _with_arm(source)
        if isinstance(source, Mapping) or not (arm or _is_league(source)):
            configs.append(source if isinstance(source, Mapping) else os.fspath(name_of(source)))
            continue
        run = Run(name_of(source), open_league(source))
        arms.setdefault(arm or _arm_of(run.league), []).append(run)
    if len(configs) > 1 or not sources:
        raise InputError("a study takes one preset, game or config file, and any trained leagues")
    for arm, runs in arms.items():
        _check_runs(arm, runs)
    return next(iter(configs), None), arms


def arm_settings(
    preset: TrainConfig, common: Values, own: Mapping[str, Mapping[str, Any]]
) -> dict[str, Values]:
    """Each arm's changes to the preset. `own` may change the usual arms, and add others."""
    if preset.population.members == 1:
        common = merge(common, {"population.members": _USUAL_MEMBERS})
    settings = {}
    for arm in dict.fromkeys([*USUAL_ARMS, *own]):
        changes = merge({}, own.get(check_name(arm), {}))
        if shared := changes.keys() & {"game", "minutes", *LIMITS}:
            raise InputError(f"{min(shared)} must be the same in every arm; give it for all")
        tuned = merge(_stronger_reward(preset) if arm == AZDB else {}, common)
        defined = merge(tuned, {"population": _DEFINITIONS.get(arm, {})})
        settings[arm] = merge(defined, changes)
    return settings


def check_name(arm: str) -> str:
    if not re.fullmatch(_NAME, arm):
        raise InputError(
            f"'{arm[:40]}' cannot name an arm; use up to 24 small letters, digits, _ or -, "
            "beginning with a letter"
        )
    return arm


def in_order(names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda arm: (*USUAL_ARMS, arm).index(arm))


def _stronger_reward(preset: TrainConfig) -> Values:
    """A preset's reward only seasons its roles. Alone, it must be stronger to part the members."""
    weight = min(_REWARD_FACTOR * preset.population.diversity_weight, _MOST_REWARD)
    distance = _DISTANCE_FACTOR * preset.population.diversity_distance
    return {
        "population": {"diversity_weight": weight or _MOST_REWARD, "diversity_distance": distance}
    }


def _with_arm(source: Source) -> tuple[str | None, Source]:
    if isinstance(source, tuple) and len(source) == 2:
        return check_name(source[0]), source[1]
    is_text = isinstance(source, str) and not os.path.exists(source)
    found = re.fullmatch(r"([\w-]+)=(.+)", str(source)) if is_text else None
    return (check_name(found[1]), found[2]) if found else (None, source)


def _is_league(source: LeagueSource) -> bool:
    name = name_of(source)
    is_config = name.lower() in presets() or name.lower().endswith((".yaml", ".yml"))
    return isinstance(source, Loaded) or (not is_config and names_a_league(name))


def _arm_of(league: League) -> str:
    population = league.config.population
    if league.members == 1:
        return SINGLE
    if population.roles or league.parts:
        return DIVERSE
    return AZDB if population.diversity_weight else HOMOGENEOUS


def _check_runs(arm: str, runs: list[Run]) -> None:
    """Its leagues stand for the seeds of one training."""
    first, seen = flatten(runs[0].league.config.league_values()), dict[tuple[str, ...], str]()
    for name, league in runs:
        own = flatten(league.config.league_values())
        if keys := [key for key in first if first[key] != own.get(key)]:
            raise InputError(
                f"{runs[0].name} and {name} would be two seeds of the arm {arm}, but they differ "
                f"in {keys[0]}; give each its own arm, as in NAME={name}"
            )
        if (marks := tuple(network_marks(league))) in seen:
            raise InputError(
                f"{seen[marks]} and {name} are the same network, so they are not two seeds of "
                f"the arm {arm}; leave one out"
            )
        seen[marks] = name
