"""An opponent who in part follows a model: a restricted Nash response (Johanson et al. 2007)."""

from typing import NamedTuple

import numpy as np

from league.search.gtcfr.restricted import Model
from league.search.holdem.round_search import Bound
from league.solvers.spot.tree import Round
from league_base.arrays import Array, Doubles, State
from league_envs.core.game import PAD
from league_envs.games.holdem.betting import CALL, RAISE, TURN
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.searched import SearchedHoldem

_LEAST_SHARE = 1e-6  # No move rules a model out.


class Opponent(NamedTuple):
    """In every search it follows the model at odds of `risk` to 1."""

    model: Model
    rules: SearchedHoldem  # whose actions the model numbers
    risk: float
    seat: int

    def shares(self, state: State, ranges: Doubles, branches: Array) -> Doubles:
        """[2, H, A] its flawed play and the sound play. A raise counts as the nearest on offer."""
        policies = np.concatenate(self.model.policies(state[None], ranges[None]))
        shares = np.full((2, HANDS, len(branches)), _LEAST_SHARE)
        for action, branch in enumerate(self.rules.real_actions(state, 0).tolist()):
            is_raise = branch >= RAISE and branches.max() >= RAISE
            distance = np.where(branches >= RAISE, np.abs(branches - branch), np.inf)
            alike = distance == distance.min() if is_raise else branches == min(branch, CALL)
            if branch != PAD and alike.any():
                shares[:, :, alike.argmax()] += policies[:, :, action]
        return shares


class Modelled(NamedTuple):
    """What the moves so far mean, if the opponent follows its model."""

    opponent: Opponent
    reach: Doubles  # [H] the opponent's
    ranges: Doubles  # [2, H] as the model sees them

    def after_each(self, state: State, branches: Array) -> list["Modelled"]:
        mover, found = state[TURN], []
        for flawed, sound in self.opponent.shares(state, self.ranges, branches).transpose(2, 0, 1):
            ranges = self.ranges.copy()
            ranges[mover] *= sound
            reach = self.reach * flawed if mover == self.opponent.seat else self.reach
            found.append(Modelled(self.opponent, reach, ranges))
        return found

    def after(self, state: State, branches: Array, branch: int) -> "Modelled":
        """A bet that is not among `branches` is made by all the hands that bet."""
        offered = branches.tolist() if branch in branches else [branch]
        return self.after_each(state, np.array(offered))[offered.index(branch)]

    def given(self, is_live: Array) -> "Modelled":
        """With the whole of its odds again."""
        reach, ranges = self.reach * is_live, self.ranges * is_live
        return Modelled(self.opponent, reach / reach.sum(), ranges / ranges.sum(axis=1)[:, None])

    def bound(self, tree: Round) -> Bound:
        at, reach = {0: self}, np.zeros((len(tree.states), HANDS), np.float32)
        reach[0] = self.reach
        for node in tree.decision_at:
            children, state = tree.children(node), tree.states[node]
            after = at[node].after_each(state, tree.branches[children])
            at.update(enumerate(after, children.start))
            if state[TURN] == self.opponent.seat:
                reach[children] = [each.reach for each in after]
        return Bound(self.opponent.seat, self.opponent.risk * reach)
