"""AZdb's diversity reward: each member is pushed away from its nearest neighbour's occupancy."""

from typing import NamedTuple

import numpy as np

from league.population.config import PopulationConfig
from league.search.mcts.tree import INTRINSIC_DISCOUNT
from league_base.arrays import Doubles, Floats, Ints
from league_base.jit import kernel

# Makes a return, which sums own turns two plies apart, a weighted mean of its rewards.
MEAN_OVER_TURNS = 1 - INTRINSIC_DISCOUNT**2


class IntrinsicReward(NamedTuple):
    """A move with features φ earns member i: strengths[i] · (φ − centres[i]) · directions[i]."""

    centres: Floats  # [M, D] each member's own occupancy, so that a long game earns nothing extra
    directions: Floats  # [M, D] unit vectors away from the nearest neighbour
    strengths: Floats  # [M] positive below the target distance, negative above; 0 for member 0

    def rewards(self, features: Floats, members: Ints) -> Floats:
        """[B] before `strengths`, which search applies so that no head relearns them."""
        return _rewards(features, members, self.centres, self.directions)

    def for_every_member(self, features: Floats) -> Floats:
        """[B, M] with `strengths`."""
        along = features @ self.directions.T - (self.centres * self.directions).sum(axis=1)
        return MEAN_OVER_TURNS * self.strengths * along


@kernel(fastmath=True)
def _rewards(features: Floats, members: Ints, centres: Floats, directions: Floats) -> Floats:
    rewards = np.empty(len(members), np.float32)
    for row in range(np.uint64(len(members))):
        member, along = np.uint64(members[row]), np.float32(0)
        for at in range(np.uint64(features.shape[1])):
            along += (features[row, at] - centres[member, at]) * directions[member, at]
        rewards[row] = MEAN_OVER_TURNS * along
    return rewards


def distances(occupancy: Doubles) -> Doubles:
    """[M, M]"""
    return np.linalg.norm(occupancy[:, None] - occupancy[None], axis=2)


def nearest_neighbours(occupancy: Doubles) -> tuple[Ints, Doubles]:
    """Each member's nearest other member, and the distance to it. A lone member is its own."""
    apart = distances(occupancy)
    nearest = (apart + np.diag(np.full(len(apart), np.inf))).argmin(axis=1)
    return nearest, apart[np.arange(len(apart)), nearest]


def intrinsic_reward(occupancy: Doubles, config: PopulationConfig) -> IntrinsicReward:
    nearest, distance = nearest_neighbours(occupancy)
    directions = (occupancy - occupancy[nearest]) / np.maximum(distance, 1e-9)[:, None]
    steering = np.maximum(1 - (distance / config.diversity_distance) ** 3, -1)
    strengths = config.diversity_weight * steering
    directions[0] = strengths[0] = 0
    return IntrinsicReward(*(a.astype(np.float32) for a in (occupancy, directions, strengths)))
