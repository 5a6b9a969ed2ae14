"""Following a hand: the ranges that its moves imply, and the solution that holds at each decision.

A round is solved once, as it begins, and its expected moves only walk down that tree. After a move
that the tree lacks or hardly makes, the rest of the round is solved again behind a gadget. Nothing
here knows anyone's cards, and until the river both seats get the same answer.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from league.search.holdem import entries
from league.search.holdem.gadget import Entry
from league.search.holdem.restricted import Modelled, Opponent
from league.search.holdem.round_search import Solved
from league.search.holdem.search import HoldemSearch
from league_base.arrays import Array, Doubles, State
from league_envs.core.game import CHANCE
from league_envs.games.holdem import suits
from league_envs.games.holdem.betting import BOARD, SPENT, TURN
from league_envs.games.holdem.cards import HAND_BITS, HANDS

RARE = 0.005  # A range that comes here less often than this has not been solved well.
DOUBT = 0.02  # The share of a range that is taken to have come by mistake.
_SLIP = 0.1  # A mistake is e times rarer for each such share of the pot that it costs,
_ANY_SLIP = 0.05  # but never rarer than this.
_STRAY = 1e-3  # A hand that comes here less often than this plays by its values.
_DUST = 2e-3  # A smaller share of a hand's play is only what the first updates left.
_FLOOR = 1e-7  # of an even range, which keeps every hand within float32's reach


@dataclass(frozen=True, eq=False)
class Line:
    search: HoldemSearch
    state: State
    ranges: Doubles  # [2, H] for which it solves, each summing to 1
    played: Doubles  # [2, H] each hand's chance of having made its player's moves
    forgone: Doubles  # [2, H] what those moves have cost each hand in this round
    renamings: Array  # those of the suits that change no card so far
    modelled: Modelled | None = None
    solved: Solved | None = None
    node: int = 0
    entry: Entry | None = None  # if a gadget stands just above

    @classmethod
    def start(cls, search: HoldemSearch, state: State, opponent: Opponent | None = None) -> "Line":
        ranges, ones = np.full((2, HANDS), 1 / HANDS), np.ones((2, HANDS))
        modelled = Modelled(opponent, ranges[0], ranges) if opponent else None
        return cls(
            search, state, ranges, ones, 0 * ones, np.arange(len(suits.HANDS)), modelled
        )._solve()

    @property
    def mover(self) -> int:
        return int(self.state[TURN])

    @property
    def solution(self) -> Solved:
        assert self.solved is not None
        return self.solved

    @property
    def branches(self) -> Array:
        return self.solution.tree.branches[self._children]

    @cached_property
    def evs(self) -> Doubles:
        """[H, A] in chips."""
        return self._alike(self.solution.evs[self._children].T)

    @cached_property
    def policy(self) -> Doubles:
        """[H, A]"""
        evs, held = self.evs, self.solution.ranges[self.mover, :, None]
        shares = self._alike(self.solution.reach[self._children].T / (held + 1e-30))
        is_best = evs == evs.max(axis=1, keepdims=True)
        shares += np.maximum(_STRAY - shares.sum(axis=1, keepdims=True), 0) * is_best
        shares *= shares > _DUST * shares.sum(axis=1, keepdims=True)
        return shares / shares.sum(axis=1, keepdims=True)

    def allowing(self, branches: Collection[int]) -> "Line":
        """The same decision, solved again with only these moves."""
        return self._solve(sorted(branches))

    def after(self, branch: int, seat: int | None = None) -> "Line":
        """A river that is solved for a `seat` keeps the turn's promises to the other one."""
        line = replace(self, state=self.search.rules.after(self.state, branch), entry=None)
        if self.mover == CHANCE:
            return line._after_deal(seat) if line.mover >= 0 else line
        if self.modelled:
            line = replace(line, modelled=self.modelled.after(self.state, self.branches, branch))
        if branch in self.branches:
            action = self.branches.tolist().index(branch)
            child, solved = self._children.start + action, self.solution
            if (
                line.mover < 0
                or solved.reach[child].sum() >= RARE * solved.ranges[self.mover].sum()
            ):
                return line._after_expected(self, action)
        return line._after_surprise(self, branch)

    @property
    def _children(self) -> slice:
        return self.solution.tree.children(self.node)

    def _alike(self, by_hand: Array) -> Doubles:
        """The mean over hands that differ only in suits which the board does not tell apart."""
        if len(self.renamings) == 1:
            return by_hand.astype(np.float64)
        return by_hand[np.sort(suits.HANDS[self.renamings], axis=0)].mean(axis=0, dtype=np.float64)

    def _after_expected(self, before: "Line", action: int) -> "Line":
        """The less a hand loses by the move, the likelier it is to have made it by mistake."""
        mover, shares = before.mover, before.policy[:, action]
        ranges, played, forgone = self.ranges.copy(), self.played.copy(), self.forgone.copy()
        loss = before.evs.max(axis=1) - before.evs[:, action]
        pot = 2 * before.state[SPENT : SPENT + 2].max()
        slips = ranges[mover] * (np.exp(-loss / (_SLIP * pot)) + _ANY_SLIP)
        meant = ranges[mover] * shares
        ranges[mover] = meant + DOUBT * max(meant.sum(), RARE) * slips / slips.sum()
        ranges[mover] /= ranges[mover].sum()
        is_rare = meant.sum() < RARE  # Its range is then mostly mistakes, and is shown as that.
        played[mover] = ranges[mover] / ranges[mover].max() if is_rare else played[mover] * shares
        forgone[mover] += loss
        node = before._children.start + action
        return replace(self, ranges=ranges, played=played, forgone=forgone, node=node)

    def _after_surprise(self, before: "Line", branch: int) -> "Line":
        mover, ranges, played = before.mover, self.ranges.copy(), self.played.copy()
        decision = before.state, ranges[mover], before.branches, before.policy, before.evs
        line = replace(self, entry=entries.after_surprise(*decision, branch))._solve()
        entered = self._alike(line.solution.ranges[mover])
        ranges[mover], played[mover] = entered / entered.sum(), entered / entered.max()
        return replace(line, ranges=ranges, played=played)

    def _after_deal(self, seat: int | None) -> "Line":
        board, entry = int(self.state[BOARD]), None
        is_live = HAND_BITS & board == 0
        ranges = (self.ranges + _FLOOR / HANDS) * is_live
        ranges /= ranges.sum(axis=1, keepdims=True)
        if seat is not None:
            earlier = self.solution, self.node, self.forgone[1 - seat]
            entry = entries.on_river(self.state, ranges, 1 - seat, *earlier)
        return replace(
            self,
            ranges=ranges,
            played=self.played * is_live,
            forgone=np.zeros_like(ranges),
            renamings=suits.keeping(board, self.renamings),
            modelled=self.modelled and self.modelled.given(is_live),
            entry=entry,
        )._solve()

    def _solve(self, allowed: Sequence[int] = ()) -> "Line":
        solved = self.search.solve(self.state, self.ranges, self.entry, self.modelled, allowed)
        return replace(self, solved=solved, node=0)
