"""Hold'em's counterfactual network, as the search sees it.

It reads both ranges by group, and each group's equity against the other range. For each group it
gives a level and a slope: a hand's expected value is that level, plus the slope times the hand's
own lead in equity over its group. Part of the level is one curve of equity that all of a player's
groups share.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.runtime.backend import Backend, by_network
from league.nets.weights import Weights, check_shapes
from league.search.gtcfr.evaluator import Queries
from league_base.arrays import Array, Doubles, Floats
from league_base.jit import kernel
from league_envs.games.holdem.buckets import Buckets
from league_envs.games.holdem.searched import SearchedHoldem, read_ranges

KNOTS = np.array([-1, -0.6, -0.3, 0, 0.25, 0.5, 0.7, 0.85], np.float32)  # where the curve bends
RANGE_SCALE = 3.0  # on the square root of a group's share, so that inputs are about 0.5

Layer = tuple[Floats, Floats]  # [inputs, outputs] and [members, outputs]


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


Board = tuple[Array | slice, Buckets, Reading, Floats]  # Its queries, and their inputs or outputs.


def weight_shapes(game: SearchedHoldem, config: NetworkConfig, members: int) -> dict[str, tuple]:
    groups, width = game.config.groups, config.width
    inputs = game.observation_shape[0] + 4 * groups
    sizes = {f"layers.{i}": (width, width if i else inputs) for i in range(config.depth)}
    sizes["value"] = 2 * (2 * groups + 1 + len(KNOTS)), width
    sizes["policy"] = groups * game.num_private_actions, width
    shapes: dict[str, tuple] = {"latents": (members, config.depth, width)}
    for name, size in sizes.items():
        shapes |= {f"{name}.weight": size, f"{name}.bias": size[:1]}
    return shapes


class HoldemEvaluator:
    """With several networks, member i of the nth is asked for as n · members + i."""

    def __init__(
        self,
        game: SearchedHoldem,
        config: NetworkConfig,
        members: int,
        *networks: Weights,
        backends: Sequence[Backend] = (),
    ) -> None:
        """With `backends`, one for each network, the layers run there."""
        self._backends = backends
        for weights in networks:
            check_shapes(weights, weight_shapes(game, config, members))
        self.game, self._members, self._depth = game, members, config.depth
        self._networks = [
            {name: np.ascontiguousarray(w.T if w.ndim == 2 else w) for name, w in weights.items()}
            for weights in networks
        ]

    def evs(self, queries: Queries) -> Doubles:
        evs = np.empty(queries.beliefs.shape)
        for rows, buckets, reading, outputs in self._answers(queries, "value"):
            lines = _lines(outputs.reshape(len(outputs), 2, -1), reading.centres)
            deals = queries.beliefs[rows], queries.compatible[rows]
            evs[rows] = _evs(lines, buckets.group, reading.equity, queries.stakes[rows], *deals)
        return evs

    def logits(self, queries: Queries) -> Floats:
        actions = self.game.num_private_actions
        logits = np.empty((len(queries.states), self.game.num_private, actions), np.float32)
        for rows, buckets, _, outputs in self._answers(queries, "policy"):
            logits[rows] = outputs.reshape(len(outputs), -1, actions)[:, buckets.group]
        return logits

    def _answers(self, queries: Queries, head: str) -> Iterator[Board]:
        boards = (self._read(queries, *board) for board in self.game.board_buckets(queries.states))
        if self._backends:
            yield from self._served_answers(queries, list(boards), head)
            return
        for rows, buckets, reading, inputs in boards:
            members = queries.members[rows]
            searchers = set(members.tolist())
            outputs = self._forward(inputs, searchers.pop(), head)
            for member in searchers:
                outputs[members == member] = self._forward(inputs[members == member], member, head)
            yield rows, buckets, reading, outputs

    def _read(self, queries: Queries, rows: Array | slice, buckets: Buckets) -> Board:
        reading = Reading.of(buckets, queries.beliefs[rows], queries.compatible[rows])
        count = len(reading.shares)
        ranges = RANGE_SCALE * np.sqrt(reading.shares.reshape(count, -1))
        parts = queries.features[rows], ranges, reading.centres.reshape(count, -1)
        return rows, buckets, reading, np.concatenate(parts, axis=1)

    def _served_answers(self, queries: Queries, boards: list[Board], head: str) -> Iterator[Board]:
        """Every board goes in one batch."""
        units = np.empty((len(queries.members), boards[0][3].shape[1]), np.float32)
        for rows, _, _, inputs in boards:
            units[rows] = inputs
        outputs = by_network(self._backends, self._members, queries.members, {"units": units})[head]
        return ((rows, buckets, reading, outputs[rows]) for rows, buckets, reading, _ in boards)

    def _forward(self, units: Array, member: int, head: str) -> Floats:
        weights = self._networks[member // self._members]
        for layer, latent in enumerate(weights["latents"][member % self._members]):
            units = units @ weights[f"layers.{layer}.weight"]
            units += weights[f"layers.{layer}.bias"] + latent
            np.maximum(units, 0, out=units)
        return units @ weights[f"{head}.weight"] + weights[f"{head}.bias"]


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
