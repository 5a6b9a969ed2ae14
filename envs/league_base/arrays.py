"""Array types. Shapes are written with one alphabet of axes throughout the project.

B batch, S columns of a state, L legal branches (padded), A actions, H private states,
W the most legal branches in this batch, N nodes, E edges, M members, D diversity features.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
States = NDArray[np.int64]  # [B, S], C-contiguous
State = NDArray[np.int64]  # [S]

# Inside kernels, where NumPy's types do not describe what Numba does.
Record = Any  # One row of a record array.
Whole = Any  # An integer of any width.
