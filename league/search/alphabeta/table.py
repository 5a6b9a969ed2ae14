"""The transposition table. Threads share it with no lock: a torn entry fails its check.

A bucket is four int64: two entries, each its key xor its data, and then the data.
"""

import numpy as np

from league.search.alphabeta.memory import DECISIVE, MATE, aligned_zeros
from league.search.alphabeta.vectors import prefetch
from league_base.arrays import Array, Record
from league_base.bits import shift_down
from league_base.jit import inlined
from league_envs.core.state_rules import ACTION, StateRules

NO_BOUND, UPPER, LOWER, EXACT = range(4)
NO_MOVE = ACTION
BUCKET_BYTES = 32
AGES = 32
# Data, from the lowest bit: action 16, score 16, unused 16, depth 8, bound 2, was_pv 1, age 5.
_ZERO = 1 << 15


def new_tables(count: int, size: int) -> Array:
    """Each of at most `size` bytes."""
    return aligned_zeros((count, 4 * max(1, size // BUCKET_BYTES)), np.int64)


def share_in_use(table: Array, age: int) -> float:
    """By a sample: the entries that the search of this age has written."""
    data = table[1:2000:2]
    return float(np.mean((data != 0) & (data >> 59 & AGES - 1 == age))) if len(data) else 0.0


@inlined
def _bucket(table: Array, key: int) -> int:
    return 4 * shift_down(shift_down(key, 32) * (len(table) >> 2), 32)


@inlined
def expect(table: Array, key: int) -> None:
    prefetch(table, _bucket(table, key))


@inlined
def look_up(rules: StateRules, table: Array, frame: Record, height: int) -> None:
    at, key = _bucket(table, frame.table_key), frame.table_key
    first, second = table[at + 1], table[at + 3]
    data = first if table[at] ^ first == key else second if table[at + 2] ^ second == key else 0
    if not data:
        frame.table_move, frame.table_bound = NO_MOVE, NO_BOUND
        frame.table_depth, frame.was_pv = -1, frame.is_pv
        return
    score, bound = (data >> 16 & 0xFFFF) - _ZERO, data >> 56 & 3
    if abs(score) >= DECISIVE:
        if frame.clock + MATE - abs(score) > rules.draw_clock:  # The draw may come first.
            bound = NO_BOUND
        score -= height if score > 0 else -height
    frame.table_move, frame.table_score, frame.table_bound = data & ACTION, score, bound
    frame.table_depth = data >> 48 & 0xFF
    frame.was_pv = frame.is_pv | data >> 58 & 1


@inlined
def remember(table: Array, frame: Record, score: int, bound: int, height: int, age: int) -> None:
    """The first entry of a bucket keeps the deeper result, and the second the newer."""
    at, key, depth = _bucket(table, frame.table_key), frame.table_key, max(frame.depth, 0)
    first, action = table[at + 1], frame.best_move & ACTION
    is_outranked = first >> 59 & AGES - 1 == age and first >> 48 & 0xFF > depth
    if table[at] ^ first == key:
        if is_outranked and bound != EXACT and first >> 48 & 0xFF > depth + 3:
            return
    elif is_outranked or table[at + 2] ^ table[at + 3] == key:
        at += 2
    if abs(score) >= DECISIVE:
        score += height if score > 0 else -height
    data = frame.table_move if action == NO_MOVE else action
    data |= score + _ZERO << 16 | depth << 48
    data |= bound << 56 | frame.was_pv << 58 | age << 59
    table[at], table[at + 1] = key ^ data, data
