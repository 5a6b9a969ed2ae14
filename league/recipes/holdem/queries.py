"""Training targets: a search's leaves are dealt their next cards, and solved in turn.

The network must be right on the ranges that CFR passes through, not only on those that play
reaches. So each search before the turn keeps some of its leaves, at updates drawn at random.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from league.nets.runtime.backend import Columns
from league.recipes.holdem.inference import HoldemEvaluator
from league.recipes.holdem.samples import equities, meetings, value_samples
from league.search.holdem.round_search import RoundSearch, Solved
from league.search.holdem.search import HoldemSearch
from league.solvers.spot.tree import Round
from league_base.arrays import Doubles, State, States
from league_envs.core.game import CHANCE
from league_envs.games.holdem.betting import BOARD, DEAL, DEALT, TURN
from league_envs.games.holdem.cards import CARD_BITS, HAND_BITS, HANDS
from league_envs.games.holdem.equities import matchups_on, potential_on
from league_envs.games.holdem.sizing import Sizing

_UNSETTLED = 0.15  # The first updates count for nothing in an average, so they are left out.
_DOUBT = 0.005  # Of a solved range, this share is even, so that every hand learns to play.
_AT_ONCE = {0: 4, 3: 3}  # Queries that share a flop or a turn, by the cards that they have.
_BETS = (0.3, 0.9), (0.5, 1.1), (0.6, 1.2)  # A query's one size, on the flop, turn and river.


class Query(NamedTuple):
    state: State
    ranges: Doubles  # [2, H]


@dataclass(frozen=True, eq=False)
class QueryingSearch(HoldemSearch):
    """It spends its whole budget, and keeps on average `wanted` leaves for each root."""

    network: HoldemEvaluator
    wanted: float
    rng: np.random.Generator
    queries: list[Query] = field(default_factory=list)

    def _finish(self, search: RoundSearch) -> Solved:
        self._run(search)
        return search.solve(self.most_updates, 0.0)

    def solve_queries(self) -> list[Columns]:
        """Those before the flop come first, since they leave more."""
        samples = []
        for dealt, size in _AT_ONCE.items():
            by_board = defaultdict(list)
            for query in self.queries:
                if query.state[DEALT] == dealt:
                    by_board[query.state[BOARD]].append(query)
            for asked in by_board.values():
                order = self.rng.permutation(len(asked))
                for rows in np.array_split(order, -(-len(asked) // size)):
                    states, ranges = map(np.array, zip(*(asked[r] for r in rows), strict=True))
                    samples.append(self._solve_after_deal(states, ranges))
        self.queries.clear()
        return samples

    def _run(self, search: RoundSearch) -> None:
        street, rng, cards = search.first, self.rng, search.next_cards
        is_asking = cards and len(cards.leaves) and street.tree.states[0, DEALT] in _AT_ONCE
        count = int(self.wanted * street.tree.roots + rng.random()) if is_asking else 0
        for share in np.sort(rng.uniform(_UNSETTLED, 1, count)):
            search.run(int(share * self.most_updates) + 1 - search.iterations)
            assert cards is not None
            reach = np.stack(
                [street.reach_at(p, cards.leaves)[:, :HANDS] for p in range(2)], axis=1
            )
            totals = reach.sum(axis=2, dtype=np.float64)
            # A rare line matters less, but a player must know its value to know that it is rare.
            if (odds := totals.prod(axis=1) ** 0.25 * (totals > 1e-9).all(axis=1)).any():
                leaf = rng.choice(len(odds), p=odds / odds.sum())
                state = street.tree.states[cards.leaves[leaf]]
                self.queries.append(Query(state, reach[leaf] / totals[leaf, :, None]))
        search.run(self.most_updates - search.iterations)

    def _solve_after_deal(self, states: States, ranges: Doubles) -> Columns:
        rules, dealt = self.rules, states
        while dealt[0, TURN] == CHANCE:
            card = self.rng.choice(np.flatnonzero(CARD_BITS & dealt[0, BOARD] == 0))
            dealt = rules.step(dealt, np.full(len(dealt), DEAL + card, np.int32))
        board, street = int(dealt[0, BOARD]), int(dealt[0, DEALT]) - 3
        left = (ranges + _DOUBT / HANDS) * (HAND_BITS & board == 0)
        tree, river = Round(dealt, self._one_size(street)), self._one_size(2)
        self._run(search := self.begin(tree, left.swapaxes(0, 1), river=river))
        met = meetings(board, left)
        values = np.stack([search.root_values(player) for player in range(2)], axis=1)
        evs = values / met.clip(1e-9) / rules.at_stake(dealt)[:, None, None]
        evs -= self._luck(states, ranges, board, left, met)
        return value_samples(rules, states, ranges, evs, met, self.member, self.network.prices)

    def _luck(
        self, states: States, ranges: Doubles, board: int, left: Doubles, met: Doubles
    ) -> Doubles:
        """[B, 2, H] the deal's change in each hand's equity and potential, at the network's prices.

        Its mean over the deals is 0, so taking it out costs nothing but noise.
        """
        before, rules = int(states[0, BOARD]), self.rules
        leaves = self.network.leaf_values(states, ranges.swapaxes(0, 1), self.member)
        prices = np.stack([leaves.prices(player) for player in range(2)], axis=1)
        opposing = left[:, ::-1].reshape(-1, HANDS).astype(np.float32)
        equity = matchups_on(board).against(opposing)[:, :HANDS].reshape(met.shape) / met.clip(1e-9)
        gained = (potential_on(board) - potential_on(before))[: prices.shape[2], :HANDS]
        return equity - equities(rules, before, ranges) + prices @ gained

    def _one_size(self, street: int) -> Sizing:
        """A round with one bet and one raise is worth nearly as much, and is solved far sooner."""
        size, all_in = self.rng.uniform(*_BETS[street]), self.rules.config.all_in
        return Sizing.of([*[((size,), 0.0)] * 3, ((0.9,), 0.0), ((), all_in / 2)], 2)
