"""A forest of search trees as flat record arrays, which hold legal edges only.

Tree b's root is node b. Values are player 0's, in [-1, 1]; turns need not alternate.
"""

import numpy as np

NO_NODE = -1
INTRINSIC_DISCOUNT = 0.9  # Per ply: an intrinsic return looks about five own turns ahead.

NODE = np.dtype(
    [
        ("first", np.int32),  # Its edges are first:first + count.
        ("count", np.int32),
        ("parent", np.int32),
        ("edge", np.int32),  # The edge that leads here.
        ("visits", np.int32),  # Simulations through it, its own evaluation included.
        ("value", np.float32),  # Their mean.
        ("bonus", np.float32),  # Their mean intrinsic return for the searcher, from here on.
        ("player", np.int32),
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("action", np.int32),
        ("child", np.int32),
        ("prior", np.float32),
        ("visits", np.int32),
        ("value", np.float32),  # The mean, or the exact result once proven.
        ("bonus", np.float32),  # The mean intrinsic return, `reward` included.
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
    ],
    align=True,
)
