"""A few rows times a fixed matrix. BLAS would spend most of each call on repacking the matrix."""

import numpy as np

from league_base.arrays import Array, Floats
from league_base.jit import kernel
from league_base.simd import LANES, add_scaled, load, store, zeros

_ROWS = 6  # Their sums fill the vector registers.


def in_blocks(matrix: Array) -> Array:
    """[N, M] float32 or int16, as [⌈M / 64⌉, N, 64]."""
    wide = np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % LANES)])
    return wide.reshape(len(matrix), wide.shape[1] // LANES, LANES).swapaxes(0, 1).copy()


@kernel
def multiply(rows: Floats, blocks: Array, scale: float = 1.0) -> Floats:
    """`scale · rows[:, :N] @ matrix`, as wide as the blocks. Columns of zeros are passed over."""
    height, width, factor = blocks.shape[1], len(blocks) * LANES, np.float32(scale)
    out = np.empty((len(rows) + -len(rows) % _ROWS, width), np.float32)
    used, weights = np.empty(height, np.int64), np.zeros((height, _ROWS), np.float32)
    for first in range(0, len(rows), _ROWS):
        count, some = np.uint64(0), rows[first : first + _ROWS]
        for column in range(np.uint64(height)):
            is_used = False
            for row in range(np.uint64(len(some))):
                weights[count, row] = factor * some[row, column]
                is_used |= some[row, column] != 0
            used[count] = column
            count += np.uint64(is_used)
        for block in range(len(blocks)):
            a = b = c = d = e = f = zeros()
            for at in range(count):
                part = load(blocks, (block * height + used[at]) * LANES)
                a, b = add_scaled(a, weights[at, 0], part), add_scaled(b, weights[at, 1], part)
                c, d = add_scaled(c, weights[at, 2], part), add_scaled(d, weights[at, 3], part)
                e, f = add_scaled(e, weights[at, 4], part), add_scaled(f, weights[at, 5], part)
            for offset, total in enumerate((a, b, c, d, e, f)):
                store(out, (first + offset) * width + block * LANES, total)
    return out[: len(rows)]
