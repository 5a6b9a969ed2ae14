"""Self-play for hold'em, where the deal after a query is sampled."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.recipes.holdem.samples import deal_samples, search_samples
from league.recipes.student_of_games.selfplay import ResolvingSelfPlay
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.following import carried
from league_base.arrays import Array, Ints
from league_envs.core.game import CHANCE
from league_envs.core.table import sample_rows
from league_envs.games.holdem.betting import BOARD, DEAL
from league_envs.games.holdem.cards import CARD_BITS
from league_envs.games.holdem.searched import SearchedHoldem


class HoldemSelfPlay(ResolvingSelfPlay):
    _rules: SearchedHoldem

    def _samples_of(self, roots: Roots, solution: Solution) -> Columns:
        return search_samples(self._rules, roots, solution)

    def _learn(self, rows: Array, roots: Roots, solution: Solution, branches: Ints) -> None:
        self._samples.append(self._samples_of(roots, solution))

    def _solve(self, queries: Roots) -> Solution:
        """A query before a deal is solved after one that is drawn at random."""
        rules, dealt = self._rules, queries.take(np.arange(len(queries.states)))
        deals = np.flatnonzero(rules.player(queries.states) == CHANCE)
        while len(rows := np.flatnonzero(rules.player(dealt.states) == CHANCE)):
            cards = sample_rows(dealt.states[rows, BOARD, None] & CARD_BITS == 0, self._rng)
            dealt.put(rows, carried(rules, dealt.take(rows), (DEAL + cards).astype(np.int32)))
        solution = super()._solve(dealt)
        if len(deals):
            solved = solution._replace(evs=solution.evs[deals], policy=solution.policy[deals])
            self._samples.append(
                deal_samples(rules, queries.take(deals), dealt.take(deals), solved)
            )
        return solution
