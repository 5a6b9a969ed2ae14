"""The joint rule: one search, which hears every member as its searcher sees fit."""

import numpy as np

from league.agents.advice import Choices
from league.agents.perfect.selector import (
    Searchers,
    Selection,
    Selector,
    SplitSearch,
    Team,
    TeamSearch,
    best_choices,
    proof_scores,
)
from league.search.interface import JointSearch
from league_base.arrays import States


class Joint(Selector):
    def begin(self, agent: Team, states: States, searchers: Searchers) -> TeamSearch:
        members = searchers.members  # In one search, copies of a member are just that member.
        if any(members) and (search := agent.searcher.begin_jointly(states, members, agent.scope)):
            return _Jointly(search, members, agent.game.max_payoff)
        return _Alone(agent, states, Searchers([0]), proof_scores)


class _Settling(TeamSearch):
    def decide(self, simulations: int) -> Selection:
        self.search.settle(simulations)
        return self.selection()


class _Alone(_Settling, SplitSearch):
    """Member 0, as free to stop early as the team is."""


class _Jointly(_Settling):
    search: JointSearch

    def __init__(self, search: JointSearch, members: list[int], max_payoff: float) -> None:
        super().__init__(search, members, len(search.spent))
        self._max_payoff = max_payoff

    def selection(self) -> Selection:
        roots, rows = self.search.roots(), np.arange(self.positions)
        credited, slots, scores = self._credit = self.search.credit(roots)
        is_proposed = (np.arange(roots.actions.shape[1]) == slots[:, :, None]).any(axis=1)
        values = self.with_own_values(roots._replace(is_allowed=is_proposed), rows).values
        fields = roots.actions, values * self._max_payoff, roots.proof
        proposals = Choices(*(np.take_along_axis(field, slots, axis=1) for field in fields))
        chosen = best_choices(roots, self._max_payoff)
        return Selection(chosen, credited, proposals, rows, roots, self.spent(), scores)

    def reason(self, selection: Selection, row: int, names: list[str]) -> str:
        return self.search.reason(self._credit, row, names)
