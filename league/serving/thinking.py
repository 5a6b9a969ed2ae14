"""Thinking about one position until a deadline, a count of simulations or a call to stop."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from league.team.agent import Agent
from league.team.selector import TeamSearch
from league.team.timed_search import Budget, search_within
from league_envs._util.arrays import State
from league_envs.core.game import Game

DEFAULT_MEGABYTES = 512
_MOVES_TO_PLAN_FOR = 30
_REPORT_SECONDS = 0.5


def seconds_for_move(
    remaining: float, increment: float = 0, moves_to_go: int | None = None, overhead: float = 0.05
) -> float:
    """A share of the clock. `overhead` is what each move may lose outside the search."""
    moves = min(moves_to_go or _MOVES_TO_PLAN_FOR, _MOVES_TO_PLAN_FOR)
    share = remaining / moves + 0.75 * increment
    return max(0.0, min(share, 0.5 * remaining) - overhead)


class Line(NamedTuple):
    branches: list[int]  # The expected play.
    value: float  # For the side to move, in [-1, 1].
    proof: int  # Plies to the end if the value is exact, else 0.


class Thought(NamedTuple):
    lines: list[Line]  # The move to play comes first.
    member: int
    simulations: int
    memory_share: float


@dataclass(frozen=True)
class Thinker:
    agent: Agent
    member: int | None = None  # None for the selector.
    rule: str | None = None  # None for the league's default.
    megabytes: int = DEFAULT_MEGABYTES  # The search ends when its trees fill this.
    lines: int = 1

    def think(
        self,
        state: State,
        budget: Budget,
        allowed: Collection[int] | None = None,
        on_progress: Callable[[Thought], None] | None = None,
    ) -> Thought:
        """Always finds a move, however small the budget. A proven result ends the search early."""
        team_search = self.agent.begin_search(
            state[None], self.rule, self.member, allowed=[allowed]
        )
        due = time.monotonic() + _REPORT_SECONDS

        def report() -> None:
            nonlocal due
            if on_progress and time.monotonic() >= due:
                due = time.monotonic() + _REPORT_SECONDS
                on_progress(self._thought(team_search))

        search_within(team_search, budget, self.megabytes, report)
        return self._thought(team_search)

    def after(self, game: Game, history: Sequence[State]) -> "Thinker":
        """With the opening's specialist, unless a member or another rule has been chosen."""
        if self.member is not None or self.rule not in (None, self.agent.selector_rules[0]):
            return self
        return replace(self, member=self.agent.league.specialists.find(game, history))

    def warm_up(self, state: State) -> None:
        """Compile or load every kernel now, so that no move pays for it."""
        team_search = self.agent.begin_search(state[None], self.rule, allowed=[None])
        team_search.decide(16 * len(team_search.members))

    def _thought(self, team_search: TeamSearch) -> Thought:
        selection = team_search.selection()
        roots, chosen = selection.roots, selection.roots.best_slots()[0]
        ranks, is_allowed = roots.ranking()[0], roots.is_allowed[0]
        others = [s for s in np.argsort(-ranks, kind="stable") if is_allowed[s] and s != chosen]
        lines = [
            Line(
                team_search.search.line(selection.trees[0], slot),
                float(roots.values[0, slot]),
                int(roots.proof[0, slot]),
            )
            for slot in [chosen, *others][: self.lines]
        ]
        memory = min(1.0, team_search.search.bytes_used / (self.megabytes << 20))
        return Thought(
            lines, team_search.members[selection.searchers[0]], int(selection.spent[0]), memory
        )
