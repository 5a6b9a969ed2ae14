"""Writing all of a position's moves in SAN at once, quickly and without python-chess."""

from collections import defaultdict

import numpy as np
from numba import int64

from league_base.arrays import Array, Ints, State, States
from league_base.jit import kernel
from league_envs.games.chess import fen
from league_envs.games.chess.actions import NO_PIECE, PAWN, decode
from league_envs.games.chess.board import checkers, first_kind, load
from league_envs.games.chess.rules import CHECKMATE, STATUS

_LETTERS = "PNBRQK"


def san_names(state: State, actions: Ints, children: States) -> list[str]:
    """`actions` are all the legal ones, and `children` the states after them."""
    view, facts = fen.flip_of(state), _describe(state, actions, children).tolist()
    origins = defaultdict(list)
    for origin, target, _, kind, *_ in facts:
        origins[kind, target].append(fen.SQUARES[origin ^ view])
    names = []
    for origin, target, promotion, kind, is_castling, takes, check in facts:
        start, end = fen.SQUARES[origin ^ view], fen.SQUARES[target ^ view]
        if is_castling:
            name = "O-O" if target > origin else "O-O-O"
        elif kind == PAWN:
            name = f"{start[0]}x" * (start[0] != end[0]) + end
            name += f"={_LETTERS[promotion]}" if target >= 56 else ""
        else:
            name = _LETTERS[kind] + _which(start, origins[kind, target]) + "x" * takes + end
        names.append(name + ("", "+", "#")[check])
    return names


def _which(start: str, starts: list[str]) -> str:
    """The least that tells this piece from the others of its kind that can go there."""
    others = [other for other in starts if other != start]
    for part in (0, 1) if others else ():
        if all(other[part] != start[part] for other in others):
            return start[part]
    return start if others else ""


@kernel
def _describe(state: State, actions: Ints, children: States) -> Array:
    board, facts = load(state), np.zeros((len(actions), 7), np.int64)
    for index in range(len(actions)):
        row, child = facts[index], children[index]
        row[0], row[1], row[2] = decode(int64(actions[index]))
        row[3], row[4] = first_kind(board, 1 << row[0]), board.ours >> row[1] & 1
        row[5] = first_kind(board, 1 << row[1]) != NO_PIECE
        row[6] = (checkers(load(child)) != 0) + (child[STATUS] == CHECKMATE)
    return facts
