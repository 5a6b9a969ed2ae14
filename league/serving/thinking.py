"""Thinking about one position for an engine, until a limit or a call to stop."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from league.agents.levels import LEVELS, Level
from league.agents.perfect.advice import read_lines
from league.agents.perfect.agent import SearchAgent
from league.agents.perfect.selector import TeamSearch
from league.agents.perfect.timed_search import search_within
from league.agents.requests import TreeCache
from league.search.interface import ALL_LINES, Progress, Scope
from league.search.limits import Limits
from league.search.roots import Line
from league_base.arrays import State
from league_envs.core.game import Game

DEFAULT_MEGABYTES = 512
_MOVES_TO_PLAN_FOR = 30
_MOST_PATIENCE = 4


def time_for_move(
    remaining: float, increment: float = 0, moves_to_go: int | None = None, overhead: float = 0.05
) -> tuple[float, float]:
    """The usual seconds and the most. `overhead` is what each move may lose outside the search."""
    moves = min(moves_to_go or _MOVES_TO_PLAN_FOR, _MOVES_TO_PLAN_FOR)
    share = remaining / moves + 0.75 * increment
    usual, most = (max(0.0, min(k * share, remaining / 2) - overhead) for k in (1, _MOST_PATIENCE))
    return usual, most


class Thought(NamedTuple):
    lines: list[Line]  # The move to play comes first.
    member: int
    simulations: int  # Of this search alone.
    progress: Progress


@dataclass(frozen=True)
class Thinker:
    agent: SearchAgent
    member: int | None = None  # None for the selector.
    rule: str | None = None  # None for the league's default.
    megabytes: int = DEFAULT_MEGABYTES
    lines: int = 1
    level: Level = LEVELS[-1]
    threads: int = 1
    report_seconds: float = 0.5
    cache: TreeCache = field(default_factory=TreeCache)
    rng: np.random.Generator = field(default_factory=np.random.default_rng)  # For a level's lapses

    def limit(self, simulations: float) -> float:
        return self.level.limit(simulations, self.agent.default_simulations)

    def think(
        self,
        state: State,
        limits: Limits,
        allowed: Collection[int] | None = None,
        on_progress: Callable[[Thought], None] | None = None,
    ) -> Thought:
        """Always finds a move, however small the limits. A proven result ends the search early."""
        limits.megabytes = self.megabytes
        lines = self.lines if self.level.is_full else ALL_LINES
        scope, kept = Scope(limits, [allowed], lines, self.threads), self.cache.take()
        # A kept tree would add to a level's budget.
        earlier = (kept, np.zeros(1, np.int32)) if kept and self.level.is_full else None
        team_search = self.agent.begin_search(
            state[None], self.rule, self.member, scope=scope, earlier=earlier
        )
        del kept, earlier  # What was not taken over is freed before the search grows.
        due = time.monotonic() + self.report_seconds

        def report() -> None:
            nonlocal due
            if on_progress and time.monotonic() >= due:
                on_progress(self._thought(state, team_search, LEVELS[-1]))
                due = time.monotonic() + self.report_seconds

        search_within(self.agent.searcher, team_search, limits, self.threads, report)
        self.cache.kept = team_search
        return self._thought(state, team_search, self.level)

    def after(self, game: Game, history: Sequence[State]) -> "Thinker":
        """With the opening's specialist, unless a member or another rule has been chosen."""
        if self.member is not None or self.rule not in (None, self.agent.selector_rules[0]):
            return self
        return replace(self, member=self.agent.league.specialists.find(game, history))

    def warm_up(self, state: State) -> None:
        """Compile or load every kernel now, so that no move pays for it."""
        apart = replace(self, level=LEVELS[-1], cache=TreeCache())
        for _ in range(2):
            apart.think(state, Limits(simulations=64 * self.agent.league.members))

    def _thought(self, state: State, team_search: TeamSearch, level: Level) -> Thought:
        selection, count = team_search.selection(), self.lines if level.is_full else ALL_LINES
        (lines,) = read_lines(self.agent.game, state[None], team_search, selection, count)
        values, shares = np.array([(line.value, line.share) for line in lines]).T
        lines.insert(0, lines.pop(level.choose(values, shares, 0, self.rng)))
        member, spent = team_search.members[selection.searchers[0]], int(selection.spent[0])
        return Thought(lines[: self.lines], member, spent, team_search.search.progress())
