"""The accumulator network's weights without torch: whole, for outputs, and quantised for search.

A head has three outputs: the value's atanh for the side to move, the member's tilt, and the logit
of a draw. A member adds its tilt on its own turns, and subtracts it on its opponent's.
"""

from typing import NamedTuple

import numpy as np

from league.nets.accumulator import kernels
from league.nets.accumulator.inputs import PHASE, encode
from league.nets.weights import Weights, check_shapes
from league.search.alphabeta.accumulator import QuantisedNetwork
from league.search.alphabeta.memory import SCALE, aligned_zeros
from league.search.alphabeta.vectors import MOST_WEIGHT, ONE
from league_base.arrays import Floats, Ints, States
from league_base.simd import LANES
from league_envs.core.state_rules import StateRules

VALUE, TILT, DRAW = range(kernels.OUTPUTS)
OWN_SHARE = 0.15  # An input's own part of its row learns more slowly than those that it shares.


def factors_of(rules: StateRules) -> Ints:
    none = np.zeros((rules.views.max() + 1, 0))
    return np.ascontiguousarray(none if rules.factors is None else rules.factors, np.int32)


def shapes(rules: StateRules, width: int, members: int) -> dict[str, tuple[int, ...]]:
    """Each member's latent and head are added to those that all share."""
    blocks, factors, head = width // LANES, factors_of(rules), (kernels.OUTPUTS, 2, LANES)
    return {
        "rows": (blocks, len(factors), LANES),
        "factors": (blocks, factors.max(initial=0) + 1, LANES),
        "bias": (blocks, 1, LANES),
        "latents": (blocks, members, LANES),
        "head": (blocks, 1, 1, *head),
        "phase_heads": (blocks, rules.num_phases, 1, *head),
        "member_heads": (blocks, 1, members, *head),
        "offsets": (rules.num_phases, members, kernels.OUTPUTS),
    }


class AccumulatorWeights(NamedTuple):
    rules: StateRules
    rows: Floats  # [blocks, inputs, 64]
    biases: Floats  # [blocks, M, 64]
    heads: Floats  # [blocks, phases, M, OUTPUTS, 2, 64]
    offsets: Floats  # [phases, M, OUTPUTS]

    @staticmethod
    def of(rules: StateRules, width: int, members: int, weights: Weights) -> "AccumulatorWeights":
        check_shapes(weights, shapes(rules, width, members))
        own: Floats = np.multiply(weights["rows"], OWN_SHARE, dtype=np.float32)
        shared = weights["factors"].copy()  # Ray's are read-only.
        rows = kernels.add_factors(own, shared, factors_of(rules))
        heads = weights["head"] + weights["phase_heads"] + weights["member_heads"]
        offsets = weights["offsets"].copy()
        heads[:, :, 0, TILT] = offsets[:, 0, TILT] = 0
        return AccumulatorWeights(rules, rows, weights["bias"] + weights["latents"], heads, offsets)

    def outputs(self, states: States) -> Floats:
        """[B, M, OUTPUTS]"""
        planes, context = encode(self.rules, states).values()
        listed = kernels.list_inputs(planes, context, self.rules.views)
        found, _ = kernels.forward(self.rows, self.biases, self.heads, *listed, context)
        return found + self.offsets[context[:, PHASE]]

    def quantised(self) -> QuantisedNetwork:
        width, members = len(self.rows) * LANES, self.biases.shape[1]
        rows = aligned_zeros((self.rows.shape[1], width), np.int16)
        rows[:] = np.rint(ONE * self.rows).transpose(1, 0, 2).reshape(-1, width)
        biases = np.rint(ONE * self.biases).transpose(1, 0, 2).reshape(members, 1, width)
        heads = self.heads.transpose(3, 2, 1, 4, 0, 5)  # output, member, phase, side, lanes
        heads, offsets = (
            np.stack([own[VALUE] + own[TILT], own[VALUE] - own[TILT]], axis=1)
            for own in (heads, self.offsets.T)
        )
        heads = heads.reshape(members, -1, width)
        units = np.abs(heads).max(axis=(1, 2), initial=1e-6) / MOST_WEIGHT
        return QuantisedNetwork(
            rows,
            np.ascontiguousarray(biases, np.int16),
            np.ascontiguousarray(np.rint(heads / units[:, None, None]), np.int16),
            np.ascontiguousarray(SCALE * offsets.reshape(members, -1), np.float32),
            (units * SCALE / ONE**2).astype(np.float32),
        )
