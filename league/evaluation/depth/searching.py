"""Players who rule moves out by a league's search."""

import numpy as np

from league.evaluation.depth.playing import Judgement, Position
from league.search.gtcfr.resolving import Memory
from league.storage.league_file import League
from league.team.resolving_team import Question, ResolvingTeam, check_budget
from league.team.selector import Team, check_simulations

VALUE_MARGIN = 0.1  # Of the largest payoff: the search cannot tell a closer move from the best.
LEAST_PROBABILITY = 0.05
_REMEMBERED = 2000


class TreeSearch:
    """Member 0's. Unless it is given, the lookahead is the length of the line that it expects."""

    def __init__(self, league: League, simulations: int | None, lookahead: int | None) -> None:
        self._team, self._lookahead = Team(league), lookahead
        self._simulations = check_simulations(simulations)

    def __call__(self, position: Position) -> Judgement:
        search = self._team.begin_search(position.state[None], member=0).search
        search.run(self._simulations)
        roots = search.roots()
        best, values = int(roots.best_slots()[0]), roots.values[0]
        is_legitimate = (roots.visits[0] > 0) & (values >= values[best] - VALUE_MARGIN)
        is_legitimate &= ((roots.proof[0] == 0) | (values > 0)) & ~roots.is_solved[0]
        weights = is_legitimate | (np.arange(len(values)) == best)
        lookahead = self._lookahead or max(1, len(search.line(0, best)) - 1)
        return Judgement(roots.actions[0], is_legitimate, weights, lookahead)


class SoundSearch:
    """Member 0's mixed strategy. It has no single line, so the lookahead is 1 unless given."""

    def __init__(self, league: League, simulations: int | None, lookahead: int | None) -> None:
        self._team, self._lookahead = ResolvingTeam(league), lookahead or 1
        self._simulations, self._memory = check_budget(simulations, league), Memory()

    def __call__(self, position: Position) -> Judgement:
        if len(self._memory) > _REMEMBERED:
            self._memory.clear()
        question = Question(position.state, position.branches, position.hand)
        (decision,) = self._team.decide([question], [0], self._simulations, memory=self._memory)
        moves = self._team.rules.moves(position.state[None])
        actions = moves.action[moves.private == position.hand]
        shares = decision.policy[position.hand, actions]
        is_legitimate = shares >= min(LEAST_PROBABILITY, shares.max() / 2)
        return Judgement(actions, is_legitimate, shares, self._lookahead, decision.policy)
