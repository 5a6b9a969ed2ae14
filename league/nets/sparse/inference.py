"""The sparse network's forward pass for search. Every width is a whole number of lanes."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from league_base.arrays import Array, Floats, Ints
from league_base.jit import inlined, kernel
from league_base.simd import (
    LANES,
    add_scaled,
    add_whole,
    dot,
    load,
    positive_bits,
    relu,
    store,
    whole_zeros,
    zeros,
)
from league_envs.core.game import PAD

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_ONE = np.float32(1)
_LARGEST = 2047  # So that an int16 total holds 16 times the table's largest entry.


class Layers(NamedTuple):
    """The two large tables are int16, each with the size of its unit."""

    unit: np.float32
    embedding: Array  # [patterns, W]
    latent: Floats  # [M, W]
    head: Floats  # [M, W, H]
    head_bias: Floats  # [M, H]
    last: Floats  # [M, O, H]
    last_bias: Floats  # [M, O]
    move_unit: np.float32
    move_embedding: Array  # [move patterns, H]
    move_bias: Floats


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


@kernel
def run_heads(patterns: Ints, members: Ints, layers: Layers) -> tuple[Floats, Floats]:
    """Hidden layers [B, K, H] and outputs [B, K, O] of `members` [B, K], from one sum of rows.

    The first output is the value.
    """
    (count, heads), (_, size, narrow) = members.shape, layers.last.shape
    width = layers.embedding.shape[1]
    hiddens = np.empty((count, heads, narrow), np.float32)
    outputs = np.empty((count, heads, size), np.float32)
    sums, units = np.empty((count, width), np.float32), np.empty(LANES, np.float32)
    for row in range(_U(count)):
        _sum_rows(patterns[row], layers.embedding, layers.unit, sums[row])
    for k in range(_U(heads)):  # Outermost, so that a head's weights stay in the nearest cache.
        for row in range(_U(count)):
            _run_head(sums[row], members[row, k], layers, units, hiddens[row, k], outputs[row, k])
    return hiddens, outputs


@inlined
def _sum_rows(patterns: Ints, table: Array, unit: np.float32, sums: Floats) -> None:
    width = table.shape[1]
    for start in range(0, width, 2 * LANES):
        second = min(start + LANES, width - LANES)
        low, high = whole_zeros(), whole_zeros()
        for pattern in patterns:
            if pattern == PAD:
                break
            low = add_whole(low, load(table, pattern * width + start))
            high = add_whole(high, load(table, pattern * width + second))
        store(sums, start, add_scaled(zeros(), unit, low))
        store(sums, second, add_scaled(zeros(), unit, high))


@inlined
def _run_head(
    sums: Floats, member: int, layers: Layers, units: Floats, hidden: Floats, outputs: Floats
) -> None:
    width, narrow, size = len(sums), len(hidden), len(outputs)
    for at in range(_U(size)):
        outputs[at] = layers.last_bias[_U(member), at]
    for start in range(0, narrow, LANES):
        total = load(layers.head_bias, member * narrow + start)
        for block in range(0, width, LANES):
            first = member * width + block
            trunk = add_scaled(load(layers.latent, first), _ONE, load(sums, block))
            store(units, 0, trunk)
            active = positive_bits(trunk)  # The ReLU turns most rows off.
            while active:
                source = trailing_zeros(active)
                active &= active - 1
                weights = load(layers.head, (first + source) * narrow + start)
                total = add_scaled(total, units[_U(source)], weights)
        total = relu(total)
        store(hidden, start, total)
        for at in range(size):
            outputs[_U(at)] += dot(total, load(layers.last, (member * size + at) * narrow + start))
    outputs[0] = _ONE - np.float32(2) / (_ONE + np.exp(np.float32(2) * outputs[0]))  # tanh


@kernel
def score_moves(hiddens: Floats, skipped: int, moves: Ints, legal: Ints, layers: Layers) -> Floats:
    """Logits [B, K, L]. Each row of `hiddens` holds K hidden layers, after `skipped` numbers.

    A move's rows are summed once, for all the heads.
    """
    table, narrow = layers.move_embedding, layers.move_embedding.shape[1]
    count, heads = len(hiddens), (hiddens.shape[1] - skipped) // narrow
    logits = np.zeros((count, heads, legal.shape[1]), np.float32)
    for row in range(_U(count)):
        hidden = hiddens[row]
        for start in range(0, narrow, LANES):
            for slot in range(_U(legal.shape[1])):
                if legal[row, slot] == PAD:
                    break
                whole, bias = whole_zeros(), np.float32(0)
                for at in range(_U(moves.shape[2])):
                    pattern = moves[row, slot, at]
                    if pattern == PAD:
                        break
                    whole = add_whole(whole, load(table, pattern * narrow + start))
                    bias += layers.move_bias[_U(pattern)]
                move, bias = add_scaled(zeros(), layers.move_unit, whole), bias * (start == 0)
                for k in range(heads):
                    own = load(hidden, skipped + k * narrow + start)
                    logits[row, _U(k), slot] += dot(move, own) + np.float32(bias)
    return logits
