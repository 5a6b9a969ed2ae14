"""What version 2 of the sparse features adds: local shapes, places, and threats to capture."""

import numpy as np

from league_base.arrays import Array, Ints, Whole
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.go import layout as at
from league_envs.games.go.features import MAX_ORBITS, NUM_PATTERNS, SHAPES, Geometry

DETAILS_PER_POINT = 2
SHAPE = NUM_PATTERNS  # what is on the point; its ring, if a stone is in that
PLACE = SHAPE + 3 * SHAPES  # what is on it; its owner; its orbit. For stones, and open points.
THREAT = PLACE + 3 * 3 * MAX_ORBITS  # an empty point's tactic, if it captures or starts a ladder
NUM_DETAILED_PATTERNS = THREAT + 2 * at.STARTS_LADDER


@kernel(_nrt=False)
def add_details(analyses: Array, geometry: Geometry, start: int, patterns: Ints) -> None:
    """Fill each row of `patterns` from column `start` on."""
    for b in range(len(patterns)):
        analysis, row, n = analyses[b], patterns[b], np.uint64(start)
        for point in range(np.uint64(len(geometry.orbit))):
            ring: Whole = 0
            for index in range(8):
                ring |= np.intp(analysis[at.KIND, geometry.ring[point, index]]) << 2 * index
            has_stones = (ring ^ ring >> 1) & 0x5555 != 0  # MINE and THEIRS have one bit set.
            kind, tactic = np.intp(analysis[at.KIND, point]), analysis[at.TACTIC, point]
            # Each is written, and kept only if it applies, so that no branch is mispredicted.
            row[n] = SHAPE + SHAPES * kind + geometry.shape_class[np.uint64(ring)]
            n += np.uint64(has_stones)
            place = (3 * kind + analysis[at.OWNER, point]) * MAX_ORBITS + geometry.orbit[point]
            is_placed = (kind != at.EMPTY) | (not has_stones)
            row[n] = PLACE + place if is_placed else THREAT + tactic % (2 * at.STARTS_LADDER)
            n += np.uint64(is_placed | (tactic & (at.CAPTURES | at.STARTS_LADDER) != 0))
        for column in range(n, np.uint64(len(row))):
            row[column] = PAD
