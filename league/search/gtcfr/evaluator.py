"""What the search asks of a network, or of anything that stands in for one."""

from typing import NamedTuple, Protocol, Self

from league_base.arrays import Doubles, Floats, Ints, States
from league_envs.core.hidden_game import HiddenGame


class Queries(NamedTuple):
    """Public belief states."""

    states: States
    players: Ints  # [B] who acts
    features: Floats  # [B, any] the game's observation, flat
    stakes: Doubles  # [B] the size of the payoffs to come
    members: Ints  # [B]
    beliefs: Doubles  # [B, 2, H], each range summing to 1
    compatible: Doubles  # [B, 2, H] the opposing belief that can coexist with each private state

    @classmethod
    def of(cls, game: HiddenGame, states: States, beliefs: Doubles, members: Ints) -> Self:
        features = game.observe(states).reshape(len(states), -1)
        public = game.player(states), features, game.at_stake(states)
        return cls(states, *public, members, beliefs, game.compatible(states, beliefs))


class Prior(Protocol):
    def logits(self, queries: Queries) -> Floats:
        """[B, H, A] the prior of the player to act, before masking and softmax."""


class Evaluator(Prior, Protocol):
    def evs(self, queries: Queries) -> Doubles:
        """[B, 2, H] the payoff that each player expects with each private state."""
