"""The bet abstraction: which few of the legal raises a search or a solver weighs."""

from collections.abc import Sequence

import numpy as np

from league_base.arrays import State
from league_envs.games.holdem.betting import SPENT, STACK, TURN, raise_limits

_NEARLY_ALL_IN = 0.1  # A raise that would leave less than this share of the pot behind goes all in.


def raise_totals(state: State, shares: Sequence[float], all_in: float) -> list[int]:
    """A total for each share of the pot, then one for all-in. Each is legal, or else 0.

    A share is of the pot once the mover has called. All-in is offered if it is at most `all_in`
    times that pot, or if a share comes near it. A total is 0 where it would repeat another.
    """
    least, most = raise_limits(state[None], 0)
    if least > most:
        return [0] * (len(shares) + 1)
    faced = int(state[SPENT + 1 - state[TURN]])
    covered = int(np.min(state[STACK : STACK + 2]))  # More than this cannot be called.
    shove = max(least, covered)
    is_offered, totals = covered - faced <= all_in * 2 * faced, []
    for share in shares:
        total = max(least, faced + round(share * 2 * faced))
        is_shove = covered - total < _NEARLY_ALL_IN * 2 * total
        is_offered |= is_shove
        totals.append(0 if is_shove or total in totals else total)
    return [*totals, shove * is_offered]
