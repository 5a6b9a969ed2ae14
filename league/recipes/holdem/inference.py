"""Hold'em's counterfactual network, as the search sees it.

It reads both ranges by group, and each group's equity against the other range. For each group it
gives a level and a slope: a hand's expected value is that level, plus the slope times the hand's
own lead in equity over its group. Part of the level is one curve of equity that all of a player's
groups share. With features 2 it also prices each of a hand's chances of ending among the best.
"""

from typing import NamedTuple

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.counterfactual.dense import DenseEvaluator, Shapes, dense, layer_shapes
from league.nets.weights import Weights
from league.recipes.holdem.leaf_kernels import (
    KNOTS,
    PRICE_SCALE,
    RANGE_SCALE,
    Board,
    Layers,
    by_group,
    hand_values,
    read_opponent,
    value_outputs,
)
from league.search.gtcfr.evaluator import Queries
from league_base.arrays import Array, Floats, Ints, States
from league_base.errors import InputError
from league_base.products import in_blocks
from league_envs.games.holdem.betting import BOARD
from league_envs.games.holdem.buckets import Buckets
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.equities import POTENTIALS, potential_on
from league_envs.games.holdem.searched import SearchedHoldem


def count_prices(config: NetworkConfig) -> int:
    if config.features > 2:
        raise InputError(f"network.features is {config.features}; hold'em has versions 1 and 2")
    return len(POTENTIALS) * (config.features - 1)


class Reading(NamedTuple):
    """Ranges on one board."""

    shares: Floats  # [B, 2, K]
    centres: Floats  # [B, 2, K] about the mean equity of each group

    @classmethod
    def of(cls, buckets: Buckets, ranges: Array) -> "Reading":
        """`ranges` are [B, 2, H]."""
        rows, groups = ranges.reshape(-1, HANDS).astype(np.float32), len(buckets.between)
        shares = np.zeros((len(ranges), 2, groups), np.float32)
        by_group(buckets.group, rows, shares.reshape(-1, groups))
        return cls(shares, shares[:, ::-1] @ buckets.between)

    def inputs(self, features: Floats) -> Floats:
        parts = RANGE_SCALE * np.sqrt(self.shares), self.centres
        return np.concatenate([features, *(p.reshape(len(features), -1) for p in parts)], axis=1)


class HoldemEvaluator(DenseEvaluator[SearchedHoldem]):
    def __init__(
        self, game: SearchedHoldem, config: NetworkConfig, members: int, *networks: Weights
    ) -> None:
        super().__init__(game, config, members, *networks)
        self.prices = count_prices(config)
        self._layers: dict[int, Layers] = {}

    @staticmethod
    def weight_shapes(game: SearchedHoldem, config: NetworkConfig, members: int) -> Shapes:
        groups, width = game.config.groups, config.width
        value = 2 * (2 * groups + len(KNOTS) + 1 + count_prices(config))
        inputs, policy = game.observation_shape[0] + 4 * groups, groups * game.num_private_actions
        shapes = layer_shapes(config, inputs, value=(value, width), policy=(policy, width))
        return {"latents": (members, config.depth, width)} | shapes

    def leaf_values(self, states: States, ranges: Array, member: int) -> "LeafValues":
        return LeafValues(self, states, ranges, member)

    def logits(self, queries: Queries) -> Floats:
        actions, boards = self.game.num_private_actions, queries.states[:, BOARD]
        logits = np.empty((len(boards), HANDS, actions), np.float32)
        for board in set(boards.tolist()):
            rows, buckets = boards == board, self.game.buckets(board)
            inputs = Reading.of(buckets, queries.beliefs[rows]).inputs(queries.features[rows])
            outputs = self._policy_outputs(inputs, queries.members[rows])
            logits[rows] = outputs.reshape(len(inputs), -1, actions)[:, buckets.group]
        return logits

    def value_outputs(self, inputs: Floats, member: int, player: int) -> Floats:
        if self._backends:
            outputs = self._served(np.full(len(inputs), member, np.int32), units=inputs)["value"]
            return np.split(outputs, 2, axis=1)[player].copy()
        if member not in self._layers:
            self._layers[member] = self._layers_of(member)
        return value_outputs(self._layers[member], player, inputs)

    def _layers_of(self, member: int) -> Layers:
        weights, depths = self._networks[member // self._members], range(self._depth)
        first, *later = (in_blocks(weights[f"layers.{n}.weight"]) for n in depths)
        biases = np.array([weights[f"layers.{n}.bias"] for n in depths])
        return Layers(
            first,
            np.array(later or [first]),  # Numba needs its type, even where it is not read.
            biases + weights["latents"][member % self._members],
            np.array([in_blocks(half) for half in np.split(weights["value.weight"], 2, axis=1)]),
            weights["value.bias"].reshape(2, -1).copy(),
        )

    def _policy_outputs(self, inputs: Floats, members: Ints) -> Floats:
        if self._backends:
            return self._served(members, units=inputs)["policy"]
        outputs = np.empty((len(inputs), len(self._networks[0]["policy.bias"])), np.float32)
        for weights, rows in self._local(members):
            units, latents = inputs[rows], weights["latents"][members[rows] % self._members]
            for layer in range(self._depth):
                units = np.maximum(dense(weights, f"layers.{layer}", units) + latents[:, layer], 0)
            outputs[rows] = dense(weights, "policy", units)
        return outputs


class LeafValues:
    """The leaves of one search. Each call brings one player's new ranges, and the other's stay."""

    def __init__(
        self, network: HoldemEvaluator, states: States, ranges: Array, member: int
    ) -> None:
        game, cards = network.game, int(states[0, BOARD])
        buckets, self._network, self._member = game.buckets(cards), network, member
        tables = buckets.between, buckets.edge, potential_on(cards)[: network.prices]
        self._board = Board(buckets.group, *map(in_blocks, tables))
        reading = Reading.of(buckets, ranges.swapaxes(0, 1))
        self._inputs, self._stakes = reading.inputs(game.observe(states)), game.at_stake(states)
        self._shares, groups = reading.shares.swapaxes(0, 1).copy(), game.config.groups
        self._centres = np.split(self._inputs[:, -2 * groups :], 2, axis=1)

    def __call__(self, player: int, reach: Floats, met: Floats) -> Floats:
        board, shares = self._board, self._shares[1 - player]
        totals = read_opponent(board, player, reach, shares, self._inputs)
        outputs = self._network.value_outputs(self._inputs, self._member, player)
        return hand_values(board, outputs, self._centres[player], shares, totals, self._stakes, met)

    def prices(self, player: int) -> Floats:
        """[L, P] of each potential, in stakes."""
        outputs = self._network.value_outputs(self._inputs, self._member, player)
        return PRICE_SCALE * outputs[:, outputs.shape[1] - self._network.prices :]
