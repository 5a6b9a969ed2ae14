"""A forest of search trees as flat record arrays, which hold legal edges only.

Tree b's root is node b. Values are player 0's, in [-1, 1]; turns need not alternate.
"""

from functools import lru_cache

import numpy as np

from league.search.config import TreeConfig
from league_base.arrays import Array

NO_NODE = -1
UNEXPANDED, EXPANDING = -1, -2  # In place of the count of edges that a node does not have yet.
INTRINSIC_DISCOUNT = 0.9  # Per ply: an intrinsic return looks about five own turns ahead.

NODE = np.dtype(
    [
        ("first", np.int32),  # Its edges are first:first + count.
        ("count", np.int32),
        # Only the first so many edges have been tried, and the next has the best prior of the rest.
        # A root or a chance node keeps the game's order, and counts all its edges.
        ("tried", np.int32),
        ("parent", np.int32),
        ("edge", np.int32),  # The edge that leads here.
        ("player", np.int32),
        ("visits", np.int32),  # Simulations through it, its own evaluation included.
        ("weight", np.float32),  # The sum of their weights.
        ("value", np.float32),  # What they say together.
        ("own_value", np.float32),  # Its own evaluation.
        ("own_weight", np.float32),
        ("intrinsic", np.float32),  # The searcher's mean intrinsic return from here on.
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("action", np.int32),
        ("child", np.int32),
        ("prior", np.float32),
        ("visits", np.int32),
        ("weight", np.float32),
        ("value", np.float32),  # The child's, or the exact result once proven.
        ("intrinsic", np.float32),  # The mean intrinsic return, `reward` included.
        ("reward", np.float32),  # The searcher's intrinsic reward for this move.
        ("proof", np.int16),  # Plies to the end, this one included, once proven; else 0.
        ("pending", np.int8),  # Simulations of this round that await their evaluation.
        ("banned", np.bool_),
    ],
    align=True,
)

TREE = np.dtype(
    [
        ("spent", np.int64),
        ("budget", np.int64),
        ("jitter", np.uint64),  # The state of its own random stream; 0 for none.
        ("survivors", np.int32),  # Gumbel: root moves still in the race; 0 before it starts.
        ("phase_left", np.int32),  # Gumbel: simulations until the next halving.
        ("strength", np.float32),  # The weight of intrinsic rewards against the outcome.
        ("is_solved", np.bool_),
        ("may_settle", np.bool_),  # It may leave the rest of its budget, once its move is settled.
    ],
    align=True,
)

CONSTANTS = np.dtype([(name, np.float32) for name in (*TreeConfig.model_fields, "discount")])


@lru_cache(32)
def constants_of(config: TreeConfig, discount: float) -> Array:
    """[1] the settings as kernels take them."""
    values = (getattr(config, name) for name in TreeConfig.model_fields)
    return np.array([(*values, discount)], CONSTANTS)
