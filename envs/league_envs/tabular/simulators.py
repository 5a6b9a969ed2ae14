"""Games played one history at a time, at compiled speed, for Monte Carlo solvers.

A simulator keeps the histories along the current path, one for each depth. Its one function,

    enter(rules, amounts, path, depth, index, noise) -> (player, width, key, key, payoff),

plays action `index` from the history at `depth - 1` (or starts the game, at depth 0), lets chance
move, and describes the result. The two keys and the player identify the information state.
Chance's k-th move on a path depends only on `uniform(noise, k)`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from league_base.arrays import Doubles, States
from league_base.jit import kernel

# For kernels that allocate nothing. Counting references to arrays would be most of their time.
NO_REFERENCE_COUNTS = {"_nrt": False}

Entered = tuple[int, int, int, int, float]
Enter = Callable[[States, Doubles, States, int, int, int], Entered]


class Simulator(ABC):
    spec: str
    digest = ""
    enter: Enter
    rules: States
    amounts: Doubles = np.zeros((0, 0))
    path: States  # [the greatest depth + 1, any]

    @abstractmethod
    def describe(self, player: int, major: int, minor: int) -> tuple[str, Sequence[str]]:
        """The name of the information state with those keys, and the names of its actions."""


@kernel
def scramble(seed: int, count: int) -> int:
    """Number `count` of the SplitMix64 stream that starts at `seed`, in 63 bits."""
    z = np.uint64(seed) + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1)))


@kernel
def uniform(seed: int, count: int) -> float:
    return (scramble(seed, count) >> 10) * 2.0**-53
