"""The counterfactual network, as the search sees it: the same function, in Numba.

Most hidden units and inputs are zero, and the kernel skips them. Each row is computed alone, so an
answer does not depend on the batch: `advise` plays the very policy that `exploit` measures.
"""

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.counterfactual.dense import Shapes, layer_shapes
from league.nets.counterfactual.layer import apply_layer, padded
from league.nets.weights import Weights, check_shapes
from league.search.gtcfr.evaluator import Queries
from league_base.arrays import Doubles, Floats
from league_base.jit import kernel
from league_envs.core.hidden_game import HiddenGame

NEGLIGIBLE = 1e-7  # A smaller belief is read as 0.
_ROWS_AT_ONCE = 128  # Their activations stay in the cache.

Layer = tuple[Floats, Floats]  # [networks, inputs, outputs] and [networks · members, outputs]


class CounterfactualEvaluator:
    """With several networks, member i of the nth is asked for as n · members + i."""

    @staticmethod
    def weight_shapes(game: HiddenGame, config: NetworkConfig, members: int) -> Shapes:
        private, width = game.num_private, config.width
        inputs = int(np.prod(game.observation_shape)) + 3 + 2 * private
        value, policy = (2 * private, width), (private * game.num_private_actions, width)
        shapes = layer_shapes(config, inputs, value=value, policy=policy)
        return {"latents": (members, config.depth, width)} | shapes

    def __init__(
        self, game: HiddenGame, config: NetworkConfig, members: int, *networks: Weights
    ) -> None:
        for weights in networks:
            check_shapes(weights, self.weight_shapes(game, config, members))
        self.game = game

        def pack(name: str, latent: int | None = None) -> Layer:
            matrices = np.stack([weights[f"{name}.weight"].T for weights in networks])
            biases = np.repeat([weights[f"{name}.bias"] for weights in networks], members, axis=0)
            if latent is not None:
                biases += np.concatenate([weights["latents"][:, latent] for weights in networks])
            return padded(matrices, axes=2), padded(biases, axes=1)

        torso = [pack(f"layers.{layer}", layer) for layer in range(config.depth)]
        self._value, self._policy = (*torso, pack("value")), (*torso, pack("policy"))

    def evs(self, queries: Queries) -> Doubles:
        outputs = _forward(queries, self._value, 2 * self.game.num_private)
        return _zero_sum(outputs, queries)

    def logits(self, queries: Queries) -> Floats:
        private, actions = self.game.num_private, self.game.num_private_actions
        return _forward(queries, self._policy, private * actions).reshape(-1, private, actions)


@kernel
def _forward(queries: Queries, layers: tuple[Layer, ...], size: int) -> Floats:
    outputs = np.empty((len(queries.players), size), np.float32)
    for start in range(0, len(outputs), _ROWS_AT_ONCE):
        members = queries.members[start : start + _ROWS_AT_ONCE]
        units = _inputs(queries, start, len(members), layers[0][0].shape[1])
        for depth in range(len(layers)):
            is_hidden = depth + 1 < len(layers)
            units = apply_layer(units, members, layers[depth][0], layers[depth][1], is_hidden)
        for row in range(len(members)):
            for output in range(size):
                outputs[start + row, output] = units[row, output]
    return outputs


@kernel
def _inputs(queries: Queries, start: int, count: int, width: int) -> Floats:
    """The public features, who acts, and both ranges with the mover's first."""
    features, players, beliefs = queries.features, queries.players, queries.beliefs
    public, private = features.shape[1], beliefs.shape[2]
    units, scale = np.zeros((count, width), np.float32), np.sqrt(private)
    for row in range(count):
        b = start + row
        for i in range(public):
            units[row, i] = features[b, i]
        units[row, public + players[b] + 1] = 1
        for side in range(2):
            for h in range(private):
                belief = beliefs[b, side ^ (players[b] == 1), h]
                units[row, public + 3 + side * private + h] = scale * belief * (belief > NEGLIGIBLE)
    return units


@kernel
def _zero_sum(outputs: Floats, queries: Queries) -> Doubles:
    players, beliefs, compatible = queries.players, queries.beliefs, queries.compatible
    private = beliefs.shape[2]
    evs = np.empty(beliefs.shape)
    for b in range(len(outputs)):
        excess, deals, scale = 0.0, 1e-12, queries.stakes[b]
        for seat in range(2):
            for h in range(private):
                evs[b, seat, h] = scale * outputs[b, (seat ^ (players[b] == 1)) * private + h]
                excess += evs[b, seat, h] * beliefs[b, seat, h] * compatible[b, seat, h]
                deals += beliefs[b, seat, h] * compatible[b, seat, h]
        excess /= deals
        for seat in range(2):
            for h in range(private):
                evs[b, seat, h] -= excess
    return evs
