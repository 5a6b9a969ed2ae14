"""The sparse network's two sparse layers on a CPU, for training. Widths are whole numbers of lanes.

Patterns come from `compact`, so that nothing but PAD follows a row's first PAD.
"""

import numpy as np

from league_base.arrays import Array, Floats, Ints
from league_base.jit import kernel
from league_base.simd import LANES, add_scaled, dot, load, store
from league_envs.core.game import PAD

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_ONE = np.float32(1)


@kernel
def compact(patterns: Ints, is_used: Array, into: Array) -> None:
    """Copy each used row up to its first PAD. A game leaves the rest unwritten."""
    for row in range(_U(len(patterns))):
        for at in range(_U(patterns.shape[1] * is_used[row])):
            if patterns[row, at] == PAD:
                break
            into[row, at] = patterns[row, at]


@kernel
def sum_rows(table: Floats, patterns: Array) -> Floats:
    width = table.shape[1]
    totals = np.zeros((len(patterns), width), np.float32)
    for start in range(0, width, LANES):  # Outermost, so that less of the table fills the cache.
        for row in range(len(patterns)):
            total = load(totals, row * width + start)
            for at in range(_U(patterns.shape[1])):
                pattern = patterns[_U(row), at]
                if pattern == PAD:
                    break
                total = add_scaled(total, _ONE, load(table, pattern * width + start))
            store(totals, row * width + start, total)
    return totals


@kernel
def sum_rows_backward(gradient: Floats, patterns: Array, of_table: Floats) -> None:
    width = gradient.shape[1]
    for start in range(0, width, LANES):
        for row in range(len(patterns)):
            slope = load(gradient, row * width + start)
            for at in range(_U(patterns.shape[1])):
                pattern = patterns[_U(row), at]
                if pattern == PAD:
                    break
                place = pattern * width + start
                store(of_table, place, add_scaled(load(of_table, place), _ONE, slope))


@kernel
def move_logits(hidden: Floats, table: Floats, bias: Floats, moves: Array) -> Floats:
    """[B, M, W] from hidden [M, B, H]. A move's rows are summed once, for all the heads."""
    heads, count, width = hidden.shape
    logits, zeros = (
        np.zeros((count, heads, moves.shape[1]), np.float32),
        np.zeros(LANES, np.float32),
    )
    for row in range(count):
        for slot in range(_U(moves.shape[1])):
            if moves[_U(row), slot, 0] == PAD:
                continue
            for start in range(0, width, LANES):
                move, offset = load(zeros, 0), np.float32(0)
                for at in range(_U(moves.shape[2])):
                    pattern = moves[_U(row), slot, at]
                    if pattern == PAD:
                        break
                    move = add_scaled(move, _ONE, load(table, pattern * width + start))
                    offset += bias[_U(pattern)]
                offset = offset if start == 0 else np.float32(0)
                for head in range(heads):
                    own = load(hidden, (head * count + row) * width + start)
                    logits[_U(row), _U(head), slot] += dot(move, own) + offset
    return logits


@kernel
def move_logits_backward(
    gradient: Floats,
    hidden: Floats,
    table: Floats,
    moves: Array,
    of_hidden: Floats,
    of_table: Floats,
    of_bias: Floats,
) -> None:
    heads, count, width = hidden.shape
    zeros = np.zeros(LANES, np.float32)
    for row in range(count):
        for slot in range(_U(moves.shape[1])):
            if moves[_U(row), slot, 0] == PAD:
                continue
            for start in range(0, width, LANES):
                of_move, of_offset = load(zeros, 0), np.float32(0)
                for head in range(heads):
                    slope = gradient[_U(row), _U(head), slot]
                    own = load(hidden, (head * count + row) * width + start)
                    of_move = add_scaled(of_move, slope, own)
                    of_offset += slope if start == 0 else np.float32(0)
                move = load(zeros, 0)
                for at in range(_U(moves.shape[2])):
                    pattern = moves[_U(row), slot, at]
                    if pattern == PAD:
                        break
                    place = pattern * width + start
                    move = add_scaled(move, _ONE, load(table, place))
                    store(of_table, place, add_scaled(load(of_table, place), _ONE, of_move))
                    of_bias[_U(pattern)] += of_offset
                for head in range(heads):
                    place, slope = (head * count + row) * width + start, gradient[row, head, slot]
                    store(of_hidden, place, add_scaled(load(of_hidden, place), slope, move))
