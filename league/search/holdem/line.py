"""Following a hand: the ranges that its moves imply, and the solution that holds at each decision.

A round is solved once, as it begins, and its expected moves only walk down that tree. After a move
that the tree lacks or hardly makes, the rest of the round is solved again behind a gadget. Nothing
here knows anyone's cards, and both seats get the same answer.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from league.search.holdem.gadget import Entry
from league.search.holdem.restricted import Modelled, Opponent
from league.search.holdem.round_search import Solved
from league.search.holdem.search import HoldemSearch
from league_base.arrays import Array, Doubles, State
from league_envs.core.game import CHANCE
from league_envs.games.holdem import suits
from league_envs.games.holdem.betting import BOARD, RAISE, SPENT, TURN
from league_envs.games.holdem.cards import HAND_BITS, HANDS

RARE = 0.005  # A range that comes here less often than this has not been solved well.
DOUBT = 0.02  # The share of a range that is taken to have come by mistake.
_SLIP = 0.1  # A mistake is e times rarer for each such share of the pot that it costs,
_ANY_SLIP = 0.05  # but never rarer than this.
_STRAY = 1e-3  # A hand that comes here less often than this plays by its values.
_DUST = 2e-3  # A smaller share is only what the first updates left.
_TRANSLATED, _NEARNESS = 0.25, 4  # An odd bet is surely made by some of the hands of nearby sizes,
_ANY_BETTOR = 3e-4  # and by a few of all, so that every hand learns how to go on.
_FLOOR = 1e-7  # of an even range, which keeps every hand within float32's reach


@dataclass(frozen=True, eq=False)
class Line:
    search: HoldemSearch
    state: State
    ranges: Doubles  # [2, H] for which it solves, each summing to 1
    played: Doubles  # [2, H] each hand's chance of having made its player's moves
    renamings: Array  # those of the suits that change no card so far
    modelled: Modelled | None = None
    solved: Solved | None = None  # None until the next decision
    node: int = 0
    entry: Entry | None = None  # if a gadget stands just above

    @classmethod
    def start(cls, search: HoldemSearch, state: State, opponent: Opponent | None = None) -> "Line":
        ranges = np.full((2, HANDS), 1 / HANDS)
        modelled = opponent and Modelled(opponent, ranges[0], ranges)
        renamings = np.arange(len(suits.HANDS))
        return cls(search, state, ranges, np.ones((2, HANDS)), renamings, modelled)._solve()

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

    def after(self, branch: int) -> "Line":
        state = self.search.rules.after(self.state, branch)
        if self.mover == CHANCE:
            return (
                replace(self, state=state)._after_deal()
                if state[TURN] >= 0
                else replace(self, state=state)
            )
        mover, is_taken, ranges = self.mover, self.branches == branch, self.ranges.copy()
        shares = self.policy @ is_taken
        line = replace(
            self, state=state, solved=None, node=0, entry=None, played=self.played.copy()
        )
        if self.modelled:
            offered = self.branches if is_taken.any() else np.array([branch])
            after = self.modelled.after_each(self.state, offered)[is_taken.argmax()]
            line = replace(line, modelled=after)
        child = self._children.start + int(is_taken.argmax())
        come = self.solution.reach[child].sum() / self.solution.ranges[mover].sum()
        if state[TURN] >= 0 and not (is_taken.any() and come >= RARE):
            return line._after_surprise(self, branch, shares)
        line.played[mover] *= shares
        ranges[mover] = self._doubted(shares, is_taken)
        return replace(
            line, ranges=ranges, solved=self.solved if state[TURN] >= 0 else None, node=child
        )

    @property
    def _children(self) -> slice:
        return self.solution.tree.children(self.node)

    @property
    def _stake(self) -> Doubles:
        return self.search.rules.at_stake(self.state[None])[0]

    def _alike(self, by_hand: Array) -> Doubles:
        """The mean over hands that differ only in suits which the board does not tell apart."""
        if len(self.renamings) == 1:
            return by_hand.astype(np.float64)
        return by_hand[np.sort(suits.HANDS[self.renamings], axis=0)].mean(axis=0, dtype=np.float64)

    def _doubted(self, shares: Doubles, is_taken: Array) -> Doubles:
        """The mover's range after a move. The less a hand loses by it, the likelier its mistake."""
        before, best = self.ranges[self.mover], self.evs.max(axis=1)
        loss = best - self.evs @ is_taken if is_taken.any() else np.zeros(HANDS)
        slips = before * (np.exp(-loss / (2 * _SLIP * self._stake)) + _ANY_SLIP)
        after = before * shares + DOUBT * max(before @ shares, RARE) * slips / slips.sum()
        return after / after.sum()

    def _after_deal(self) -> "Line":
        board = int(self.state[BOARD])
        is_live = HAND_BITS & board == 0
        ranges = (self.ranges + _FLOOR / HANDS) * is_live
        return replace(
            self,
            ranges=ranges / ranges.sum(axis=1, keepdims=True),
            played=self.played * is_live,
            renamings=suits.keeping(board, self.renamings),
            modelled=self.modelled and self.modelled.given(is_live),
        )._solve()

    def _after_surprise(self, before: "Line", branch: int, shares: Doubles) -> "Line":
        mover, faced = before.mover, before.state[SPENT : SPENT + 2].max()
        held, likely = before.ranges[mover], shares
        if branch not in before.branches and branch >= RAISE:
            sizes, size = (before.branches - RAISE - faced).clip(0), max(branch - RAISE - faced, 1)
            nearness = (np.minimum(sizes, size) / np.maximum(sizes, size)) ** _NEARNESS
            likely = _TRANSLATED * before.policy @ nearness
        is_live = held > 0
        optional = (held + is_live / is_live.sum()) / 2
        certain = held * likely + _ANY_BETTOR * optional
        line = replace(self, entry=Entry(mover, certain, optional, before.evs.max(axis=1)))._solve()
        entered, ranges = line._alike(line.solution.ranges[mover]), line.ranges.copy()
        ranges[mover] = entered / entered.sum()
        line.played[mover] = entered / entered.max()
        return replace(line, ranges=ranges)

    def _solve(self, allowed: Sequence[int] = ()) -> "Line":
        solved = self.search.solve(self.state, self.ranges, self.entry, self.modelled, allowed)
        return replace(self, solved=solved, node=0)
