"""A game that is too large to search as it is, in the form that search sees."""

from abc import abstractmethod

from league_base.arrays import Bools, Ints, State, States
from league_envs.core.game import CHANCE, PAD
from league_envs.core.hidden_game import HiddenGame


class SearchedGame(HiddenGame):
    """States, private states and branches are the whole game's, and `step` takes any of them.

    Three things differ. Actions are numbered compactly. `legal` may list only some branches.
    And a tree stops at chance, where the network gives the value.
    """

    searches_at_once: int  # Few enough that their trees stay in the processor's cache.
    max_simulations: int  # Beyond this, a search would take too long or too much memory.

    @abstractmethod
    def real_actions(self, state: State, private: int) -> Ints:
        """[A] what each action is in the whole game, or PAD."""

    def real_action(self, state: State, private: int, action: int) -> int:
        return int(self.real_actions(state, private)[action])

    def needs_search(self, states: States, seats: Ints, branches: Ints) -> Bools:
        return self.player(states) != CHANCE

    def private_actions(self, state: State, private: int) -> dict[str, int]:
        real = self.real_actions(state, private).tolist()
        return {self.format_action(state, a): number for number, a in enumerate(real) if a != PAD}
