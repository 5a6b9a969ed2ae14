"""The sparse network's forward pass for search. Every width is a whole number of lanes."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from league_base.arrays import Array, Floats, Ints
from league_base.jit import kernel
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
def run_heads(
    patterns: Ints,
    members: Ints,
    unit: np.float32,
    embedding: Array,
    latent: Floats,
    head: Floats,
    head_bias: Floats,
    last: Floats,
    last_bias: Floats,
) -> tuple[Floats, Floats]:
    """Hidden layers [B, K, H] and outputs [B, K, O] of `members` [B, K], from one sum of rows."""
    width, head_width, num_outputs = embedding.shape[1], head.shape[2], last.shape[1]
    hiddens = np.empty((*members.shape, head_width), np.float32)
    outputs = np.empty((*members.shape, num_outputs), np.float32)
    trunks = np.empty((members.shape[1], width), np.float32)
    for row in range(_U(len(members))):
        for start in range(0, width, LANES):
            total = whole_zeros()
            for at in range(_U(patterns.shape[1])):
                if patterns[row, at] == PAD:
                    break
                total = add_whole(total, load(embedding, patterns[row, at] * width + start))
            for k in range(members.shape[1]):
                shift = load(latent, members[row, _U(k)] * width + start)
                store(trunks, k * width + start, add_scaled(shift, unit, total))
        for k in range(_U(members.shape[1])):
            member, trunk, hidden = members[row, k], trunks[k], hiddens[row, k]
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
            for at in range(num_outputs):
                output = _dot(hidden, last, (member * num_outputs + at) * head_width)
                outputs[row, k, _U(at)] = output + last_bias[_U(member), _U(at)]
    return hiddens, outputs


@kernel
def score_moves(hiddens: Floats, moves: Ints, legal: Ints, table: Floats, bias: Floats) -> Floats:
    """Logits [B, K, W] from hidden layers [B, K, H]."""
    count, heads, head_width = hiddens.shape
    logits = np.zeros((count, heads, legal.shape[1]), np.float32)
    # Moves of one position share many patterns, so each product is made once and remembered.
    products, made_for = np.empty(len(table), np.float32), np.full(len(table), -1, np.int32)
    for turn in range(count * heads):
        row, k = _U(turn // heads), _U(turn % heads)
        hidden = hiddens[row, k]
        for slot in range(_U(legal.shape[1])):
            if legal[row, slot] == PAD:
                break
            logit = np.float32(0)
            for at in range(_U(moves.shape[2])):
                pattern = moves[row, slot, at]
                if pattern == PAD:
                    break
                if made_for[_U(pattern)] != turn:
                    made_for[_U(pattern)] = turn
                    product = _dot(hidden, table, pattern * head_width)
                    products[_U(pattern)] = product + bias[_U(pattern)]
                logit += products[_U(pattern)]
            logits[row, k, slot] = logit
    return logits
