"""What a match asks of a player."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.team.questions import Turn


class Concession(NamedTuple):
    """In place of a move: the player loses this game."""

    reason: str
    is_fault: bool = True  # A crash, a hang or an illegal move, rather than a resignation


class Player(ABC):
    name: str

    @abstractmethod
    def choose(self, turns: Sequence[Turn]) -> Sequence[int | Concession]:
        """One answer for each turn. They are from different games, so they can share a search."""

    def close(self) -> None:  # noqa: B027
        """The match is over."""


class RandomPlayer(Player):
    name = "random"

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return [turn.actions[self._rng.integers(len(turn.actions))] for turn in turns]
