"""Writing many moves in SAN at once, quickly and without python-chess."""

import numpy as np
from numba import int64

from league_base.arrays import Array, Ints, States
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.chess import fen
from league_envs.games.chess.actions import NO_PIECE, PAWN, decode
from league_envs.games.chess.board import checkers, first_kind, load
from league_envs.games.chess.rules import CHECKMATE, STATUS, TURN

_LETTERS = "PNBRQK"


def san_names(states: States, actions: Ints, legal: Ints, children: States) -> list[str]:
    """One move from each state. `legal` has all of that state's, and `children` what follows."""
    names, facts = [], _describe(states, actions, legal, children).tolist()
    for view, origin, target, promotion, kind, is_castling, takes, check, *needs in facts:
        start, end = fen.SQUARES[origin ^ view], fen.SQUARES[target ^ view]
        if is_castling:
            name = "O-O" if target > origin else "O-O-O"
        elif kind == PAWN:
            name = f"{start[0]}x" * (start[0] != end[0]) + end
            name += f"={_LETTERS[promotion]}" if target >= 56 else ""
        else:
            name = _LETTERS[kind] + start[0] * needs[0] + start[1] * needs[1] + "x" * takes + end
        names.append(name + ("", "+", "#")[check])
    return names


@kernel
def _describe(states: States, actions: Ints, legal: Ints, children: States) -> Array:
    """The last two columns say whether the file and the rank must tell the piece from its like."""
    facts = np.zeros((len(actions), 10), np.int64)
    for index in range(len(actions)):
        row, board, child = facts[index], load(states[index]), children[index]
        origin, target, promotion = decode(int64(actions[index]))
        row[0], row[1], row[2], row[3] = 56 * states[index, TURN], origin, target, promotion
        row[4], row[5] = first_kind(board, 1 << origin), board.ours >> target & 1
        row[6] = first_kind(board, 1 << target) != NO_PIECE
        row[7] = (checkers(load(child)) != 0) + (child[STATUS] == CHECKMATE)
        has_rival = shares_file = shares_rank = False
        for other in legal[index]:
            if other == PAD:
                break
            start, end, _ = decode(int64(other))
            if end == target and start != origin and first_kind(board, 1 << start) == row[4]:
                has_rival = True
                shares_file |= start & 7 == origin & 7
                shares_rank |= start >> 3 == origin >> 3
        row[8], row[9] = has_rival and (shares_rank or not shares_file), shares_file
    return facts
