"""Which member plays on from which opening."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from league_base.arrays import State
from league_envs.core.game import Game

OPENING_RULE = "opening"
_DETOUR_PLIES = 8  # A game may reach an opening this much later than the book does.


class Specialty(NamedTuple):
    key: str
    name: str | None  # None for the mirror image of another entry
    plies: int
    members: Sequence[int | None]  # by seat; with None, the selector plays


def opening_key(game: Game, state: State) -> str:
    return hashlib.blake2b(game.identify(state), digest_size=8).hexdigest()


def image_keys(game: Game, state: State) -> frozenset[str]:
    """The keys of a position and of its mirror images."""
    images = state[None]
    if (count := game.num_symmetries) > 1:
        images = game.transform(images.repeat(count, axis=0), np.arange(count, dtype=np.int32))
    return frozenset(opening_key(game, image) for image in images)


@dataclass(frozen=True)
class Specialists:
    openings: tuple[Specialty, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.openings)

    @property
    def listed(self) -> list[Specialty]:
        return [opening for opening in self.openings if opening.name is not None]

    @cached_property
    def horizon(self) -> int:
        """How many of a game's first states `find` looks at."""
        return max((opening.plies for opening in self.openings), default=0) + _DETOUR_PLIES + 1

    def find(self, game: Game, history: Sequence[State]) -> int | None:
        """The mover's specialist in the last opening that the game has reached, in any order."""
        if not self:
            return None
        for state in history[-1], *reversed(history[: self.horizon]):
            if members := self._members.get(opening_key(game, state)):
                return members[game.player(history[-1][None])[0]]
        return None

    @cached_property
    def _members(self) -> dict[str, Sequence[int | None]]:
        return {opening.key: opening.members for opening in self.openings}
