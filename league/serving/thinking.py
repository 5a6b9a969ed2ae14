"""Thinking about one position until a deadline, a count of simulations or a call to stop."""

import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from league.agents.agent import Agent
from league.agents.levels import LEVELS, Level
from league.agents.perfect.run_off import RUN_OFF
from league.agents.perfect.selector import Kept, TeamSearch
from league.agents.perfect.timed_search import Budget, search_within
from league.serving.split_root import SplitRoot
from league_base.arrays import State
from league_envs.core.game import Game

DEFAULT_MEGABYTES = 512
_MOVES_TO_PLAN_FOR = 30
_SIMULATIONS_TO_RANK = 256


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
    visits: int = 0  # Those of a kept tree included.
    prior: float = 0.0


class Thought(NamedTuple):
    lines: list[Line]  # The move to play comes first.
    member: int
    simulations: int  # Of this search alone.
    memory_share: float


@dataclass
class Memory:
    """The last search. The next takes over whatever it holds below the very same state."""

    last: TeamSearch | None = None

    def forget(self) -> None:
        self.last = None

    def hand_over(self) -> Kept | None:
        last, self.last = self.last, None
        return Kept(last, np.zeros(1, np.int32)) if last else None


@dataclass(frozen=True)
class Thinker:
    agent: Agent
    member: int | None = None  # None for the selector.
    rule: str | None = None  # None for the league's default.
    megabytes: int = DEFAULT_MEGABYTES  # The search ends when its trees fill this.
    lines: int = 1
    level: Level = LEVELS[-1]
    threads: int = 1  # More than one serves only one line, and a rule that grows one tree.
    report_seconds: float = 0.5
    memory: Memory = field(default_factory=Memory)
    rng: np.random.Generator = field(default_factory=np.random.default_rng)  # For a level's lapses

    def limit(self, simulations: float) -> float:
        return self.level.limit(simulations, self.agent.default_simulations)

    def think(
        self,
        state: State,
        budget: Budget,
        allowed: Collection[int] | None = None,
        on_progress: Callable[[Thought], None] | None = None,
    ) -> Thought:
        """Always finds a move, however small the budget. A proven result ends the search early."""
        if self.threads > 1 and self.member is None and self.agent.check_rule(self.rule) == RUN_OFF:
            # Its judge has nearly all the search, and alone it grows one tree.
            return replace(self, member=0).think(state, budget, allowed, on_progress)
        team_search = self.agent.begin_search(
            state[None], self.rule, self.member, allowed=[allowed], kept=self.memory.hand_over()
        )
        due = time.monotonic() + self.report_seconds

        def report() -> None:
            nonlocal due
            if on_progress and time.monotonic() >= due:
                on_progress(self._thought(team_search, LEVELS[-1]))
                due = time.monotonic() + self.report_seconds

        with ThreadPoolExecutor(self.threads) as pool:
            team_search, trees = self._spread(state, team_search, budget, pool)
            search_within(team_search, budget, max(1, self.megabytes // trees), report)
        if self.level.is_full:  # A kept tree would add to a level's budget.
            self.memory.last = (
                team_search.leader if isinstance(team_search, SplitRoot) else team_search
            )
        return self._thought(team_search, self.level)

    def after(self, game: Game, history: Sequence[State]) -> "Thinker":
        """With the opening's specialist, unless a member or another rule has been chosen."""
        if self.member is not None or self.rule not in (None, self.agent.selector_rules[0]):
            return self
        return replace(self, member=self.agent.league.specialists.find(game, history))

    def warm_up(self, state: State) -> None:
        """Compile or load every kernel now, so that no move pays for it."""
        apart = replace(self, level=LEVELS[-1], memory=Memory())
        for _ in range(2):
            apart.think(state, Budget(simulations=64 * self.agent.league.members))

    def _spread(
        self, state: State, whole: TeamSearch, budget: Budget, pool: Executor
    ) -> tuple[TeamSearch, int]:
        """Each thread starts from a copy of the tree so far, and half the memory must stay free."""
        copies = (self.megabytes << 19) // max(1, whole.search.bytes_used)
        threads = min(self.threads, copies)
        if threads < 2 or self.lines > 1 or whole.trees_each > 1:
            return whole, 1
        search_within(whole, Budget(budget.seconds / 8, _SIMULATIONS_TO_RANK), self.megabytes)

        def begin(moves: list[int], kept: Kept) -> TeamSearch:
            asked = state[None], self.rule, self.member
            return self.agent.begin_search(*asked, allowed=[moves], kept=kept)

        return SplitRoot(whole, begin, threads, pool), threads

    def _thought(self, team_search: TeamSearch, level: Level) -> Thought:
        selection = team_search.selection()
        roots = selection.roots
        ranked = np.argsort(-roots.ranking()[0], kind="stable")
        slots = ranked[roots.is_allowed[0, ranked]].tolist()
        if not level.is_full:
            shares, roots = roots.policy()[0], team_search.with_own_values(roots, selection.trees)
            chosen = level.choose(roots.values[0, slots], shares[slots], 0, self.rng)
            slots.insert(0, slots.pop(chosen))
        columns = roots.values, roots.proof, roots.visits, roots.prior
        lines = [
            Line(
                team_search.search.line(selection.trees[0], slot),
                *(column[0, slot].item() for column in columns),
            )
            for slot in slots[: self.lines]
        ]
        memory = min(1.0, team_search.search.bytes_used / (self.megabytes << 20))
        return Thought(
            lines, team_search.members[selection.searchers[0]], int(selection.spent[0]), memory
        )
