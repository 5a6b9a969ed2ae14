"""The sparse network's forward pass for search. Every width is a whole number of lanes."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from league_envs._util.arrays import Array, Floats, Ints
from league_envs._util.jit import kernel
from league_envs._util.simd import (
    LANES,
    add_scaled,
    add_whole,
    dot,
    load,
    positive_bits,
    relu,
    store,
    whole_zeros,
)
from league_envs.core.game import PAD

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_LARGEST = 2047  # So that an int16 total holds 16 times the table's largest entry.


@kernel(fastmath=True)
def quantise(table: Floats, into: Array) -> np.float32:
    """Fill int16 `into`, and return the size of its unit. Half the bytes stay in cache better."""
    top = np.int32(1)
    for bits in table.reshape(-1).view(np.int32):  # Without their signs, floats order as integers.
        top = max(top, np.int32(bits & 0x7FFFFFFF))
    unit = max(np.int32(top).view(np.float32), np.float32(1e-20)) / np.float32(_LARGEST)
    scale = np.float32(1) / unit
    for row in range(_U(len(table))):
        for column in range(_U(table.shape[1])):
            into[row, column] = np.int32(np.rint(table[row, column] * scale))
    return unit


@kernel(inline="always")
def _dot(hidden: Floats, table: Floats, start: int) -> np.float32:
    total = dot(load(hidden, 0), load(table, start))
    for at in range(LANES, len(hidden), LANES):
        total += dot(load(hidden, at), load(table, start + at))
    return total


@kernel
def evaluate(
    patterns: Ints,
    moves: Ints,
    legal: Ints,
    members: Ints,
    unit: np.float32,
    embedding: Array,
    latent: Floats,
    head: Floats,
    head_bias: Floats,
    outputs: Floats,
    output_bias: Floats,
    move_table: Floats,
    move_bias: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Logits, values and intrinsic values, each row by its own member's head."""
    count, width, head_width = len(legal), embedding.shape[1], head.shape[2]
    logits = np.zeros(legal.shape, np.float32)
    values, intrinsic_values = np.zeros(count, np.float32), np.zeros((count, 2), np.float32)
    trunk, hidden = np.empty(width, np.float32), np.empty(head_width, np.float32)
    # Moves of one position share many patterns, so each product is made once and remembered.
    products = np.empty(len(move_table), np.float32)
    made_for = np.full(len(move_table), -1, np.int32)
    for row in range(count):
        if legal[_U(row), 0] == PAD:
            continue
        member = members[_U(row)]
        for start in range(0, width, LANES):
            total = whole_zeros()
            for at in range(_U(patterns.shape[1])):
                if patterns[_U(row), at] == PAD:
                    break
                total = add_whole(total, load(embedding, patterns[_U(row), at] * width + start))
            store(trunk, start, add_scaled(load(latent, member * width + start), unit, total))
        for start in range(0, head_width, LANES):
            summed = load(head_bias, member * head_width + start)
            for block in range(0, width, LANES):
                active = positive_bits(load(trunk, block))  # The ReLU turns most rows off.
                while active:
                    source = block + trailing_zeros(active)
                    active &= active - 1
                    weights = load(head, (member * width + source) * head_width + start)
                    summed = add_scaled(summed, trunk[_U(source)], weights)
            store(hidden, start, relu(summed))
        first = 3 * member * head_width
        values[_U(row)] = np.tanh(_dot(hidden, outputs, first) + output_bias[member, 0])
        for side in range(1, 3):
            bonus = _dot(hidden, outputs, first + side * head_width)
            intrinsic_values[_U(row), side - 1] = bonus + output_bias[member, side]
        for slot in range(_U(legal.shape[1])):
            if legal[_U(row), slot] == PAD:
                break
            logit = np.float32(0)
            for at in range(_U(moves.shape[2])):
                pattern = moves[_U(row), slot, at]
                if pattern == PAD:
                    break
                if made_for[_U(pattern)] != row:
                    made_for[_U(pattern)] = row
                    product = _dot(hidden, move_table, pattern * head_width)
                    products[_U(pattern)] = product + move_bias[_U(pattern)]
                logit += products[_U(pattern)]
            logits[_U(row), slot] = logit
    return logits, values, intrinsic_values
