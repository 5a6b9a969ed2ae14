"""A member's searches: which tree each one solves, and what values its leaves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from league.search.holdem.gadget import Entry
from league.search.holdem.grouped_rivers import GroupedRivers
from league.search.holdem.next_cards import Network, Outlook, Predicted
from league.search.holdem.restricted import Modelled
from league.search.holdem.round_search import RoundSearch, Solved
from league.solvers.spot.tree import Round
from league_base.arrays import Array, Doubles, State, States
from league_envs.games.holdem.betting import DEALT, TURN
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.searched import SearchedHoldem
from league_envs.games.holdem.sizing import Sizing

_EVEN_SHARE = 0.3  # of the weights that place the river's bands, so that rare hands have theirs too


@dataclass(frozen=True, eq=False)
class HoldemSearch:
    rules: SearchedHoldem
    network: Network
    member: int
    tilt: Doubles  # [D] what a mover is paid for each diversity feature
    most_updates: int

    def solve(
        self,
        state: State,
        ranges: Doubles,
        entry: Entry | None = None,
        modelled: Modelled | None = None,
        allowed: Sequence[int] = (),
    ) -> Solved:
        tree = Round(state[None], self.rules.sizing, np.array(allowed, np.int32))
        return self._finish(self.begin(tree, ranges[:, None], entry, modelled))

    def begin(
        self,
        tree: Round,
        ranges: Doubles,
        entry: Entry | None = None,
        modelled: Modelled | None = None,
        river: Sizing | None = None,
    ) -> RoundSearch:
        """`river` has the sizes with which a turn looks ahead, if not the config's."""
        config = self.rules.config

        def outlook(leaves: Array) -> Outlook:
            if tree.states[0, DEALT] < 4:
                held = ranges[:, tree.origins[leaves]]
                predict = self.network.leaf_values(tree.states[leaves], held, self.member)
                return Predicted(predict, len(leaves))
            weights = (ranges / ranges.sum(axis=2, keepdims=True)).mean(axis=(0, 1))
            weights = (weights + _EVEN_SHARE / HANDS).astype(np.float32)
            return GroupedRivers(
                tree, leaves, river or config.river_sizing, weights, config.river_bands
            )

        bound = modelled and modelled.bound(tree)
        return RoundSearch(tree, ranges, outlook, entry, bound, self._bonus(tree))

    def _finish(self, search: RoundSearch) -> Solved:
        is_cheap = search.first.tree.states[0, DEALT] in (0, 5)
        return search.solve(self.most_updates, self.rules.config.target / (1 + is_cheap))

    def _bonus(self, tree: Round) -> Doubles | None:
        """[N] what the tilt has paid player 0 since the root."""
        if not self.tilt.any():
            return None
        states: States = tree.states
        movers = states[tree.parents, TURN].astype(np.int32)
        bonus = (1 - 2 * movers) * (self.rules.occupancy(states, movers) @ self.tilt)
        bonus[: tree.roots] = 0
        for node in range(tree.roots, len(states)):
            bonus[node] += bonus[tree.parents[node]]
        return bonus
