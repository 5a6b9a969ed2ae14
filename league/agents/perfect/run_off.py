"""The run-off: every member proposes a move, and the first searcher judges with the rest."""

import numpy as np

from league.agents.perfect.adaptive_budget import AdaptiveBudget, uncertainty
from league.agents.perfect.selector import (
    Searchers,
    Selection,
    Selector,
    SplitSearch,
    Team,
    TeamSearch,
    proof_scores,
)
from league.search.roots import Roots
from league_base.arrays import Array, Bools, States


class RunOff(Selector):
    def begin(self, agent: Team, states: States, searchers: Searchers) -> TeamSearch:
        return RunOffSearch(agent, states, searchers)


class RunOffSearch(SplitSearch):
    def __init__(self, agent: Team, states: States, searchers: Searchers) -> None:
        super().__init__(agent, states, searchers, proof_scores)
        self._thresholds, self._settings = agent.league.thresholds, agent.league.config.population
        self._proposals: Roots | None = None  # Fixed once the judge has taken over.

    def decide(self, simulations: int) -> Selection:
        """While the choice is uncertain, the judge searches on: if calibrated, past the budget."""
        searchers, adaptive = len(self.members), AdaptiveBudget.of(self._thresholds, simulations)
        shared = self._settings.proposing_share * simulations
        each = int(shared / (searchers - 1)) if searchers > 1 else 0
        self.search.run(each)
        is_going, given = ~self._hear_proposals(), each
        for stage in adaptive.stages:
            total = min(
                int(stage * simulations), adaptive.stages[-1] * simulations - each * (searchers - 1)
            )
            self._search_as_judge(max(0, int(total) - given) * is_going)
            given = max(given, int(total))
            is_going &= adaptive.goes_on(uncertainty(self.search.roots().rows(self._firsts)), stage)
            if not is_going.any():
                break
        return self.selection()

    def go_on(self, simulations: int, progress: float) -> None:
        if progress >= self._settings.proposing_share:
            self._hear_proposals()
            self._search_as_judge(simulations)
        else:
            self.think(simulations)

    def selection(self) -> Selection:
        """The move is credited to the first searcher that proposed it, or else to the judge."""
        roots = self.search.roots()
        selection = self._selection(self._proposals or roots, roots)
        proposals, chosen = selection.proposals, selection.chosen
        searchers = (proposals.actions == chosen.actions[:, None]).argmax(axis=1)
        for proposed, final in zip(proposals, chosen, strict=True):
            proposed[searchers == 0, 0] = final[searchers == 0]
        return selection._replace(searchers=searchers, scores=None)

    def _hear_proposals(self) -> Bools:
        """The judge's priors lean toward the others' searches. Returns where one has a proof."""
        shape = len(self._firsts), len(self.members)
        if self._proposals is None:
            self._proposals = self.search.roots()
            if len(self.members) > 1 and (weight := self._settings.proposal_weight):
                others = self._proposals.policy().reshape(*shape, -1)[:, 1:].mean(axis=1)
                self.search.mix_priors(np.repeat(others, shape[1], axis=0), weight)
        return np.any(self._proposals.is_solved.reshape(shape), axis=1)

    def _search_as_judge(self, simulations: int | Array) -> None:
        budgets = np.zeros(len(self._firsts) * len(self.members), np.int64)
        budgets[self._firsts] = simulations
        self.search.run(budgets)
