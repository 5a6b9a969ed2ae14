"""Thinking about one position until a deadline, a count of simulations or a call to stop."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from league.team.rules import RUN_OFF
from league.team.selector import Team, TeamSearch
from league_envs._util.arrays import State
from league_envs.core.game import Game

DEFAULT_MEGABYTES = 512
_MOVES_TO_PLAN_FOR = 30
_LARGEST_SLICE = 512  # Simulations between looks at the clock.
_REPORT_SECONDS = 0.5


def seconds_for_move(
    remaining: float, increment: float = 0, moves_to_go: int | None = None, overhead: float = 0.05
) -> float:
    """A share of the clock. `overhead` is what each move may lose outside the search."""
    moves = min(moves_to_go or _MOVES_TO_PLAN_FOR, _MOVES_TO_PLAN_FOR)
    share = remaining / moves + 0.75 * increment
    return max(0.0, min(share, 0.5 * remaining) - overhead)


@dataclass
class Budget:
    """Whichever limit comes first ends the search. Another thread may change them meanwhile."""

    seconds: float = math.inf
    simulations: float = math.inf
    is_stopped: bool = False
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started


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
    team: Team
    member: int | None = None  # None for the selector.
    rule: str = RUN_OFF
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
        team_search = self.team.begin_search(state[None], self.member, allowed=[allowed])
        searchers = len(team_search.members)
        spent, reported, began = 0, 0.0, time.monotonic()
        while (used := self._share_used(team_search, budget, spent)) < 1:
            count = _slice(budget, spent, searchers, time.monotonic() - began)
            team_search.go_on(count, self.rule, used)
            spent, before = int(team_search.search.spent.sum()), spent
            if spent == before or team_search.search.roots().is_solved.any():
                break
            if on_progress and time.monotonic() - began >= reported + _REPORT_SECONDS:
                reported = time.monotonic() - began
                on_progress(self._thought(team_search))
        return self._thought(team_search)

    def after(self, game: Game, history: Sequence[State]) -> "Thinker":
        """With the opening's specialist, unless a member or another rule has been chosen."""
        if self.member is not None or self.rule != RUN_OFF:
            return self
        return replace(self, member=self.team.league.specialists.find(game, history))

    def warm_up(self, state: State) -> None:
        """Compile or load every kernel now, so that no move pays for it."""
        team_search = self.team.begin_search(state[None], allowed=[None])
        team_search.decide(16 * len(team_search.members))

    def _share_used(self, team_search: TeamSearch, budget: Budget, spent: int) -> float:
        if spent == 0:
            return 0.0
        if budget.is_stopped or budget.seconds <= 0 or budget.simulations <= 0:
            return 1.0
        memory = team_search.search.bytes_used / (self.megabytes << 20)
        return max(budget.elapsed / budget.seconds, spent / budget.simulations, memory)

    def _thought(self, team_search: TeamSearch) -> Thought:
        selection = team_search.selection(self.rule)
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


def _slice(budget: Budget, spent: int, searchers: int, seconds_so_far: float) -> int:
    """Slices grow with the search, so that even a slow network overshoots by only a fraction."""
    count = min(max(spent // 4, searchers), _LARGEST_SLICE, budget.simulations - spent)
    if spent and budget.seconds < math.inf:
        in_time = spent * (budget.seconds - budget.elapsed) / max(seconds_so_far, 1e-6)
        count = min(count, max(searchers, in_time))
    return max(0, int(count))
