"""Hold'em's counterfactual network, as the search sees it.

It reads both ranges by group, and each group's equity against the other range. For each group it
gives a level and a slope: a hand's expected value is that level, plus the slope times the hand's
own lead in equity over its group. Part of the level is one curve of equity that all of a player's
groups share.
"""

from typing import NamedTuple

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.counterfactual.dense import DenseEvaluator, Shapes, dense, layer_shapes
from league.search.gtcfr.evaluator import Queries
from league_base.arrays import Array, Doubles, Floats, Ints
from league_base.jit import kernel
from league_envs.games.holdem.buckets import Buckets
from league_envs.games.holdem.searched import SearchedHoldem, read_ranges

KNOTS = np.array([-1, -0.6, -0.3, 0, 0.25, 0.5, 0.7, 0.85], np.float32)  # where the curve bends
RANGE_SCALE = 3.0  # on the square root of a group's share, so that inputs are about 0.5


class Reading(NamedTuple):
    """Ranges on one board."""

    shares: Floats  # [B, 2, K]
    centres: Floats  # [B, 2, K] about the mean equity of each group
    equity: Floats  # [B, 2, H]

    @classmethod
    def of(cls, buckets: Buckets, beliefs: Doubles, compatible: Doubles) -> "Reading":
        shares, equity = read_ranges(buckets, beliefs, compatible)
        opposing = shares[:, ::-1].reshape(-1, len(buckets.between))
        return cls(shares, (opposing @ buckets.between).reshape(shares.shape), equity)


Board = tuple[Array | slice, Buckets, Reading]  # with the rows of its queries


class HoldemEvaluator(DenseEvaluator[SearchedHoldem]):
    @staticmethod
    def weight_shapes(game: SearchedHoldem, config: NetworkConfig, members: int) -> Shapes:
        groups, width = game.config.groups, config.width
        value, policy = 2 * (2 * groups + 1 + len(KNOTS)), groups * game.num_private_actions
        inputs = game.observation_shape[0] + 4 * groups
        shapes = layer_shapes(config, inputs, value=(value, width), policy=(policy, width))
        return {"latents": (members, config.depth, width)} | shapes

    def evs(self, queries: Queries) -> Doubles:
        boards, units = self._read(queries)
        outputs = self._forward(units, queries.members, "value").reshape(len(units), 2, -1)
        evs = np.empty(queries.beliefs.shape)
        for rows, buckets, reading in boards:
            lines = _lines(outputs[rows], reading.centres)
            deals = queries.beliefs[rows], queries.compatible[rows]
            evs[rows] = _evs(lines, buckets.group, reading.equity, queries.stakes[rows], *deals)
        return evs

    def logits(self, queries: Queries) -> Floats:
        (boards, units), actions = self._read(queries), self.game.num_private_actions
        outputs = self._forward(units, queries.members, "policy").reshape(len(units), -1, actions)
        logits = np.empty((len(units), self.game.num_private, actions), np.float32)
        for rows, buckets, _ in boards:
            logits[rows] = outputs[rows][:, buckets.group]
        return logits

    def _read(self, queries: Queries) -> tuple[list[Board], Floats]:
        """Each board, and the network's inputs for all of them."""
        count, boards = len(queries.states), []
        ranges = np.empty((count, 4, self.game.config.groups), np.float32)
        for rows, buckets in self.game.board_buckets(queries.states):
            reading = Reading.of(buckets, queries.beliefs[rows], queries.compatible[rows])
            ranges[rows, :2] = RANGE_SCALE * np.sqrt(reading.shares)
            ranges[rows, 2:] = reading.centres
            boards.append((rows, buckets, reading))
        return boards, np.concatenate([queries.features, ranges.reshape(count, -1)], axis=1)

    def _forward(self, inputs: Floats, members: Ints, head: str) -> Floats:
        if self._backends:
            return self._served(members, units=inputs)[head]
        outputs = np.empty((len(inputs), len(self._networks[0][f"{head}.bias"])), np.float32)
        for weights, rows in self._local(members):
            units, latents = inputs[rows], weights["latents"][members[rows] % self._members]
            for layer in range(self._depth):
                units = np.maximum(dense(weights, f"layers.{layer}", units) + latents[:, layer], 0)
            outputs[rows] = dense(weights, head, units)
        return outputs


@kernel(fastmath=True)
def _lines(outputs: Floats, centres: Floats) -> Floats:
    """[B, 2, K, 2] each group's expected value at an equity of 0, and its slope."""
    count, _, groups = centres.shape
    lines = np.empty((count, 2, groups, 2), np.float32)
    for b in range(count):
        for seat in range(2):
            own = outputs[b, seat]
            for k in range(groups):
                centre, slope, level = centres[b, seat, k], own[groups + k], own[k] + own[-1]
                for knot in range(len(KNOTS)):
                    level += own[2 * groups + knot] * max(centre - KNOTS[knot], np.float32(0))
                lines[b, seat, k, 0], lines[b, seat, k, 1] = level - slope * centre, slope
    return lines


@kernel(fastmath=True)
def _evs(
    lines: Floats,
    group: Array,
    equity: Floats,
    stakes: Doubles,
    beliefs: Doubles,
    compatible: Doubles,
) -> Doubles:
    """Shifted so that the two players' expectations cancel."""
    evs, hands = np.empty(beliefs.shape), beliefs.shape[2]
    for b in range(len(evs)):
        excess, deals = 0.0, 1e-12
        for seat in range(2):
            own, lead, out = lines[b, seat], equity[b, seat], evs[b, seat]
            for h in range(hands):
                out[h] = own[group[h], 0] + own[group[h], 1] * lead[h]
            for h in range(hands):
                excess += out[h] * beliefs[b, seat, h] * compatible[b, seat, h]
                deals += beliefs[b, seat, h] * compatible[b, seat, h]
        stake, excess = stakes[b], excess / deals
        for seat in range(2):
            for h in range(hands):
                evs[b, seat, h] = stake * (evs[b, seat, h] - excess)
    return evs
