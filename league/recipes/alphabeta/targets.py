"""What a sample teaches, for the side to move."""

import numpy as np

from league.search.mcts.tree import INTRINSIC_DISCOUNT
from league_base.arrays import Array, Floats
from league_base.jit import kernel

VALUE, NEAR_VALUE, DRAW = range(3)  # The columns of `targets`.


@kernel
def intrinsic_returns(lengths: Array, rewards: Floats) -> Floats:
    """[N, M, 2] under each member's incentive: for the mover's moves, and for its opponent's."""
    returns, end = np.zeros((*rewards.shape, 2), np.float32), 0
    for length in lengths:
        end += length
        for at in range(end - 1, end - 1 - length, -1):
            for member in range(rewards.shape[1]):
                returns[at, member, 0] = rewards[at, member]
                if at + 1 < end:
                    returns[at, member, 0] += INTRINSIC_DISCOUNT * returns[at + 1, member, 1]
                    returns[at, member, 1] = INTRINSIC_DISCOUNT * returns[at + 1, member, 0]
    return returns
