"""Sets of squares as 64-bit integers, and the squares that each piece attacks. a1 is bit 0.

Sets are signed, like the states that hold them, so a logical shift to the right is `shift_down`.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numba import int64

from league_base.arrays import Array
from league_base.bits import flip_ranks, shift_down
from league_base.jit import inlined

ROOK_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))  # (files, ranks)
BISHOP_STEPS = ((1, 1), (1, -1), (-1, -1), (-1, 1))
KNIGHT_STEPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))

FILE_A = 0x0101010101010101
FILE_H = ~0x7F7F7F7F7F7F7F7F
RANK_1 = 0xFF
RANK_3 = 0xFF << 16
RANK_7 = 0xFF << 48
LIGHT_SQUARES = 0x55AA55AA55AA55AA


def as_set(squares: Sequence[int]) -> int:
    unsigned = sum(1 << square for square in set(squares))
    return unsigned - (unsigned >> 63 << 64)


def squares_of(members: int) -> list[int]:
    return [square for square in range(64) if members >> square & 1]


def ray(square: int, step: tuple[int, int]) -> Iterator[int]:
    file, rank = square % 8 + step[0], square // 8 + step[1]
    while 0 <= file < 8 and 0 <= rank < 8:
        yield 8 * rank + file
        file, rank = file + step[0], rank + step[1]


def _reach(steps: Sequence[tuple[int, int]], limit: int) -> Array:
    rays = [[list(ray(square, step))[:limit] for step in steps] for square in range(64)]
    return np.array([as_set([s for line in lines for s in line]) for lines in rays])


def _lines() -> tuple[Array, Array]:
    between, through = np.zeros((2, 64, 64), np.int64)
    for square, (files, ranks) in product(range(64), ROOK_STEPS + BISHOP_STEPS):
        ahead = list(ray(square, (files, ranks)))
        through[square, ahead] = as_set([*ahead, square, *ray(square, (-files, -ranks))])
        between[square, ahead] = [as_set(ahead[:distance]) for distance in range(len(ahead))]
    return between, through


def _rank_attacks() -> Array:
    attacks = np.zeros((8, 64), np.uint8)
    for file, inner_six, step in product(range(8), range(64), ((1, 0), (-1, 0))):
        for square in ray(file, step):
            attacks[file, inner_six] |= 1 << square
            if inner_six << 1 >> square & 1:
                break
    return attacks


KNIGHT_ATTACKS = _reach(KNIGHT_STEPS, 1)
KING_ATTACKS = _reach(ROOK_STEPS + BISHOP_STEPS, 1)
ROOK_RAYS, BISHOP_RAYS = _reach(ROOK_STEPS, 7), _reach(BISHOP_STEPS, 7)
BETWEEN, LINE = _lines()  # [64, 64], and empty where two squares share no line
_FILES = _reach(ROOK_STEPS[::2], 7)
_DIAGONALS = _reach(BISHOP_STEPS[::2], 7)
_ANTIDIAGONALS = _reach(BISHOP_STEPS[1::2], 7)
_RANK_ATTACKS = _rank_attacks()


@inlined
def _line_attacks(square: int, occupied: int, line: int) -> int:
    """Subtraction borrows up to the first blocker; flipping the board finds the one below."""
    blockers = occupied & line
    upward = blockers - (1 << square)
    downward = flip_ranks(blockers) - (1 << (square ^ 56))
    return (upward ^ flip_ranks(downward)) & line


@inlined
def bishop_attacks(square: int, occupied: int) -> int:
    square &= 63  # Proves to the compiler that the index is not negative.
    rising = _line_attacks(square, occupied, _DIAGONALS[square])
    return rising | _line_attacks(square, occupied, _ANTIDIAGONALS[square])


@inlined
def rook_attacks(square: int, occupied: int) -> int:
    square &= 63
    along_rank = int64(_RANK_ATTACKS[square & 7, occupied >> (square & 56) + 1 & 63])
    return along_rank << (square & 56) | _line_attacks(square, occupied, _FILES[square])


@inlined
def sideways(members: int) -> int:
    """The squares to the left and to the right."""
    return shift_down(members & ~FILE_A, 1) | (members & ~FILE_H) << 1
