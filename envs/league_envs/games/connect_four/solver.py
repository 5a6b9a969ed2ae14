"""Exact win, draw or loss in Connect Four, by alpha-beta search with a transposition table."""

import numpy as np

from league_base.arrays import Array, State
from league_base.jit import kernel
from league_envs.games.connect_four.rules import (
    CELLS,
    COLUMN,
    COLUMNS,
    OWN,
    PLY,
    STRIDE,
    TAKEN,
    count_bits,
    has_four,
    playable,
    threats,
)

_TABLE_BITS = 21
_CENTRE_FIRST = (3, 2, 4, 1, 5, 0, 6)


class Solver:
    """Not thread-safe. What it can finish depends on the position and the effort alone."""

    def __init__(self) -> None:
        self._table = np.zeros(1 << _TABLE_BITS, dtype=np.int64)
        self._orders = np.empty((CELLS + 1, COLUMNS), dtype=np.int64)

    def results(self, state: State, effort: int) -> dict[int, float] | None:
        """Each column's result for the mover, or None if `effort` nodes were too few."""
        own, taken, ply = (int(state[column]) for column in (OWN, TAKEN, PLY))
        table = self._table[: 1 << min(_TABLE_BITS, max(10, effort.bit_length() - 2))]
        table[:] = 0
        nodes_left = np.array([effort])
        results = {}
        for column in range(COLUMNS):
            disc = playable(taken) & COLUMN << STRIDE * column
            if not disc:
                continue
            other, after = own ^ taken, taken | disc
            if has_four(own | disc):
                results[column] = 1.0
            elif threats(other, after) & playable(after):
                results[column] = -1.0
            else:
                reply = _search(other, after, ply + 1, -1, 1, table, self._orders, nodes_left)
                results[column] = float(-reply)
            if nodes_left[0] < 0:
                return None
        return results


@kernel
def _safe_moves(own: int, taken: int) -> int:
    """The moves after which the opponent cannot win at once."""
    moves, dangers = playable(taken), threats(own ^ taken, taken)
    forced = moves & dangers
    if forced & forced - 1:
        return 0
    return (forced if forced else moves) & ~(dangers >> 1)


@kernel
def _order_moves(own: int, taken: int, moves: int, order: Array) -> int:
    """Put the columns of `moves` in the low bits of `order`, those that threaten most first."""
    count = 0
    for column in _CENTRE_FIRST:
        disc = moves & COLUMN << STRIDE * column
        if disc:
            score = count_bits(threats(own | disc, taken | disc))
            slot = count
            while slot and order[slot - 1] >> 3 < score:
                order[slot] = order[slot - 1]
                slot -= 1
            order[slot] = score << 3 | column
            count += 1
    return count


@kernel
def _search(
    own: int, taken: int, ply: int, low: int, high: int, table: Array, orders: Array, left: Array
) -> int:
    """The result, clipped to [low, high], for a mover who cannot win at once."""
    left[0] -= 1
    if ply == CELLS or left[0] < 0:
        return 0
    moves = _safe_moves(own, taken)
    if not moves:
        return low
    if ply >= CELLS - 2:
        return 0
    # An entry is the position's unique key, then its lower and upper bounds in two bits each.
    key = own + taken
    slot = key * 0x2545F4914F6CDD1D >> 40 & len(table) - 1
    floor, ceiling = -1, 1
    if key and table[slot] >> 4 == key:
        floor, ceiling = (table[slot] >> 2 & 3) - 1, (table[slot] & 3) - 1
    if floor >= high or ceiling <= low or floor == ceiling:
        return min(max(floor, low), high)
    low, high = max(low, floor), min(high, ceiling)
    best = low
    for index in range(_order_moves(own, taken, moves, orders[ply])):
        after = taken | moves & COLUMN << STRIDE * (orders[ply, index] & 7)
        best = max(best, -_search(own ^ taken, after, ply + 1, -high, -best, table, orders, left))
        if best >= high:
            break
    floor, ceiling = best if best > low else floor, best if best < high else ceiling
    table[slot] = key << 4 | floor + 1 << 2 | ceiling + 1
    return best
