"""The network at a search's leaves, in Numba. `inference` describes it."""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Floats
from league_base.jit import kernel
from league_base.products import multiply
from league_envs.games.holdem.cards import HANDS

KNOTS = np.array([-1, -0.6, -0.3, 0, 0.25, 0.5, 0.7, 0.85], np.float32)  # where the curve bends
RANGE_SCALE = 3.0  # on the square root of a group's share, so that inputs are about 0.5
PRICE_SCALE = 4.0  # Ending among the best is worth several stakes.


class Layers(NamedTuple):
    """One member's, with each matrix in blocks."""

    first: Floats
    later: Floats  # [depth − 1, …]
    biases: Floats  # [depth, width] with the member's latents
    heads: Floats  # [2, …] each player's half of the value head
    head_biases: Floats  # [2, outputs]


class Board(NamedTuple):
    """The last three are in blocks."""

    group: Array  # [H]
    between: Floats
    edge: Floats
    potential: Floats


@kernel(fastmath=True)
def by_group(group: Array, reach: Floats, shares: Floats) -> Floats:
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
def read_opponent(
    board: Board, player: int, reach: Floats, shares: Floats, inputs: Floats
) -> Floats:
    """Put the opposing `reach` into its `shares` [L, K] and the inputs, and return its totals."""
    totals, groups = by_group(board.group, reach, shares), shares.shape[1]
    centres, first = multiply(shares, board.between), inputs.shape[1] - 4 * groups
    for row in range(len(inputs)):
        ranges, leads = (
            inputs[row, first + (1 - player) * groups :],
            inputs[row, first + (2 + player) * groups :],
        )
        for k in range(groups):
            ranges[k], leads[k] = np.float32(RANGE_SCALE) * np.sqrt(shares[row, k]), centres[row, k]
    return totals


@kernel(fastmath=True)
def value_outputs(layers: Layers, player: int, inputs: Floats) -> Floats:
    units = inputs
    for layer, bias in enumerate(layers.biases):
        units = multiply(units, layers.later[layer - 1] if layer else layers.first)
        for row in range(len(units)):
            for unit in range(len(bias)):
                units[row, unit] = max(units[row, unit] + bias[unit], np.float32(0))
    bias = layers.head_biases[player]
    return multiply(units, layers.heads[player])[:, : len(bias)] + bias


@kernel(fastmath=True)
def hand_values(
    board: Board,
    outputs: Floats,
    centres: Floats,
    shares: Floats,
    totals: Floats,
    stakes: Array,
    met: Floats,
) -> Floats:
    """In chips, summed over the opposing reach, whose `shares` and `totals` are given."""
    groups, group = shares.shape[1], board.group
    base, lines = 2 * groups + len(KNOTS), np.empty((2, groups), np.float32)
    values = multiply(outputs[:, base + 1 :].copy(), board.potential, PRICE_SCALE)
    equity = multiply(shares, board.edge)
    for row in range(len(values)):
        own, stake, total = outputs[row], np.float32(stakes[row]), totals[row]
        for k in range(groups):
            centre, slope, level = centres[row, k], own[groups + k], own[k] + own[base]
            for knot in range(len(KNOTS)):
                level += own[2 * groups + knot] * max(centre - KNOTS[knot], np.float32(0))
            lines[0, k], lines[1, k] = level - slope * centre, slope
        for hand in range(np.uint32(HANDS)):
            seen, at = met[row, hand], group[hand]
            won = min(max(total * equity[row, hand], -seen), seen)
            values[row, hand] = stake * (
                (values[row, hand] + lines[0, at]) * seen + lines[1, at] * won
            )
    return values
