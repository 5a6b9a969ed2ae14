"""A user's own idea of what members should differ in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from league.population.registries import DIVERSITY_FEATURES
from league_base.arrays import Array, Floats, Ints, States
from league_envs.core.game import Game
from league_envs.core.registry import make_game
from league_envs.own.faults import RulesError, locate
from league_envs.own.plain import PlainGame, PlainHiddenGame

MAX_FEATURES = 100_000


class DiversityFeatures(ABC):
    """Numbers from 0 to 1 that describe a move by the state that it reaches.

    A member's occupancy is their mean over its own moves. Training shows the network every
    symmetry of the game, so they should be the same under all of them.
    """

    size: int  # D

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def of(self, states: States, movers: Ints) -> Array:
        """[B, D] for the states that `movers` have just reached."""

    def heat_map(self, features: Array) -> Array:
        """[D] features as [boards, rows, columns], for a report."""
        return features[None, None]


class StateFeatures(DiversityFeatures):
    """The same in plain Python, for one state at a time."""

    @abstractmethod
    def of_state(self, state: tuple[int, ...], mover: int) -> Sequence[float]:
        """A `Rules` game's state is the tuple that its own methods are given."""

    def of(self, states: States, movers: Ints) -> Array:
        rows = states[:, :-1] if isinstance(self.game, PlainGame | PlainHiddenGame) else states
        return np.array(list(map(self.of_state, map(tuple, rows.tolist()), movers.tolist())))


def with_diversity_features(rules: Any, game: str, spec: str) -> Any:
    """A copy of `rules`, a form of `game`, in which only the diversity features differ."""
    return _copy_with(rules, game, spec, DIVERSITY_FEATURES.find(spec))


@cache
def _copy_with(rules: Game, game: str, spec: str, part: type) -> Game:
    """`part` is in the key because a notebook may define a class again under its old name."""
    features = DIVERSITY_FEATURES.build(spec, make_game(game))
    size = getattr(features, "size", None)
    if not isinstance(size, int | np.integer) or not 1 <= size <= MAX_FEATURES:
        raise RulesError(f"{part.__name__}.size is {size!r}; set it to 1 to {MAX_FEATURES:,}")
    own = {"occupancy": partial(_checked, features), "occupancy_map": features.heat_map}
    copy = object.__new__(type(rules))
    vars(copy).update(vars(rules), occupancy_size=int(size), **own)
    return copy


def _checked(features: DiversityFeatures, states: States, movers: Ints) -> Floats:
    """Kernels check no bounds, so nothing of another shape may reach them."""
    shape = len(states), features.size
    if not len(states):
        return np.zeros(shape, np.float32)
    found = np.asarray(features.of(states, movers))
    if found.shape != shape or found.dtype.kind not in "biuf":
        fault = f"an array of {found.dtype} with shape {found.shape}, not numbers in {shape}"
    elif not ((found >= 0) & (found <= 1)).all():
        fault = f"values from {found.min()} to {found.max()}, and they must be from 0 to 1"
    else:
        return np.ascontiguousarray(found, np.float32)
    method = "of_state" if isinstance(features, StateFeatures) else "of"
    raise RulesError(f"{locate(features, method)}: it gave {fault}")
