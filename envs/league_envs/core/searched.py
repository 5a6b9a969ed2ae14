"""A game that is too large to search as it is, in the form that search sees."""

from abc import abstractmethod

import numpy as np

from league_base.arrays import Bools, Doubles, Ints, State, States
from league_envs.core.game import CHANCE, PAD
from league_envs.core.hidden_game import HiddenGame


class SearchedGame(HiddenGame):
    """States, private states and branches are the whole game's, and `step` takes any of them.

    Three things differ. Actions are numbered compactly. `legal` may list only some branches, with
    any other one on offer. And a tree stops at chance, where the network gives the value.
    """

    searches_at_once: int  # Few enough that their trees stay in the processor's cache.
    max_simulations: int  # Beyond this, a search would take too long or too much memory.

    @abstractmethod
    def real_actions(self, state: State, private: int) -> Ints:
        """[A] what each action is in the whole game, or PAD."""

    def action_numbers(self, states: States, legal: Ints) -> Ints:
        """[B, L] the action that takes each legal branch, where actions are public."""
        return legal

    def offer(self, states: States, branches: Ints) -> States:
        """The states, with `legal` listing each one's branch as well. PAD offers nothing."""
        return states

    def odd_branches(self, states: States, draws: Doubles) -> Ints:
        """[B] for self-play to offer, from uniform `draws`; PAD where `legal` lists them all."""
        return np.full(len(states), PAD, np.int32)

    def needs_search(self, states: States, seats: Ints, branches: Ints) -> Bools:
        """[B] whether a seat must search to know the ranges after a branch, or after any: PAD."""
        return self.player(states) != CHANCE

    def private_actions(self, state: State, private: int) -> dict[str, int]:
        real = self.real_actions(state, private).tolist()
        return {self.format_action(state, a): number for number, a in enumerate(real) if a != PAD}
