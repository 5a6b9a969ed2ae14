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
from league.search.gtcfr.evaluator import Queries
from league_base.arrays import Array, Floats, Ints, States
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.games.holdem.betting import BOARD
from league_envs.games.holdem.buckets import Buckets
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.equities import POTENTIALS, potential_on
from league_envs.games.holdem.searched import SearchedHoldem

KNOTS = np.array([-1, -0.6, -0.3, 0, 0.25, 0.5, 0.7, 0.85], np.float32)  # where the curve bends
RANGE_SCALE = 3.0  # on the square root of a group's share, so that inputs are about 0.5
PRICE_SCALE = 4.0  # Ending among the best is worth several stakes.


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
        _by_group(buckets.group, rows, shares.reshape(-1, groups))
        return cls(shares, shares[:, ::-1] @ buckets.between)

    def inputs(self, features: Floats) -> Floats:
        parts = RANGE_SCALE * np.sqrt(self.shares), self.centres
        return np.concatenate([features, *(p.reshape(len(features), -1) for p in parts)], axis=1)


class HoldemEvaluator(DenseEvaluator[SearchedHoldem]):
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
            outputs = self.forward(inputs, queries.members[rows], "policy")
            logits[rows] = outputs.reshape(len(inputs), -1, actions)[:, buckets.group]
        return logits

    def forward(self, inputs: Floats, members: Ints, head: str) -> Floats:
        if self._backends:
            return self._served(members, units=inputs)[head]
        outputs = np.empty((len(inputs), len(self._networks[0][f"{head}.bias"])), np.float32)
        for weights, rows in self._local(members):
            units, latents = inputs[rows], weights["latents"][members[rows] % self._members]
            for layer in range(self._depth):
                units = np.maximum(dense(weights, f"layers.{layer}", units) + latents[:, layer], 0)
            outputs[rows] = dense(weights, head, units)
        return outputs


class LeafValues:
    """The leaves of one search. Each call brings one player's new ranges, and the other's stay."""

    def __init__(
        self, network: HoldemEvaluator, states: States, ranges: Array, member: int
    ) -> None:
        game, board = network.game, int(states[0, BOARD])
        self._network, self._members = network, np.full(len(states), member, np.int32)
        self._features, self._stakes = game.observe(states), game.at_stake(states)
        self._buckets, self._board = game.buckets(board), board
        self._reading = Reading.of(self._buckets, ranges.swapaxes(0, 1))

    def __call__(self, player: int, reach: Floats, met: Floats) -> Floats:
        (group, edge, between), (shares, centres) = self._buckets, self._reading
        totals = _by_group(group, reach, opposing := shares[:, 1 - player])
        centres[:, player] = opposing @ between
        lines, prices = self.lines(player)
        values = prices @ potential_on(self._board) if prices.size else np.zeros_like(met)
        _add_lines(lines, group, opposing @ edge, totals, self._stakes, met, values)
        return values

    def lines(self, player: int) -> tuple[Floats, Floats]:
        """[L, K, 2] each group's value at an equity of 0 and its slope, and [L, P] the prices."""
        outputs = self._network.forward(
            self._reading.inputs(self._features), self._members, "value"
        )
        own, centres = outputs.reshape(len(outputs), 2, -1)[:, player], self._reading.centres
        first_price = 2 * centres.shape[2] + len(KNOTS) + 1
        return _lines(own, centres[:, player]), PRICE_SCALE * own[:, first_price:]


@kernel(fastmath=True)
def _by_group(group: Array, reach: Floats, shares: Floats) -> Floats:
    """Set each row's `shares`, unless it is empty, and return its total."""
    totals, sums = np.zeros(len(reach), np.float32), np.empty((2, shares.shape[1]), np.float32)
    for row in range(len(reach)):
        sums[:] = 0
        for hand in range(np.uint32(HANDS)):  # Neighbours often share a group, and would wait.
            sums[hand & np.uint32(1), group[hand]] += reach[row, hand]
        totals[row] = sums.sum()
        for k in range(shares.shape[1] if totals[row] > 1e-20 else 0):
            share = (sums[0, k] + sums[1, k]) / totals[row]
            shares[row, k] = share if share > 1e-9 else 0  # Subnormal numbers are very slow.
    return totals


@kernel(fastmath=True)
def _lines(outputs: Floats, centres: Floats) -> Floats:
    count, groups = centres.shape
    lines = np.empty((count, groups, 2), np.float32)
    for row in range(count):
        own = outputs[row]
        for k in range(groups):
            centre, slope, level = centres[row, k], own[groups + k], own[k]
            for knot in range(len(KNOTS)):
                level += own[2 * groups + knot] * max(centre - KNOTS[knot], np.float32(0))
            lines[row, k, 0] = level + own[2 * groups + len(KNOTS)] - slope * centre
            lines[row, k, 1] = slope
    return lines


@kernel(fastmath=True)
def _add_lines(
    lines: Floats,
    group: Array,
    equity: Floats,
    totals: Floats,
    stakes: Array,
    met: Floats,
    values: Floats,
) -> None:
    """From expected values in stakes, to chips summed over the opposing reach."""
    for row in range(len(values)):
        stake, total = np.float32(stakes[row]), totals[row]
        for hand in range(np.uint32(HANDS)):
            seen, k = met[row, hand], group[hand]
            won = min(max(total * equity[row, hand], -seen), seen)
            level = values[row, hand] + lines[row, k, 0]
            values[row, hand] = stake * (level * seen + lines[row, k, 1] * won)
