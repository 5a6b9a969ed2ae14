"""Many-player games whose utilities are an unknown weighting of known features, and their file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field

from league.solvers.io.documents import read_document
from league_base.arrays import Array, Doubles
from league_base.errors import InputError, suggest
from league_base.settings import Settings

VERSION = 1
MAX_MEGABYTES = 64
MAX_NUMBERS = 50_000_000  # joint actions × players × features
MAX_PLAYERS = 24
MAX_ACTIONS = 30  # Each pair of a player's actions is a deviation.


def _name(value: Any) -> Any:
    """YAML reads yes, no, on and off as booleans."""
    if isinstance(value, bool):
        raise ValueError("put quotes round a name such as yes or no")
    return value.strip() if isinstance(value, str) else value


Name = Annotated[str, BeforeValidator(_name)]
Vector = list[Annotated[float, Field(ge=-1e100, le=1e100)]]


class _Part(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Player(_Part):
    name: Name
    count: int = Field(1, ge=1, le=MAX_PLAYERS)
    # In a congestion game, each action maps to the resources that it uses.
    actions: list[Name] | dict[Name, list[Name]] = Field(min_length=1, max_length=MAX_ACTIONS)


class _Resource(_Part):
    base: Vector
    per_user: Vector | None = None
    crowded_by: Name | None = None  # the resource whose users count; by default this one


class _Outcome(_Part):
    play: list[Name]
    features: list[Vector]


class _Description(_Part):
    features: list[Name] = Field(min_length=1)
    players: list[_Player] = Field(min_length=1, max_length=MAX_PLAYERS)
    resources: dict[Name, _Resource] = Field(default_factory=dict)
    outcomes: list[_Outcome] = Field(default_factory=list)
    observations: list[list[Name]] = Field(default_factory=list)


@dataclass(frozen=True, eq=False)
class FeatureGame:
    """Player i's utility at joint action a is w · utilities[i][a], for one unknown w."""

    features: list[str]
    players: list[str]
    actions: list[list[str]]
    utilities: Doubles  # [players, *each one's number of actions, features]
    observations: Array  # [any, players] action numbers

    @property
    def shape(self) -> tuple[int, ...]:
        return self.utilities.shape[1:-1]

    def groups(self) -> list[list[int]]:
        """The players, grouped so that swapping two of a group leaves the game as it was."""
        groups: list[list[int]] = []
        for player in range(len(self.players)):
            home = next((group for group in groups if self._can_swap(group[0], player)), None)
            if home is None:
                groups.append(home := [])
            home.append(player)
        return groups

    def _can_swap(self, first: int, second: int) -> bool:
        swapped = {first: second, second: first}
        return self.shape[first] == self.shape[second] and all(
            np.allclose(own.swapaxes(first, second), self.utilities[swapped.get(i, i)], 1e-9, 0)
            for i, own in enumerate(self.utilities)
        )


def load_feature_game(source: str | Path | Mapping[str, Any]) -> FeatureGame:
    if isinstance(source, Mapping):
        return _build(_Description.parse({k: v for k, v in source.items() if k != "version"}))
    document = read_document(Path(source), "game", VERSION, MAX_MEGABYTES)
    try:
        return load_feature_game(document)
    except InputError as error:
        raise InputError(f"{source}: {str(error)[:600]}") from None


def _build(description: _Description) -> FeatureGame:
    seats = [player for player in description.players for _ in range(player.count)]
    names = [
        f"{player.name} {number + 1}" if player.count > 1 else player.name
        for player in description.players
        for number in range(player.count)
    ]
    actions = [list(player.actions) for player in seats]
    for kind, labels in [("feature", description.features), ("player", names)]:
        _require_distinct(kind, labels)
    for labels in actions:
        _require_distinct("action", labels)
    shape = (len(seats), *map(len, actions), len(description.features))
    if len(seats) > MAX_PLAYERS or math.prod(shape) > MAX_NUMBERS:
        raise InputError(
            f"the game is past the limit of {MAX_PLAYERS} players, or of {MAX_NUMBERS:,} for "
            "joint actions × players × features; use fewer players or actions"
        )
    if bool(description.resources) == bool(description.outcomes):
        raise InputError("give the utility features by either 'outcomes' or 'resources'")
    if description.resources:
        utilities = _from_resources(description.resources, seats, shape)
    else:
        utilities = _from_outcomes(description.outcomes, actions, shape)
    seen = [
        _joint_action(f"observation {number}", play, actions)
        for number, play in enumerate(description.observations, start=1)
    ]
    observations = np.array(seen, dtype=np.int64).reshape(-1, len(seats))
    return FeatureGame(description.features, names, actions, utilities, observations)


def _require_distinct(kind: str, labels: Sequence[str]) -> None:
    if len({label.casefold() for label in labels}) < len(labels):
        raise InputError(f"two {kind}s share a name among {', '.join(labels)}; rename one")


def _joint_action(place: str, play: Sequence[str], actions: list[list[str]]) -> tuple[int, ...]:
    if len(play) != len(actions):
        raise InputError(f"{place} has {len(play)} actions, but there are {len(actions)} players")
    numbers = []
    for name, known in zip(play, actions, strict=True):
        folded = [action.casefold() for action in known]
        if name.casefold() not in folded:
            raise InputError(f"{place} has the unknown action '{name}'. {suggest(name, known)}")
        numbers.append(folded.index(name.casefold()))
    return tuple(numbers)


def _from_outcomes(
    outcomes: list[_Outcome], actions: list[list[str]], shape: tuple[int, ...]
) -> Doubles:
    utilities = np.full(shape, np.nan)
    by_play = np.moveaxis(utilities, 0, -2)
    for number, outcome in enumerate(outcomes, start=1):
        play = _joint_action(f"outcome {number}", outcome.play, actions)
        if list(map(len, outcome.features)) != [shape[-1]] * shape[0]:
            raise InputError(f"outcome {number} needs {shape[-1]} features for each of the players")
        if not np.isnan(by_play[play]).all():
            raise InputError(f"outcome {number} repeats the play {outcome.play}; remove one")
        by_play[play] = outcome.features
    missing = np.argwhere(np.isnan(by_play[..., 0, 0]))
    if len(missing):
        example = [known[k] for known, k in zip(actions, missing[0], strict=True)]
        raise InputError(f"{len(missing):,} joint actions have no outcome, such as {example}")
    return utilities


def _from_resources(
    resources: dict[str, _Resource], seats: list[_Player], shape: tuple[int, ...]
) -> Doubles:
    """A congestion game: each user of a resource gets base + per_user × its number of users."""
    named = [resource.crowded_by for resource in resources.values() if resource.crowded_by]
    uses = []
    for player in seats:
        if not isinstance(player.actions, dict):
            raise InputError(f"map each action of '{player.name}' to the resources that it uses")
        uses.append(list(player.actions.values()))
        named += [name for used in uses[-1] for name in used]
    for name in named:
        if name not in resources:
            raise InputError(f"unknown resource '{name}'. {suggest(name, resources)}")
    utilities, choices = np.zeros(shape), np.indices(shape[1:-1], sparse=True)

    def users(name: str) -> list[Array]:
        return [np.array([name in used for used in own])[choices[i]] for i, own in enumerate(uses)]

    for name, resource in resources.items():
        base, slope = resource.base, resource.per_user or [0.0] * shape[-1]
        if not len(base) == len(slope) == shape[-1]:
            raise InputError(f"resource '{name}' needs {shape[-1]} features in each of its lists")
        load = sum(users(resource.crowded_by or name), np.zeros(shape[1:-1]))
        for seat, is_user in enumerate(users(name)):
            utilities[seat] += is_user[..., None] * (base + load[..., None] * slope)
    return utilities
