"""Weights laid out for the vector loads of the Numba evaluators."""

import math

import numpy as np

from league_base.arrays import Array, Floats
from league_base.simd import LANES

_CACHE_LINE = 64


def in_lanes(array: Floats) -> Floats:
    padded = zeros_in_lanes(array.shape, np.float32)
    padded[..., : array.shape[-1]] = array
    return padded


def zeros_in_lanes(shape: tuple[int, ...], dtype: type) -> Array:
    """Rows of whole lanes that start on a cache line, so that no vector load straddles two."""
    shape = (*shape[:-1], shape[-1] + -shape[-1] % LANES)
    buffer: Array = np.zeros(math.prod(shape) + _CACHE_LINE, dtype)
    start = -buffer.ctypes.data % _CACHE_LINE // buffer.itemsize
    return buffer[start : start + math.prod(shape)].reshape(shape)
