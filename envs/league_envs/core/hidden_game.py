"""What a game of hidden information adds: private states, and values linear in the reach."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from league_base.arrays import Bools, Doubles, Floats, Ints, State, States
from league_base.errors import InputError
from league_envs.core.game import PAD, Game


class Moves(NamedTuple):
    """Moves as rows, sorted by state and then by private state."""

    first: Ints  # [B + 1] state b owns rows first[b]:first[b + 1]
    private: Ints  # the mover's private state
    action: Ints  # what it does, which may be secret
    branch: Ints  # what everyone sees
    next_private: Ints


class HiddenGame(Game):
    """Each player holds one of H private states, which only its own moves change.

    The deal gives a pair (h0, h1) a probability in proportion to prior[0, h0] · prior[1, h1] if
    the two are compatible, and 0 if not. `player`, `legal` and `step` are public: they speak of
    branches. `chance` gives each branch's probability for any dealt pair that is still `possible`
    after it (1/4 for each of Leduc's six board cards). An outcome that depends on a private state,
    such as a capture, is a forced move by its owner.

    A reach is [B, 2, H]: each player's prior times its own move probabilities, unnormalised.
    """

    num_private: int  # H. A player with fewer states pads its prior with zeros.
    secret_actions: bool = False  # False: an action is its branch and keeps the private state.
    secret_mover: int | None = None  # A seat whose private state advice estimates for the other.
    fold_action: int | None = None  # In poker, the action that gives up the pot.

    @abstractmethod
    def prior(self) -> Doubles:
        """[2, H], each row summing to 1."""

    def possible(self, states: States) -> Bools:
        """[B, 2, H] the private states that the public state does not rule out."""
        return np.repeat(self.prior()[None] > 0, len(states), axis=0)

    def compatible(self, states: States, reach: Doubles) -> Doubles:
        """[B, 2, H] for each possible private state, the opposing reach that can coexist with it.

        Impossible private states get 0 and count for nothing. By default all pairs can coexist.
        """
        possible = self.possible(states)
        return (reach * possible).sum(axis=2, keepdims=True)[:, ::-1] * possible

    @abstractmethod
    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        """[B, 2, H] each player's own payoff, summed over the compatible opposing reach."""

    def at_stake(self, states: States) -> Doubles:
        """[B] the rough size of the payoffs to come, such as the pot. It is above 0.

        The network predicts values in this unit, and the search sizes its steps by it.
        """
        return np.full(len(states), self.max_payoff, np.float64)

    def pot(self, states: States) -> Doubles:
        """[B] what has been wagered so far. A move's loss is judged against it."""
        return self.at_stake(states)

    def moves(self, states: States) -> Moves:
        """The moves of states where a player acts. Games with `secret_actions` override this."""
        legal = self.legal(states)
        holds = self.possible(states)[np.arange(len(states)), self.player(states)]
        row, private, slot = np.nonzero(holds[:, :, None] & (legal != PAD)[:, None, :])
        first = np.searchsorted(row, np.arange(len(states) + 1)).astype(np.int32)
        held, branch = private.astype(np.int32), legal[row, slot]
        return Moves(first, held, self.action_numbers(states, legal)[row, slot], branch, held)

    @property
    def num_private_actions(self) -> int:
        """Every action in `moves` is a number below this."""
        return self.num_actions

    def payoff(self, states: States) -> Floats:
        raise TypeError(f"a payoff in {self.name} needs private states: use terminal_values")

    @abstractmethod
    def format_private(self, player: int, private: int) -> str: ...

    def format_action(self, state: State, action: int) -> str:
        return self.format_move(state, action)

    def private_actions(self, state: State, private: int) -> dict[str, int]:
        """Each action that the mover has with this private state, by its name."""
        if not self.secret_actions:
            return self.legal_moves(state)
        moves = self.moves(state[None])
        actions = moves.action[moves.private == private].tolist()
        return {self.format_action(state, action): action for action in actions}

    def parse_action(self, state: State, private: int, text: str) -> int:
        """The legal action that `text` names; otherwise an InputError that says why not."""
        if not self.secret_actions:
            return self.parse_move(state, text)
        actions = self.private_actions(state, private)
        action = {name.lower(): action for name, action in actions.items()}.get(text.lower())
        if action is None:
            raise InputError(f"the legal moves are {' '.join(actions)}")
        return action

    def with_board(self, betting: str, board: str) -> str:
        """Moves that hold the board cards, for games whose notation gives those apart."""
        raise InputError(f"{self.spec} has no board cards; leave the board out")

    def parse_private(self, state: State, player: int, text: str) -> int:
        """The private state that `text` names; an InputError if it is unknown or impossible."""
        names = {
            self.format_private(player, int(private)): int(private)
            for private in np.flatnonzero(self.possible(state[None])[0, player])
        }
        private = {name.lower(): h for name, h in names.items()}.get(text.strip().lower())
        if private is None:
            raise InputError(
                f"the hand '{text}' is not possible here; choose from {' '.join(names)}"
            )
        return private

    # As search sees it. Only a `SearchedGame` differs from the whole game.

    def real_action(self, state: State, private: int, action: int) -> int:
        """What the action is in the whole game."""
        return action

    def action_numbers(self, states: States, legal: Ints) -> Ints:
        """[B, L] the action that takes each legal branch, where actions are public."""
        return legal

    def needs_search(self, states: States, seats: Ints, branches: Ints) -> Bools:
        """[B] whether a seat must search to know the ranges after a branch, or after any: PAD."""
        return np.ones(len(states), bool)
