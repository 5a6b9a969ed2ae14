"""Driving a search in slices, until one of its limits or a call to stop."""

import math
import time
from collections.abc import Callable

from league.agents.perfect.selector import TeamSearch
from league.search.interface import Searcher
from league.search.limits import Limits


def search_within(
    searcher: Searcher,
    team_search: TeamSearch,
    limits: Limits,
    threads: int = 1,
    on_slice: Callable[[], None] | None = None,
) -> None:
    """Some simulations run, however small the limits. With no clock, the result is repeatable."""
    search, rows = team_search.search, team_search.trees_each
    by_depth = math.inf if limits.depth is None else searcher.simulations_for_depth(limits.depth)
    spent, began = 0, time.monotonic()
    while True:
        most, seconds = min(limits.simulations, by_depth), _seconds(limits, search.patience())
        if spent and (limits.is_stopped or spent >= most or limits.elapsed >= seconds):
            return
        # Slices grow with the search, so that even a slow network overshoots by only a fraction.
        count = min(spent // 4, searcher.simulations_per_slice * max(threads, rows))
        if spent and seconds < math.inf:
            pace = spent / max(time.monotonic() - began, 1e-6)
            count = min(count, int(pace * (seconds - limits.elapsed)))
        team_search.think(int(max(0, min(max(count, rows), most - spent))))
        spent, before = int(team_search.spent().max()), spent
        if spent == before or search.is_out_of_memory or team_search.is_finished().all():
            return
        if on_slice:
            on_slice()


def _seconds(limits: Limits, patience: float) -> float:
    if limits.is_pondering:
        return math.inf
    return min(limits.seconds, limits.target_seconds * max(patience, 1e-6))
