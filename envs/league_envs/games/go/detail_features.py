"""What version 2 of the sparse features adds: local shapes, places, and threats to capture."""

import numpy as np

from league_base.arrays import Array, Ints
from league_base.jit import inlined, kernel
from league_envs.core.game import PAD
from league_envs.games.go import layout as at
from league_envs.games.go.features import MAX_ORBITS, NUM_PATTERNS, SHAPES, Geometry

DETAILS_PER_POINT = 2
_TWO, _SLACK = np.uint64(2), np.uint64(32)
SHAPE = NUM_PATTERNS  # what is on the point; its ring, if a stone is in that
PLACE = SHAPE + 3 * SHAPES  # what is on it; its owner; its orbit. For stones, and open points.
THREAT = PLACE + 3 * 3 * MAX_ORBITS  # an empty point's tactic, if it captures or starts a ladder
NUM_DETAILED_PATTERNS = THREAT + 2 * at.STARTS_LADDER


@kernel
def add_details(analyses: Array, geometry: Geometry, start: int, patterns: Ints) -> None:
    """Fill each row of `patterns` from column `start` on."""
    size = np.uint64(np.sqrt(len(geometry.orbit)))
    places = np.empty(size * size, np.uint32)  # in the framed board, less its first row and column
    for point in range(np.uint32(size * size)):
        places[point] = point + np.uint32(2) * (np.uint32(point) // np.uint32(size))
    framed = np.full((size + _TWO) * (size + _TWO) + _TWO * _SLACK, at.EDGE, np.uint16)
    rings = np.empty_like(framed)
    for b in range(len(patterns)):
        analysis, row, n = analyses[b], patterns[b], np.uint64(start)
        _find_rings(analysis[at.KIND], places, size + _TWO, framed, rings)
        for point in range(size * size):
            ring = np.intp(rings[places[point]])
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


@inlined
def _find_rings(kinds: Array, places: Array, up: np.uint64, framed: Array, rings: Array) -> None:
    """In the order of `Geometry.ring`. On a framed board, this is one loop of vector operations."""
    one = np.uint64(1)
    for point in range(np.uint64(len(places))):
        framed[places[point] + up + one] = kinds[point]
    for low in range((up * (up - _TWO) + _SLACK - one) // _SLACK * _SLACK):
        middle, high = low + up, low + up + up
        ring = framed[middle + _TWO] | framed[high + one] << 2 | framed[middle] << 4
        ring |= framed[low + one] << 6 | framed[high + _TWO] << 8 | framed[high] << 10
        rings[low] = ring | framed[low] << 12 | framed[low + _TWO] << 14
