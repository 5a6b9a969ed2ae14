"""The joint rule: one tree, which hears every member at every node."""

from typing import TYPE_CHECKING

import numpy as np

from league.agents.perfect.blend import Blend
from league.agents.perfect.rules import SplitSearch, proof_scores
from league.agents.perfect.selector import (
    Choices,
    Searchers,
    Selection,
    Selector,
    TeamSearch,
    best_choices,
)
from league.population.mixture_weights import MixtureWeights
from league.search.mcts.search import MAX_LEAVES, Search
from league_base.arrays import Floats, States
from league_envs.core.game import PAD

if TYPE_CHECKING:
    from league.agents.perfect.tree_agent import TreeAgent

JOINT = "joint"


class Joint(Selector):
    def begin(self, agent: "TreeAgent", states: States, searchers: Searchers) -> TeamSearch:
        if not any(searchers.members):  # In one tree, copies of a member are just that member.
            return SplitSearch(agent, states, Searchers([0]), proof_scores)
        return JointSearch(agent, states, searchers.members)


class JointSearch(TeamSearch):
    def __init__(self, agent: "TreeAgent", states: States, members: list[int]) -> None:
        league, game, settings = agent.league, agent.game, agent.settings
        trust = league.trust or MixtureWeights.by_roles(
            league.config.population.member_roles, league.members
        )
        search = Search(
            game,
            states,
            np.zeros(len(states), np.int32),
            Blend(agent.heads, trust, len(members), settings),
            settings.for_team(),
            discount=league.config.search.discount,
            max_leaves=MAX_LEAVES,
        )
        super().__init__(search, members, len(states))
        self._max_payoff = game.max_payoff
        self._priors = member_priors(agent, states, members)[:, :, : search.width]
        self._is_heard = np.any(trust.policy, axis=0)[members]

    def selection(self) -> Selection:
        """The move is main's if main would have tried it first. Else it is the idea of the member
        that thought it likeliest. Each of the others proposes its own first choice."""
        roots, rows = self.search.roots(), np.arange(self.positions)
        best, priors = roots.best_slots(), self._priors * roots.is_allowed[:, None]
        scores, slots = priors[rows, :, best], (priors - ~roots.is_allowed[:, None]).argmax(axis=2)
        credited = np.where(slots[:, 0] == best, 0, (scores * self._is_heard).argmax(axis=1))
        slots[rows, credited] = best
        is_proposed = (np.arange(priors.shape[2]) == slots[:, :, None]).any(axis=1)
        values = self.with_own_values(roots._replace(is_allowed=is_proposed), rows).values
        fields = roots.actions, values * self._max_payoff, roots.proof
        proposals = Choices(*(np.take_along_axis(field, slots, axis=1) for field in fields))
        chosen = best_choices(roots, self._max_payoff)
        return Selection(chosen, credited, proposals, rows, roots, self.spent(), scores)

    def reason(self, selection: Selection, row: int, names: list[str]) -> str:
        assert selection.scores is not None
        credited, scores = int(selection.searchers[row]), selection.scores[row]
        shown = f"{names[credited]} gave it {scores[credited]:.0%}"
        if credited:
            shown += f", against {scores[0]:.0%} from {names[0]}"
        return f"One tree heard all {len(names)} members, and chose this move. Before it, {shown}."


def member_priors(agent: "TreeAgent", states: States, members: list[int]) -> Floats:
    """[B, K, L] each member's own policy."""
    legal = agent.game.legal(states)
    memos = agent.heads.opinions(states, np.array(members, np.int32)).memos
    logits = np.where(legal[:, None] == PAD, -np.inf, agent.heads.policies(states, legal, memos))
    weights = np.exp(logits - logits.max(axis=2, keepdims=True))
    return weights / weights.sum(axis=2, keepdims=True)
