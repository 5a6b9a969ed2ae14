"""AlphaZero's 4,672 actions: 73 kinds of move from each of 64 squares, seen from the mover's side.

56 kinds are a queen's moves, 8 a knight's and 9 underpromotions. A pawn that reaches the last
rank by a queen's move becomes a queen. Castling is the king taking its own rook.
"""

from itertools import product

import numpy as np
from numba import int64

from league_base.arrays import Array
from league_base.jit import inlined
from league_envs.games.chess.bitboards import BISHOP_STEPS, KNIGHT_STEPS, ROOK_STEPS, ray

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_PIECE = range(7)
NUM_ACTIONS = 73 * 64
_FIRST_UNDERPROMOTION = 64 * 64


def _tables() -> tuple[Array, Array]:
    actions, targets = np.zeros((64, 64), np.int16), np.zeros(NUM_ACTIONS, np.int8)
    for origin in range(64):
        kinds: dict[int, int] = {}
        for direction, step in enumerate(ROOK_STEPS + BISHOP_STEPS):
            kinds.update(enumerate(ray(origin, step), start=7 * direction))
        for kind, step in enumerate(KNIGHT_STEPS, start=56):
            kinds.update(zip([kind], ray(origin, step), strict=False))
        for kind, target in kinds.items():
            actions[origin, target] = 64 * kind + origin
            targets[64 * kind + origin] = target
    for piece, direction, origin in product(range(3), range(3), range(48, 56)):
        targets[64 * (64 + 3 * piece + direction) + origin] = origin + 7 + direction
    return actions, targets


_ACTIONS, _TARGETS = _tables()


@inlined
def encode(origin: int, target: int) -> int:
    return _ACTIONS[origin & 63, target & 63]


@inlined
def encode_underpromotion(origin: int, target: int, piece: int) -> int:
    return _FIRST_UNDERPROMOTION + 64 * (3 * (piece - KNIGHT) + target - origin - 7) + origin


@inlined
def decode(action: int) -> tuple[int, int, int]:
    """Origin, target, and what a pawn becomes if the target is on the last rank."""
    is_underpromotion = action >= _FIRST_UNDERPROMOTION
    piece = KNIGHT + (action - _FIRST_UNDERPROMOTION) // (3 * 64) if is_underpromotion else QUEEN
    return action & 63, int64(_TARGETS[action]), piece
