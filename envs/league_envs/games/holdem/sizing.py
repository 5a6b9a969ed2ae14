"""The bet abstraction: which few of the legal raises a search or a solver weighs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league_base.arrays import Doubles, Ints, State, States
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.holdem.betting import (
    ACTS,
    CALL,
    FOLD,
    RAISE,
    RAISES,
    ROUND,
    SPENT,
    STACK,
    TURN,
    may_fold,
    raise_limits,
)

_NEARLY_ALL_IN = 0.1  # A raise that would leave less than this share of the pot behind goes all in.
_OPENING, _THREE_BETTING, _BETTING, _RAISING, _CAPPED = range(5)

Choice = tuple[Sequence[float], float]  # shares of the pot, and the most pots that all-in may be


class Sizing(NamedTuple):
    """A row for each situation: a hand's first and second moves, no bet, a bet, and the cap."""

    shares: Doubles  # [5, S] with 0 for none
    all_in: Doubles  # [5]
    max_raises: int  # in a round, its first bet included
    may_limp: bool

    @classmethod
    def of(cls, choices: Sequence[Choice], max_raises: int, may_limp: bool = True) -> "Sizing":
        shares = np.zeros((len(choices), max(len(sizes) for sizes, _ in choices)))
        for row, (sizes, _) in zip(shares, choices, strict=True):
            row[: len(sizes)] = sizes
        return cls(shares, np.array([most for _, most in choices], float), max_raises, may_limp)

    @property
    def actions(self) -> int:
        """Fold, call, each size, and all-in."""
        return self.shares.shape[1] + 3


def raise_totals(state: State, shares: Sequence[float], all_in: float) -> list[int]:
    """A total for each share of the pot, then one for all-in. Each is legal, or else 0.

    A share is of the pot once the mover has called. All-in is offered if it is at most `all_in`
    times that pot, or if a share comes near it. A total is 0 where it would repeat another.
    """
    totals = np.zeros(len(shares) + 1, np.int32)
    _fill_totals(state[None], 0, np.array(shares, float), float(all_in), totals)
    return totals.tolist()


@kernel
def fill_branches(states: States, b: int, sizing: Sizing, branches: Ints) -> None:
    """The branch of each action at a decision, or PAD."""
    row = _RAISING if states[b, RAISES] else _BETTING
    if states[b, RAISES] >= sizing.max_raises:
        row = _CAPPED
    elif states[b, ROUND] == 0 and states[b, ACTS] < 2:
        row = _THREE_BETTING if states[b, ACTS] else _OPENING
    _fill_totals(states, b, sizing.shares[row], sizing.all_in[row], branches[2:])
    for action in range(2, len(branches)):
        branches[action] = RAISE + branches[action] if branches[action] else PAD
    branches[0] = FOLD if may_fold(states, b) else PAD
    must_raise = row == _OPENING and not sizing.may_limp and branches[2:].max() > 0
    branches[1] = PAD if must_raise else CALL


@kernel
def _fill_totals(states: States, b: int, shares: Doubles, all_in: float, totals: Ints) -> None:
    totals[:] = 0
    least, most = raise_limits(states, b)
    if least > most:
        return
    faced = states[b, SPENT + 1 - states[b, TURN]]
    covered = min(states[b, STACK], states[b, STACK + 1])  # More than this cannot be called.
    is_offered = covered - faced <= all_in * 2 * faced
    for size in range(len(shares)):
        if shares[size]:
            total = max(least, faced + round(shares[size] * 2 * faced))
            is_shove = covered - total < _NEARLY_ALL_IN * 2 * total
            is_offered |= is_shove
            is_new = not is_shove
            for earlier in range(size):
                is_new &= totals[earlier] != total
            totals[size] = total * is_new
    totals[len(shares)] = max(least, covered) * is_offered
