"""The counterfactual network, as the search sees it: the same function, in Numba.

Half the hidden units and most inputs are zero, and the kernel skips them. Each row is computed
alone, so an answer does not depend on the batch: `advise` plays the very policy that `exploit`
measures.
"""

from collections.abc import Mapping

import numpy as np

from league.search.gtcfr.evaluator import Queries
from league_envs.arrays import Array, Doubles, Floats, Ints
from league_envs.hidden_game import HiddenGame
from league_envs.jit import kernel

NEGLIGIBLE = 1e-7


class CounterfactualEvaluator:
    def __init__(self, game: HiddenGame, weights: Mapping[str, Array]) -> None:
        def held(array: Array) -> Floats:
            return np.array(array, dtype=np.float32, order="C")

        self.game = game
        layers = [f"layers.{layer}" for layer in range(weights["latents"].shape[1])]
        self._matrix = held(np.vstack([weights[f"{layer}.weight"].T for layer in layers]))
        self._biases = held(weights["latents"] + [weights[f"{layer}.bias"] for layer in layers])
        self._value = tuple(
            held(weights[f"value.{p}"] * game.max_payoff) for p in ("weight", "bias")
        )
        self._policy = held(weights["policy.weight"]), held(weights["policy.bias"])

    def worth(self, queries: Queries) -> Doubles:
        outputs = self._run(queries, *self._value)
        return _zero_sum(outputs, queries.players, queries.beliefs, queries.compatible)

    def logits(self, queries: Queries) -> Floats:
        outputs = self._run(queries, *self._policy)
        return outputs.reshape(len(outputs), self.game.num_private, -1)

    def _run(self, queries: Queries, head: Floats, head_bias: Floats) -> Floats:
        inputs = queries.features, queries.players, queries.members, queries.beliefs
        return _forward(*inputs, self._matrix, self._biases, head, head_bias)


@kernel(fastmath=True)
def _forward(
    features: Floats,
    players: Ints,
    members: Ints,
    beliefs: Doubles,
    matrix: Floats,
    biases: Floats,
    head: Floats,
    head_bias: Floats,
) -> Floats:
    """`matrix` holds one row for each input of each layer, layer after layer."""
    public, private, (_, depth, width) = features.shape[1], beliefs.shape[2], biases.shape
    inputs = public + 3 + 2 * private
    outputs = np.empty((len(features), len(head)), np.float32)
    units, hidden = np.empty(max(inputs, width), np.float32), np.empty(width, np.float32)
    rows, sizes = np.zeros(len(units) + 8, np.uint32), np.zeros(len(units) + 8, np.float32)
    for b in range(len(features)):
        for i in range(public):
            units[i] = features[b, i]
        for turn in range(3):
            units[public + turn] = players[b] + 1 == turn
        for side in range(2):
            for h in range(private):
                belief = beliefs[b, side ^ (players[b] == 1), h]
                units[public + 3 + side * private + h] = (
                    belief * private**0.5 * (belief > NEGLIGIBLE)
                )
        offset, count = 0, inputs
        for layer in range(depth):
            active = 0
            for i in range(count):
                rows[active], sizes[active] = offset + i, units[i]
                active += units[i] != 0
            for i in range(8):
                sizes[active + i] = 0
            for j in range(width):
                hidden[j] = biases[members[b], layer, j]
            for i in range(0, active, 8):
                r0, r1, r2, r3 = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
                r4, r5, r6, r7 = rows[i + 4], rows[i + 5], rows[i + 6], rows[i + 7]
                s0, s1, s2, s3 = sizes[i], sizes[i + 1], sizes[i + 2], sizes[i + 3]
                s4, s5, s6, s7 = sizes[i + 4], sizes[i + 5], sizes[i + 6], sizes[i + 7]
                for j in range(width):
                    low = s0 * matrix[r0, j] + s1 * matrix[r1, j] + s2 * matrix[r2, j]
                    middle = s3 * matrix[r3, j] + s4 * matrix[r4, j] + s5 * matrix[r5, j]
                    hidden[j] += low + middle + s6 * matrix[r6, j] + s7 * matrix[r7, j]
            for j in range(width):
                units[j] = max(hidden[j], np.float32(0))
            offset, count = offset + count, width
        for output in range(len(head)):
            total = head_bias[output]
            for j in range(width):
                total += head[output, j] * units[j]
            outputs[b, output] = total
    return outputs


@kernel
def _zero_sum(outputs: Floats, players: Ints, beliefs: Doubles, compatible: Doubles) -> Doubles:
    private = beliefs.shape[2]
    worth = np.empty(beliefs.shape)
    for b in range(len(outputs)):
        excess, deals = 0.0, 1e-12
        for seat in range(2):
            for h in range(private):
                worth[b, seat, h] = outputs[b, (seat ^ (players[b] == 1)) * private + h]
                excess += worth[b, seat, h] * beliefs[b, seat, h] * compatible[b, seat, h]
                deals += beliefs[b, seat, h] * compatible[b, seat, h]
        for seat in range(2):
            for h in range(private):
                worth[b, seat, h] -= excess / deals
    return worth
