"""Scotland Yard's counterfactual network, as the search sees it.

One small network reads each suspected station. The mean of its units under the belief, with the
public features, goes through a wider one. That gives a context in which each station is valued.
The detectives' expected value is minus the mean of Mr X's, so the two always cancel.
"""

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.counterfactual.dense import DenseEvaluator, Shapes, dense, layer_shapes
from league.nets.weights import Weights
from league.search.gtcfr.evaluator import Queries
from league_base.arrays import Array, Doubles, Floats, Ints
from league_base.jit import kernel
from league_envs.games.scotland_yard.features import STATION_FEATURES, station_features
from league_envs.games.scotland_yard.searched import SearchedScotlandYard

_ROWS_AT_ONCE = 64  # Their stations' units stay in the cache.


class ScotlandYardEvaluator(DenseEvaluator[SearchedScotlandYard]):
    @staticmethod
    def weight_shapes(game: SearchedScotlandYard, config: NetworkConfig, members: int) -> Shapes:
        public, width, narrow = game.observation_shape[0], config.width, config.head_width
        shapes: Shapes = {"latents": (members, width), "value.weight": (1, narrow)}
        shapes |= {"station.weight": (narrow, STATION_FEATURES), "mixing.weight": (narrow, narrow)}
        heads = {"setting": (narrow, public), "context": (narrow, width)}
        return shapes | layer_shapes(config, narrow + public, **heads)

    def evs(self, queries: Queries) -> Doubles:
        if self._backends:
            return self._served_evs(queries)
        evs = np.zeros(queries.beliefs.shape)
        for weights, rows in self._local(queries.members):
            for at in range(0, len(rows), _ROWS_AT_ONCE):
                self._evaluate(weights, queries, rows[at : at + _ROWS_AT_ONCE], evs)
        return evs

    def logits(self, queries: Queries) -> Floats:
        """Every move starts as likely as any other."""
        shape = len(queries.states), self.game.num_private, self.game.num_private_actions
        return np.zeros(shape, np.float32)

    def _served_evs(self, queries: Queries) -> Doubles:
        game, beliefs = self.game, np.ascontiguousarray(queries.beliefs[:, 0])
        first, stations, features = station_features(
            game.layout, game.atlas, queries.states, beliefs
        )
        suspected = np.repeat(np.arange(len(beliefs)), np.diff(first)), stations
        inputs = {
            "public": queries.features,
            "beliefs": np.zeros(beliefs.shape, np.float32),
            "stations": np.zeros((*beliefs.shape, STATION_FEATURES), np.float32),
        }
        inputs["beliefs"][suspected], inputs["stations"][suspected] = beliefs[suspected], features
        found = self._served(queries.members, **inputs)["evs"]
        evs = np.zeros(queries.beliefs.shape)
        evs[:, 0][suspected] = found[suspected]
        evs[:, 1, 0] = -(evs[:, 0] * beliefs).sum(axis=1)
        return evs

    def _evaluate(self, weights: Weights, queries: Queries, rows: Array, evs: Doubles) -> None:
        game, public, beliefs = self.game, queries.features[rows], queries.beliefs[rows, 0]
        first, stations, features = station_features(
            game.layout, game.atlas, queries.states[rows], beliefs
        )
        units = features @ weights["station.weight"]
        settings = dense(weights, "setting", public)
        pooled = _rectify_and_pool(units, settings, first, stations, beliefs)
        hidden = dense(weights, "layers.0", np.concatenate([pooled, public], axis=1))
        hidden += weights["latents"][queries.members[rows] % self._members]
        for layer in range(1, self._depth):
            hidden = dense(weights, f"layers.{layer}", np.maximum(hidden, 0))
        context = dense(weights, "context", np.maximum(hidden, 0))
        mixed = units @ weights["mixing.weight"]
        _conclude(mixed, context, weights["value.weight"], first, stations, beliefs, rows, evs)


@kernel(fastmath=True)
def _rectify_and_pool(
    units: Floats, settings: Floats, first: Ints, stations: Ints, beliefs: Doubles
) -> Floats:
    pooled = np.zeros(settings.shape, np.float32)
    for b in range(len(settings)):
        for row in range(np.uint32(first[b]), np.uint32(first[b + 1])):
            belief = np.float32(max(beliefs[b, stations[row]], 1e-12))
            for unit in range(units.shape[1]):
                units[row, unit] = max(units[row, unit] + settings[b, unit], np.float32(0))
                pooled[b, unit] += belief * units[row, unit]
    return pooled


@kernel(fastmath=True)
def _conclude(
    mixed: Floats,
    context: Floats,
    value: Floats,
    first: Ints,
    stations: Ints,
    beliefs: Doubles,
    rows: Array,
    evs: Doubles,
) -> None:
    for b in range(len(context)):
        for row in range(np.uint32(first[b]), np.uint32(first[b + 1])):
            total = np.float32(0)
            for unit in range(mixed.shape[1]):
                total += value[unit, 0] * max(mixed[row, unit] + context[b, unit], np.float32(0))
            escape = evs[rows[b], 0, stations[row]] = total / np.sqrt(1 + total * total)
            evs[rows[b], 1, 0] -= beliefs[b, stations[row]] * escape
