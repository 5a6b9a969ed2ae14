"""A league as a player: its selector, or one member."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from league.evaluation.matches.live import Turn
from league.evaluation.matches.players import Player
from league.search.gtcfr.resolving import Memory
from league.storage.league_file import League
from league.team.resolving_team import Question, ResolvingTeam, check_budget
from league.team.rules import check_rule
from league.team.selector import Team, check_simulations
from league_envs.core.table import sample_rows


class TeamPlayer(Player):
    """Tree search, for perfect information. All the games in play share each batch."""

    name = "league"

    def __init__(
        self, league: League, simulations: int | None, rule: str | None, member: int | None
    ) -> None:
        if member is not None:
            league.check_member(member)
        self._search = check_simulations(simulations), check_rule(rule)
        self._team, self._member = Team(league), member
        self._has_specialists = bool(league.specialists) and member is None and not rule

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        members = [self._specialist(t) if self._has_specialists else self._member for t in turns]
        states, actions = np.stack([turn.state for turn in turns]), np.zeros(len(turns), int)
        for member in set(members):
            rows = [row for row, own in enumerate(members) if own == member]
            actions[rows] = self._team.choose(states[rows], *self._search, member)[0].actions
        return actions.tolist()

    def _specialist(self, turn: Turn) -> int | None:
        game, specialists = self._team.game, self._team.league.specialists
        early = turn.branches[: specialists.horizon]
        history = accumulate(early, game.after, initial=game.replay(turn.position))
        return specialists.find(game, [*history, turn.state])


class ResolvingPlayer(Player):
    """Continual re-solving. Under hidden information the move is drawn from a mixed strategy."""

    name = "league"

    def __init__(
        self,
        league: League,
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> None:
        self._team, self._simulations, self._rng = (
            ResolvingTeam(league),
            check_budget(simulations, league),
            rng,
        )
        self._member_of_seat = self._team.select(rule, member)
        self._memory: Memory = {}

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        questions = [Question(turn.state, turn.branches, turn.private) for turn in turns]
        members = [self._member_of_seat[turn.seat] for turn in turns]
        decisions = self._team.decide(questions, members, self._simulations, memory=self._memory)
        policies = np.stack([d.policy[t.private] for d, t in zip(decisions, turns, strict=True)])
        if self._team.rules.num_private == 1:
            return policies.argmax(axis=1).tolist()
        return list(map(self._team.played, questions, sample_rows(policies, self._rng).tolist()))
