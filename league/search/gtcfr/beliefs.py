"""Where a search starts, and what it hands to the next one."""

from typing import NamedTuple, Self

import numpy as np

from league_base.arrays import Array, Doubles, Ints, States
from league_envs.core.hidden_game import HiddenGame

NO_GADGET = -1


class Roots(NamedTuple):
    """Public belief states. Nothing here depends on anyone's true private state."""

    states: States
    beliefs: Doubles  # [B, 2, H], each range summing to 1
    evs: Doubles  # [B, 2, H] what the previous search promised each private state
    seats: Ints  # [B] whose strategy is re-solved, or NO_GADGET where both ranges are known
    members: Ints
    modelled: Doubles  # [B, any, 2, H] what a restricted search knows of its model; else empty

    @classmethod
    def known(cls, states: States, beliefs: Doubles, members: Array | int = 0) -> Self:
        count = len(states)
        seats, members = np.full(count, NO_GADGET), np.broadcast_to(members, count)
        evs, modelled = np.zeros_like(beliefs), np.zeros((count, 0, *beliefs.shape[1:]))
        return cls(states, beliefs, evs, seats.astype(np.int32), members.astype(np.int32), modelled)

    @classmethod
    def fresh(cls, game: HiddenGame, states: States, members: Array | int = 0) -> Self:
        """With the prior as both ranges: right at the start, or with perfect information."""
        reach = game.prior() * game.possible(states)
        return cls.known(states, reach / reach.sum(axis=2, keepdims=True), members)

    def take(self, rows: Array | slice) -> Self:
        return type(self)(*(getattr(self, name)[rows] for name in self._fields))

    def put(self, rows: Array, roots: Self) -> None:
        for name in self._fields:
            getattr(self, name)[rows] = getattr(roots, name)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


class Solution(NamedTuple):
    """Averages over the regret updates of a batch of searches."""

    policy: Doubles  # [B, H, A] of the player to act; zeros at a chance state
    beliefs: Doubles  # [B, 2, H]
    evs: Doubles  # [B, 2, H]
    action_values: Doubles  # [B, H, A] what the player to act expects from each action
    children: Roots  # every branch of every root, still without a gadget
    child_index: Ints  # [B, branches] the row of `children` that each branch leads to, or -1
    queries: Roots  # a sample of what the evaluator was asked

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        *columns, children, indices, queries = zip(*parts, strict=True)
        offsets = np.cumsum([0, *(len(some.states) for some in children[:-1])])
        shifted = [np.where(i < 0, i, i + n) for i, n in zip(indices, offsets, strict=True)]
        policy, beliefs, evs, action_values, index = map(np.concatenate, [*columns, shifted])
        joined = Roots.join(list(children)), index, Roots.join(list(queries))
        return cls(policy, beliefs, evs, action_values, *joined)

    def after(self, rows: Array, branches: Array, seats: Array | int) -> Roots:
        """Where the searches of `seats` continue once `branches` have been played."""
        children = self.children.take(self.child_index[rows, branches])
        if children.beliefs.shape[2] == 1:  # Perfect information needs no gadget.
            return children
        return children._replace(seats=np.broadcast_to(seats, len(rows)).astype(np.int32))
