"""The MLP as search's evaluator on a CPU, for boards: it skips zeros and illegal moves."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from league.nets.config import NetworkConfig
from league.nets.lanes import in_lanes
from league.nets.network import NumbaEvaluator
from league.nets.weights import Weights
from league.search.mcts.evaluator import Evaluation
from league_base.arrays import Floats, Ints, States
from league_base.jit import kernel
from league_base.simd import LANES, add_scaled, dot, load, positive_bits, relu, store
from league_envs.core.game import PAD, Game

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
# With few inputs and wide layers, whole products of matrices are quicker.
_MANY_INPUTS, _NARROW = 512, 256
_ROWS_AT_ONCE = 64


class MlpEvaluator(NumbaEvaluator):
    @staticmethod
    def suits(game: Game, config: NetworkConfig) -> bool:
        shape = game.observation_shape
        is_quicker = math.prod(shape) >= _MANY_INPUTS or config.width <= _NARROW
        return config.body == "mlp" and len(shape) == 3 and is_quicker and config.width % LANES == 0

    def __init__(self, game: Game, config: NetworkConfig, weights: Weights) -> None:
        """`weights` must have the shapes of a DenseModule's."""
        self._game, self._config, self._planes = game, config, game.observation_shape[0]
        self.load(weights)

    def load(self, weights: Weights) -> None:
        config = self._config
        first = weights["body.first.weight"].T
        whole_planes = first.reshape(self._planes, -1, config.width).sum(axis=1)
        later = [f"body.layers.{index}" for index in range(config.depth - 1)]
        wide = np.reshape([weights[f"{name}.weight"].T for name in later], (-1, config.width))
        layers = (
            _in_strips(np.vstack([first, whole_planes])),
            weights["latent"] + weights["body.first.bias"],
            _in_strips(wide),
            np.reshape([weights[f"{name}.bias"] for name in later], (-1, config.width)),
            weights["own_scale"],
            np.vstack([weights["outputs.weight"][:3], weights["policy.weight"]]),
        )
        biases = np.hstack([weights["outputs.bias"][:3], weights["policy.bias"]])
        self._layers = [*map(in_lanes, layers), biases.astype(np.float32)]

    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        planes = self._game.observe(states).reshape(len(states), self._planes, -1)
        logits, outputs = _evaluate(planes, legal, members, *self._layers)
        return Evaluation(logits, np.tanh(outputs[:, 0]), outputs[:, 1:].copy())


def _in_strips(table: Floats) -> Floats:
    """[strips, rows, LANES], so that a strip's neighbouring rows share no cache set."""
    return table.reshape(len(table), table.shape[1] // LANES, LANES).transpose(1, 0, 2)


@kernel
def _evaluate(
    planes: Floats,
    legal: Ints,
    members: Ints,
    first: Floats,
    first_biases: Floats,
    later: Floats,
    later_biases: Floats,
    own_scale: Floats,
    heads: Floats,
    head_biases: Floats,
) -> tuple[Floats, Floats]:
    """`first` has a row for each input and then for each plane; `heads` 3 and then the actions."""
    count, width = len(planes), first_biases.shape[1]
    logits, outputs = np.zeros(legal.shape, np.float32), np.empty((count, 3), np.float32)
    layer = np.empty((_ROWS_AT_ONCE, width), np.float32)
    spare = np.empty_like(layer)
    for begin in range(0, count, _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, count - begin)
        _first_layer(planes[begin : begin + size], members[begin:], first, first_biases, layer)
        for index in range(len(later_biases)):
            _later_layer(layer[:size], later, index * width, later_biases[index], spare)
            layer, spare = spare, layer
        for row in range(begin, begin + size):
            hidden, scale = layer[row - begin], own_scale[members[row]]
            for unit in range(_U(width)):
                hidden[unit] *= scale[unit]
            for head in range(3):
                outputs[row, head] = _read(hidden, heads, head_biases, head)
            for slot in range(legal.shape[1]):
                if legal[row, slot] == PAD:
                    break
                logits[row, slot] = _read(hidden, heads, head_biases, 3 + legal[row, slot])
    return logits, outputs


@kernel
def _first_layer(
    planes: Floats, members: Ints, table: Floats, biases: Floats, into: Floats
) -> None:
    (count, depth, cells), width = planes.shape, into.shape[1]
    sources, scales = np.empty(depth * cells + 1, np.int32), np.empty(depth * cells + 1, np.float32)
    for row in range(count):
        used = 0
        for index in range(depth):
            plane, differing = planes[row, index], 0
            for cell in range(_U(cells)):
                differing += plane[cell] != plane[_U(0)]
            if differing:
                used = _list_nonzero(plane, index * cells, sources, scales, used)
            else:
                used = _list_nonzero(plane[:1], depth * cells + index, sources, scales, used)
        for start in range(0, width, LANES):
            total, strip = load(biases, members[row] * width + start), start * table.shape[1]
            for at in range(_U(used)):
                total = add_scaled(total, scales[at], load(table, strip + sources[at] * LANES))
            store(into, row * width + start, relu(total))


@kernel
def _later_layer(
    inputs: Floats, table: Floats, first_row: int, biases: Floats, into: Floats
) -> None:
    """One square tile of weights stays in the first-level cache while every row uses it."""
    count, width = inputs.shape
    for start in range(0, width, LANES):
        for block in range(0, width, LANES):
            tile = start * table.shape[1] + (first_row + block) * LANES
            for row in range(count):
                total = load(into, row * width + start) if block else load(biases, start)
                active = positive_bits(load(inputs, row * width + block))
                while active:
                    unit = trailing_zeros(active)
                    active &= active - 1
                    scale = inputs[_U(row), _U(block + unit)]
                    total = add_scaled(total, scale, load(table, tile + unit * LANES))
                store(into, row * width + start, total if block + LANES < width else relu(total))


@kernel(inline="always")
def _list_nonzero(inputs: Floats, first_row: int, rows: Ints, scales: Floats, used: int) -> int:
    for at in range(len(inputs)):
        rows[_U(used)], scales[_U(used)] = first_row + at, inputs[_U(at)]
        used += inputs[_U(at)] != 0
    return used


@kernel(inline="always")
def _read(hidden: Floats, heads: Floats, biases: Floats, head: int) -> np.float32:
    total = biases[head]
    for start in range(0, len(hidden), LANES):
        total += dot(load(hidden, start), load(heads, head * len(hidden) + start))
    return total
