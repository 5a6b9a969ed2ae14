"""One layer of the counterfactual network, skipping the inputs that are zero."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from league_base.arrays import Array, Floats, Ints
from league_base.jit import kernel
from league_base.simd import LANES, add_scaled, load, positive_bits, relu, store


def padded(array: Array, axes: int) -> Floats:
    """With its last `axes` padded, and on a cache line's boundary, which halves the loads."""
    shape = *array.shape[:-axes], *(-(-size // LANES) * LANES for size in array.shape[-axes:])
    room = np.zeros(int(np.prod(shape)) + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    aligned = room[start : start + len(room) - 16].reshape(shape)
    aligned[tuple(map(slice, array.shape))] = array
    return aligned


@kernel
def apply_layer(
    units: Floats, members: Ints, matrices: Floats, biases: Floats, rectify: bool
) -> Floats:
    """bias + units · matrix for each row, with its member's network and bias."""
    networks, inputs, width = matrices.shape
    out, per_network = np.empty((len(units), width), np.float32), len(biases) // networks
    for lane in range(0, width, LANES):  # Outermost, so that its weights stay in the cache.
        for row in range(len(units)):
            network = members[row] // per_network if networks > 1 else 0
            total = load(biases, members[row] * width + lane)
            for block in range(0, inputs, LANES):
                sizes = load(units, row * inputs + block)
                negated = add_scaled(sizes, np.float32(-2), sizes)
                active = positive_bits(sizes) | positive_bits(negated)
                while active:
                    source = block + trailing_zeros(active)
                    active &= active - 1
                    weights = load(matrices, (network * inputs + source) * width + lane)
                    total = add_scaled(total, units[np.uint64(row), np.uint64(source)], weights)
            store(out, row * width + lane, relu(total) if rectify else total)
    return out
