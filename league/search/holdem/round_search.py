"""One search: the rest of a betting round, solved for both players' ranges."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from league.search.deadline import check_deadline
from league.search.holdem.gadget import Entry, Gadget
from league.search.holdem.grouped_rivers import Forecast
from league.search.holdem.next_cards import NextCards, Outlook
from league.solvers.spot.boards import hands_of, live_hands
from league.solvers.spot.cfr import Cfr, Pass, Street, Workspace
from league.solvers.spot.passes import FOLLOW, LEARN, RESPOND, Hands
from league.solvers.spot.tree import Round
from league_base.arrays import Array, Doubles, Floats
from league_envs.games.holdem.betting import BOARD, DEALT, SPENT
from league_envs.games.holdem.cards import HANDS, cards_in
from league_envs.games.holdem.endings import compatible
from league_envs.games.holdem.equities import WIDTH

_FIRST_MEASURE, _SPACING = 32, 12  # in updates. A measure costs as much as two.
_BEHIND_GADGET = 0.1  # Of the target. The move above is rare, but now it has been made.
_CONVERGENCE = 1.8  # Exploitability falls about as this power of the updates, at best.


class Solved(NamedTuple):
    """The rows [N, H] of a move are those of the node after it, and of the player who makes it."""

    tree: Round
    ranges: Doubles  # [2, H] at the root
    reach: Floats
    evs: Floats  # in chips, with best play afterwards
    exploitability_share: float
    updates: int
    forecast: Forecast | None  # on the turn


class Bound(NamedTuple):
    """A part of one player's reach that follows a model, and not the search."""

    player: int
    reach: Floats  # [N, H] in the rows of its own moves, and of the root


class RoundSearch(Cfr):
    """`ranges` are [2, roots, H]. A gadget, a model and `solve` are for a single root."""

    def __init__(
        self,
        tree: Round,
        ranges: Doubles,
        outlook: Callable[[Array], Outlook],
        entry: Entry | None = None,
        bound: Bound | None = None,
        bonus: Doubles | None = None,
    ) -> None:
        state, self._bonus = tree.states[0], bonus
        self._board, is_river = int(state[BOARD]), state[DEALT] == 5
        street = Street(tree, *(_ranked(self._board) if is_river else _unranked()))
        street.allocate(Workspace(tree, street.widths[0] if is_river else WIDTH, bonus))
        self.next_cards = NextCards(street, outlook, bonus) if len(tree.deals) else None
        super().__init__(street, ranges.astype(np.float32), self.next_cards)
        self._numbers = street.numbers[0]
        self._gadget = entry and Gadget(entry, compatible(self._board, ranges[1 - entry.mover])[0])
        self._bound = bound and bound._replace(reach=bound.reach[:, self._numbers])

    def spread(self, walk: Pass) -> None:
        other = 1 - walk.player
        if self._gadget and self._gadget.mover == other:
            self.ranges[other] = self._gadget.reach(walk.weight)
        super().spread(walk)
        if self._bound and self._bound.player == other:
            self.first.work.reach[other, :, : len(self._numbers)] += self._bound.reach

    def walk(self, walk: Pass) -> Floats:
        check_deadline()
        values = super().walk(walk)
        if self._gadget and (walk.player, walk.mode) == (self._gadget.mover, LEARN):
            self._gadget.learn(walk, self._by_hand(values)[0])
        return values

    def root_values(self, player: int, mode: int = FOLLOW) -> Floats:
        """[roots, H] against the opponent's average, summed over its reach."""
        return self._by_hand(self.walk(Pass(player, mode)))

    def solve(self, most_updates: int, target: float) -> Solved:
        """Until exploitable by `target`, a share of the pot, or for `most_updates`."""
        reach, evs = np.zeros((2, len(self.first.tree.states), HANDS), np.float32)
        target *= _BEHIND_GADGET if self._gadget and self._gadget.entry.forced else 1
        due = _FIRST_MEASURE if target else most_updates
        while True:
            self.run(min(due, most_updates) - self.iterations)
            share = self._exploitability_share()
            if share <= target or self.iterations >= most_updates:
                break
            expected = self.iterations * min(share / target, 8) ** (1 / _CONVERGENCE)
            due = max(int(expected), self.iterations + _SPACING)
        for player in range(2):
            self._read_moves(player, reach, evs)
        ranges = self.ranges[:, 0].astype(np.float64)
        outlook = self.next_cards and self.next_cards.outlook
        forecast = outlook.forecast if outlook else None
        return Solved(self.first.tree, ranges, reach, evs, share, self.iterations, forecast)

    def _exploitability_share(self) -> float:
        """The mean of what each player would gain by a best response."""
        played, best = (
            [self.root_values(p, mode)[0] for p in range(2)] for mode in (FOLLOW, RESPOND)
        )
        ranges = self.ranges[:, 0].astype(np.float64)
        gain = float((ranges * (np.array(best) - played)).sum())
        spent = self.first.tree.states[0, SPENT : SPENT + 2]
        pot = spent.sum()
        if gadget := self._gadget:
            gain += gadget.regret(best[gadget.mover].astype(np.float64))
            if gadget.entry.forced:  # The game begins above the move.
                ranges[gadget.mover], pot = gadget.entry.optional, 2 * spent.min()
        if self._bound:
            ranges[self._bound.player, self._numbers] += self._bound.reach[0]
        pairs = ranges[0] @ compatible(self._board, ranges[1:])[0]
        return max(gain, 0.0) / float(2 * pairs * pot)

    def _read_moves(self, player: int, reach: Floats, evs: Floats) -> None:
        """Fill in the player's values, and its opponent's reach."""
        street, tree, other = self.first, self.first.tree, 1 - player
        self.walk(Pass(player, RESPOND))
        decisions, is_own = tree.decisions, tree.decisions.mover == player
        is_moved = decisions.source == np.arange(len(tree.states))
        is_moved[:, 0] = False
        opposing = self._by_hand(street.reach_at(other, decisions.node[is_own]))
        # Card removal subtracts, so a smaller share of the reach is only rounding error.
        met = np.maximum(compatible(self._board, opposing), 1e-5 * opposing.sum(axis=1)[:, None])
        values = self._by_hand(street.work.values[is_moved[player]])
        evs[is_moved[player]] = values / (met + 1e-30).repeat(decisions.actions[is_own], axis=0)
        if self._bonus is not None:
            earned = self._bonus[tree.parents[is_moved[player]], None]
            evs[is_moved[player]] -= (other - player) * earned
        Cfr.spread(self, Pass(player, FOLLOW))  # without the model's part
        reach[is_moved[other]] = self._by_hand(street.work.reach[other, is_moved[other]])

    def _by_hand(self, rows: Floats) -> Floats:
        spread = np.zeros((len(rows), HANDS), np.float32)
        spread[:, self._numbers] = rows[:, : len(self._numbers)]
        return spread


@lru_cache(maxsize=64)
def _ranked(board: int) -> tuple[list[Array], list[Hands]]:
    return live_hands(np.ones((2, HANDS)), cards_in(board))


@cache
def _unranked() -> tuple[list[Array], list[Hands]]:
    """Before the river a hand's column is its number, whatever the board blocks."""
    numbers = [np.arange(HANDS, dtype=np.uint32)] * 2
    return numbers, hands_of(numbers, np.zeros(HANDS, np.int64))
