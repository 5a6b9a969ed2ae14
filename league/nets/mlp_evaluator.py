"""The MLP as search's evaluator on a CPU, for boards: it skips zeros and illegal moves."""

import math

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.network import Twin
from league.nets.weights import Weights
from league.search.mcts.search import Evaluation
from league_envs._util.arrays import Floats, Ints, States
from league_envs._util.jit import kernel
from league_envs._util.simd import LANES, add_scaled, dot, load, relu, store
from league_envs.core.game import PAD, Game

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.
# With few inputs and wide layers, whole products of matrices are quicker.
_MANY_INPUTS, _NARROW = 512, 256


class MlpEvaluator(Twin):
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
        layers = (
            np.vstack([first, whole_planes]),
            weights["latent"] + weights["body.first.bias"],
            np.reshape([weights[f"{name}.weight"].T for name in later], (-1, config.width)),
            np.reshape([weights[f"{name}.bias"] for name in later], (-1, config.width)),
            weights["own_scale"],
            np.vstack([weights["outputs.weight"][:3], weights["policy.weight"]]),
            np.hstack([weights["outputs.bias"][:3], weights["policy.bias"]]),
        )
        self._layers = [np.array(layer, np.float32, order="C") for layer in layers]

    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        planes = self._game.observe(states).reshape(len(states), self._planes, -1)
        logits, outputs = _evaluate(planes, legal, members, *self._layers)
        return Evaluation(logits, np.tanh(outputs[:, 0]), outputs[:, 1:].copy())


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
    width, (count, depth, cells) = first.shape[1], planes.shape
    logits, outputs = np.zeros(legal.shape, np.float32), np.empty((count, 3), np.float32)
    room = depth * cells + width
    rows, scales = np.empty(room, np.int32), np.empty(room, np.float32)
    hidden = np.empty(width, np.float32)
    for row in range(count):
        used = 0
        for index in range(depth):
            plane, differing = planes[row, index], 0
            for cell in range(_U(cells)):
                differing += plane[cell] != plane[_U(0)]
            if differing:
                used = _list_nonzero(plane, index * cells, rows, scales, used)
            else:
                used = _list_nonzero(plane[:1], depth * cells + index, rows, scales, used)
        _layer(first, first_biases[members[row]], rows[:used], scales, hidden)
        for index in range(len(later_biases)):
            used = _list_nonzero(hidden, index * width, rows, scales, 0)
            _layer(later, later_biases[index], rows[:used], scales, hidden)
        scale = own_scale[members[row]]
        for unit in range(_U(width)):
            hidden[unit] *= scale[unit]
        for head in range(3):
            outputs[row, head] = _read(hidden, heads, head_biases, head)
        for slot in range(legal.shape[1]):
            if legal[row, slot] == PAD:
                break
            logits[row, slot] = _read(hidden, heads, head_biases, 3 + legal[row, slot])
    return logits, outputs


@kernel(inline="always")
def _list_nonzero(inputs: Floats, first_row: int, rows: Ints, scales: Floats, used: int) -> int:
    for at in range(len(inputs)):
        rows[_U(used)], scales[_U(used)] = first_row + at, inputs[_U(at)]
        used += inputs[_U(at)] != 0
    return used


@kernel(inline="always")
def _layer(table: Floats, biases: Floats, rows: Ints, scales: Floats, hidden: Floats) -> None:
    width = len(hidden)
    for start in range(0, width, LANES):
        total = load(biases, start)
        for at in range(_U(len(rows))):
            total = add_scaled(total, scales[at], load(table, rows[at] * width + start))
        store(hidden, start, relu(total))


@kernel(inline="always")
def _read(hidden: Floats, heads: Floats, biases: Floats, head: int) -> np.float32:
    total = biases[head]
    for start in range(0, len(hidden), LANES):
        total += dot(load(hidden, start), load(heads, head * len(hidden) + start))
    return total
