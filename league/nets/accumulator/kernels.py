"""The accumulator network's passes on a CPU, for training.

They take 64 lanes at a time through the whole batch, so that those lanes' rows stay in the cache.
Tables are [blocks, rows, 64].
"""

import numpy as np
from numba import float32

from league.nets.accumulator.inputs import PHASE
from league_base.arrays import Array, Floats, Ints
from league_base.bits import count, lowest
from league_base.jit import kernel
from league_base.simd import LANES, add_scaled, clip, lane_sum, load, store, within, zeros

OUTPUTS = 3


@kernel
def list_inputs(planes: Array, context: Array, views: Ints) -> tuple[Array, Array]:
    """Where each sample's inputs begin, [B + 1]; and their places in a block, [2, all]."""
    starts = np.zeros(len(planes) + 1, np.uint32)
    for row in range(len(planes)):
        active = 0
        for bits in planes[row]:
            active += count(bits)
        starts[row + 1] = starts[row] + active
    places, at = np.empty((2, starts[-1]), np.uint32), 0
    for row in range(len(planes)):
        ours, theirs = views[context[row, 0]], views[context[row, 1]]
        for plane, bits in enumerate(planes[row]):
            while bits:
                bit, bits = np.uint64(64 * plane + lowest(bits)), bits & bits - 1
                places[0, at], places[1, at] = LANES * ours[bit], LANES * theirs[bit]
                at += 1
    return starts, places


@kernel
def add_factors(own: Floats, shared: Floats, factors: Ints) -> Floats:
    """Each input's whole row."""
    rows = np.empty_like(own)
    for block in range(len(own)):
        for row in range(own.shape[1]):
            total = load(own[block], LANES * row)
            for factor in factors[row]:
                total += load(shared[block], LANES * factor)
            store(rows[block], LANES * row, total)
    return rows


@kernel
def gather_factors(slopes: Floats, factors: Ints, groups: int) -> Floats:
    found = np.zeros((len(slopes), groups, LANES), np.float32)
    for block in range(len(slopes)):
        for row in range(slopes.shape[1]):
            for factor in factors[row]:
                total = load(found[block], LANES * factor) + load(slopes[block], LANES * row)
                store(found[block], LANES * factor, total)
    return found


@kernel(fastmath=True)
def forward(
    rows: Floats, biases: Floats, heads: Floats, starts: Array, places: Array, context: Array
) -> tuple[Floats, Floats]:
    """The outputs [B, M, OUTPUTS], and the sums [blocks, B, 2, 64].

    `biases` is [blocks, M, 64], and `heads` [blocks, phases, M, OUTPUTS, 2, 64].
    """
    samples, members = len(context), biases.shape[1]
    outputs = np.zeros((samples, members, OUTPUTS), np.float32)
    sums = np.empty((len(rows), samples, 2, LANES), np.float32)
    for block in range(len(rows)):
        table, bias, head, kept = rows[block], biases[block], heads[block], sums[block]
        for row in range(samples):
            ours = theirs = zeros()
            for at in range(starts[row], starts[row + 1]):
                ours += load(table, places[0, at])
                theirs += load(table, places[1, at])
            store(kept, 2 * LANES * row, ours)
            store(kept, 2 * LANES * row + LANES, theirs)
            for member in range(members):
                latent = load(bias, LANES * member)
                first, second = clip(ours + latent), clip(theirs + latent)
                first, second = first * first, second * second
                for output in range(OUTPUTS):
                    at = 2 * LANES * ((context[row, PHASE] * members + member) * OUTPUTS + output)
                    weighted = first * load(head, at) + second * load(head, at + LANES)
                    outputs[row, member, output] += lane_sum(weighted)
    return outputs, sums


@kernel(fastmath=True)
def backward(
    slopes: Floats,
    sums: Floats,
    inputs: int,
    biases: Floats,
    heads: Floats,
    starts: Array,
    places: Array,
    context: Array,
) -> tuple[Floats, Floats, Floats]:
    """The gradients of `forward`'s rows, biases and heads, from that of its outputs."""
    by_rows = np.zeros((len(sums), inputs, LANES), np.float32)
    by_biases, by_heads, members = np.zeros_like(biases), np.zeros_like(heads), biases.shape[1]
    for block in range(len(sums)):
        bias, head, kept = biases[block], heads[block], sums[block]
        by_row, by_bias, by_head = by_rows[block], by_biases[block], by_heads[block]
        for row in range(len(context)):
            for side in range(2):
                summed, by_sum = load(kept, LANES * (2 * row + side)), zeros()
                for member in range(members):
                    raw = summed + load(bias, LANES * member)
                    active, by_square = clip(raw), zeros()
                    for output in range(OUTPUTS):
                        at = (context[row, PHASE] * members + member) * OUTPUTS + output
                        at, slope = LANES * (2 * at + side), slopes[row, member, output]
                        by_square = add_scaled(by_square, float32(2) * slope, load(head, at))
                        store(by_head, at, add_scaled(load(by_head, at), slope, active * active))
                    by_raw = by_square * within(raw)
                    store(by_bias, LANES * member, load(by_bias, LANES * member) + by_raw)
                    by_sum += by_raw
                for at in range(starts[row], starts[row + 1]):
                    store(by_row, places[side, at], load(by_row, places[side, at]) + by_sum)
    return by_rows, by_biases, by_heads
