"""One side of a match, by search. It keeps each game's search from move to move."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from league.agents.perfect.selector import Team, TeamSearch
from league.agents.requests import Turn
from league_base.arrays import Ints

_MOST_KEPT_BATCHES = 4  # Over all the games in play. A tree search's then take up to 2 GB.
_MOST_PLIES_BETWEEN = 4

# With the seat, lest one game of a pair profit from the search in the other.
History = tuple[int, str | None, tuple[int, ...]]
Batch = tuple[int | None, TeamSearch | None]  # The member that plays, and the search to go on from.


class SearchMover:
    def __init__(self, agent: Team, simulations: int, rule: str | None, member: int | None) -> None:
        self._agent, self._simulations, self._member = agent, simulations, member
        self._rule = agent.check_rule(rule)
        self._has_specialists = bool(agent.league.specialists) and member is None and not rule
        self._kept: dict[History, tuple[TeamSearch, int]] = {}
        self._fresh: set[History] = set()

    def __call__(self, turns: Sequence[Turn]) -> list[int]:
        groups = self._batches(turns)
        # A game may sit out one call, while its opponent moves twice.
        self._kept = {history: self._kept[history] for history in self._fresh & self._kept.keys()}
        self._fresh, actions = set(), np.zeros(len(turns), int)
        size = self._agent.searcher.positions_at_once(self._simulations)
        may_keep = len(turns) <= _MOST_KEPT_BATCHES * size
        for (member, earlier), pairs in groups.items():
            step = len(pairs) if may_keep else size
            for at in range(0, len(pairs), step):
                rows, places = np.array(pairs[at : at + step], np.int32).T.copy()
                some, kept = [turns[row] for row in rows], (earlier, places) if earlier else None
                actions[rows] = self._search(some, member, kept, may_keep)
        return actions.tolist()

    def _batches(self, turns: Sequence[Turn]) -> dict[Batch, list[tuple[int, int]]]:
        """Each turn's row, and its place in the earlier search.

        Games that were last searched together stay together, so that their trees can follow. A
        game with no tree joins them, or it would cost a batch of its own to its end.
        """
        batches = defaultdict(list)
        found = [self._earlier(turn) for turn in turns]
        host = next((earlier for earlier, _ in found if earlier), None)
        for row, (turn, (earlier, place)) in enumerate(zip(turns, found, strict=True)):
            member = self._specialist(turn) if self._has_specialists else self._member
            batches[member, earlier or host].append((row, place))
        return batches

    def _search(
        self,
        turns: list[Turn],
        member: int | None,
        earlier: tuple[TeamSearch, Ints] | None,
        may_keep: bool,
    ) -> list[int]:
        states = np.stack([turn.state for turn in turns])
        team_search = self._agent.begin_search(states, self._rule, member, earlier=earlier)
        actions = team_search.decide(self._simulations).chosen.actions.tolist()
        for place, turn in enumerate(turns if may_keep else ()):
            history = turn.seat, turn.position, (*turn.branches, actions[place])
            self._kept[history] = team_search, place
            self._fresh.add(history)
        return actions

    def _earlier(self, turn: Turn) -> tuple[TeamSearch | None, int]:
        for end in range(len(turn.branches), max(0, len(turn.branches) - _MOST_PLIES_BETWEEN), -1):
            if (history := (turn.seat, turn.position, turn.branches[:end])) in self._kept:
                self._fresh.discard(history)
                return self._kept[history]
        return None, -1

    def _specialist(self, turn: Turn) -> int | None:
        game, specialists = self._agent.game, self._agent.league.specialists
        early = turn.branches[: specialists.horizon]
        history = accumulate(early, game.after, initial=game.replay(turn.position))
        return specialists.find(game, [*history, turn.state])
