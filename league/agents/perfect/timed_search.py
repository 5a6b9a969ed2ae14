"""Searching until a deadline, a count of simulations, a limit on memory or a call to stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from league.agents.perfect.selector import TeamSearch

_LARGEST_SLICE = 512  # Simulations between looks at the clock.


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


def search_within(
    team_search: TeamSearch,
    budget: Budget,
    megabytes: int,
    on_slice: Callable[[], None] | None = None,
) -> None:
    """Some simulations run, however small the budget. Proofs of every result end it early."""
    spent, began = 0, time.monotonic()
    while (used := _share_used(team_search, budget, megabytes, spent)) < 1:
        count = _slice(budget, spent, team_search.trees_each, time.monotonic() - began)
        team_search.go_on(count, used)
        spent, before = int(team_search.spent().max()), spent
        if spent == before or team_search.is_solved().all():
            break
        if on_slice:
            on_slice()


def _share_used(team_search: TeamSearch, budget: Budget, megabytes: int, spent: int) -> float:
    if spent == 0:
        return 0.0
    if budget.is_stopped or budget.seconds <= 0 or budget.simulations <= 0:
        return 1.0
    memory = team_search.search.bytes_used / (megabytes << 20)
    return max(budget.elapsed / budget.seconds, spent / budget.simulations, memory)


def _slice(budget: Budget, spent: int, trees: int, seconds_so_far: float) -> int:
    """Slices grow with the search, so that even a slow network overshoots by only a fraction."""
    count = min(max(spent // 4, trees), _LARGEST_SLICE, budget.simulations - spent)
    if spent and budget.seconds < math.inf:
        in_time = spent * (budget.seconds - budget.elapsed) / max(seconds_so_far, 1e-6)
        count = min(count, max(trees, in_time))
    return max(0, int(count))
