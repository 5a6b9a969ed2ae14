"""What a match asks of a player."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.agents.requests import SeenHand, Turn


class Concession(NamedTuple):
    """In place of a move: the player loses this game."""

    reason: str
    is_fault: bool = True  # A crash, a hang or an illegal move, rather than a resignation


class Player(ABC):
    name: str
    adapts = False  # Whether it learns from finished hands of poker.

    @abstractmethod
    def choose(self, turns: Sequence[Turn]) -> Sequence[int | Concession]:
        """One answer for each turn. They are from different games, so they can share a search."""

    def review(self, hands: Sequence[SeenHand]) -> None:  # noqa: B027
        """The hands that have ended since the last review. No other may be in play."""

    def hands_by_member(self) -> dict[str, int]:
        """Of a player that adapts: how many of the reviewed hands each member played."""
        return {}

    def close(self) -> None:  # noqa: B027
        """The match is over."""


class RandomPlayer(Player):
    name = "random"

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return [turn.actions[self._rng.integers(len(turn.actions))] for turn in turns]
