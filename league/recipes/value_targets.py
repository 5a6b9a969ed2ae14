"""The value that each move of a finished game teaches."""

import numpy as np

from league_base.arrays import Array, Floats
from league_base.jit import kernel

NEAR_LAMBDA = 0.5  # For the near-term value, which roles learn.


@kernel
def value_targets(
    lengths: Array,
    outcomes: Floats,
    values: Floats,
    move_values: Floats,
    is_exact: Array,
    td_lambda: float,
    discount: float,
) -> Floats:
    """TD(λ) on the surprise after each move, so that a move made to explore lowers no target."""
    targets, end = np.empty(len(values), np.float32), 0
    for game in range(len(lengths)):
        end += lengths[game]
        later = outcomes[game]
        for at in range(end - 1, end - 1 - lengths[game], -1):
            surprise = 0 if is_exact[at] else later - move_values[at]
            targets[at] = min(1, max(-1, values[at] + td_lambda * surprise))
            later = discount * targets[at]
    return targets
