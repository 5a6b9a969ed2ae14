"""The sparse network's heads on a CPU, for training. They skip the units that the ReLU turns off.

`members` is [K, B]: K heads for each row. Widths are whole numbers of lanes.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from league_base.arrays import Floats, Ints
from league_base.jit import kernel
from league_base.simd import LANES, add_scaled, dot, load, positive_bits, relu, store

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
_ONE = np.float32(1)

# Sums [B, W]; then by member: latent [W], head [W, H], its bias [H], last [O, H], its bias [O].
Layers = tuple[Floats, Floats, Floats, Floats, Floats, Floats]


@kernel(inline="always")
def _add_into(array: Floats, at: int, scale: np.float32, lanes: object) -> None:
    store(array, at, add_scaled(load(array, at), scale, lanes))


@kernel
def heads_forward(layers: Layers, members: Ints) -> tuple[Floats, Floats]:
    """Hidden layers [K, B, H] and outputs [K, B, O]."""
    sums, latent, head, head_bias, last, last_bias = layers
    (count, width), (_, size, narrow) = sums.shape, last.shape
    hidden = np.empty((len(members), count, narrow), np.float32)
    outputs, trunk = np.zeros((len(members), count, size), np.float32), np.empty(LANES, np.float32)
    for turn in range(members.size):
        k, row = turn // count, turn % count
        member = members[_U(k), _U(row)]
        for start in range(0, narrow, LANES):
            total = load(head_bias, member * narrow + start)
            for block in range(0, width, LANES):
                first = member * width + block
                units = add_scaled(load(latent, first), _ONE, load(sums, row * width + block))
                store(trunk, 0, units)
                active = positive_bits(units)
                while active:
                    unit = trailing_zeros(active)
                    active &= active - 1
                    weights = load(head, (first + unit) * narrow + start)
                    total = add_scaled(total, trunk[_U(unit)], weights)
            total = relu(total)
            store(hidden, turn * narrow + start, total)
            for at in range(size):
                weights = load(last, (member * size + at) * narrow + start)
                outputs[_U(k), _U(row), _U(at)] += dot(total, weights)
        for at in range(_U(size)):
            outputs[_U(k), _U(row), at] += last_bias[_U(member), at]
    return hidden, outputs


@kernel
def heads_backward(
    layers: Layers, members: Ints, hidden: Floats, of_hidden: Floats, of_outputs: Floats, of: Layers
) -> None:
    """Adds each layer's gradient to `of`."""
    sums, latent, head, _, last, _ = layers
    of_sums, of_latent, of_head, of_head_bias, of_last, of_last_bias = of
    (count, width), (_, size, narrow) = sums.shape, last.shape
    trunk, masked = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    for turn in range(members.size):
        k, row = _U(turn // count), turn % count
        member, slopes = members[k, _U(row)], of_outputs[k, _U(row)]
        for at in range(_U(size)):
            of_last_bias[_U(member), at] += slopes[at]
        for start in range(0, narrow, LANES):
            own, slope = load(hidden, turn * narrow + start), load(of_hidden, turn * narrow + start)
            for at in range(size):
                place = (member * size + at) * narrow + start
                slope = add_scaled(slope, slopes[_U(at)], load(last, place))
                _add_into(of_last, place, slopes[_U(at)], own)
            store(masked, 0, slope)
            for unit in range(_U(LANES)):
                masked[unit] *= hidden[k, _U(row), _U(start) + unit] > 0
            slope = load(masked, 0)
            _add_into(of_head_bias, member * narrow + start, _ONE, slope)
            for block in range(0, width, LANES):
                first, place = member * width + block, row * width + block
                units = add_scaled(load(latent, first), _ONE, load(sums, place))
                store(trunk, 0, units)
                active, masked[:] = positive_bits(units), 0
                while active:
                    source = trailing_zeros(active)
                    active &= active - 1
                    weights_at = (first + source) * narrow + start
                    masked[_U(source)] = dot(slope, load(head, weights_at))
                    _add_into(of_head, weights_at, trunk[_U(source)], slope)
                _add_into(of_sums, place, _ONE, load(masked, 0))
                _add_into(of_latent, first, _ONE, load(masked, 0))
