"""Sparse features of a position. They read the board alone, never the history or the clocks.

Most are found for each side by one routine, on the board as that side sees it. A pattern that
occurs twice counts twice.
"""

import numpy as np
from numba import int64

from league_base.arrays import Ints, States
from league_base.bits import count, flip_ranks, lowest, shift_down
from league_base.jit import helper, inlined, kernel
from league_envs.core.game import PAD
from league_envs.games.chess.actions import KING, KNIGHT, QUEEN, ROOK
from league_envs.games.chess.bitboards import FILE_A, KING_ATTACKS, RANK_1, sideways
from league_envs.games.chess.board import (
    Board,
    attackers,
    attacks_from,
    first_kind,
    flip,
    load,
    pinned,
)
from league_envs.games.chess.moves import MAX_LEGAL, generate
from league_envs.games.chess.tactics import (
    QUIET,
    Numbering,
    analyse,
    checking_squares,
    distance,
    is_passed,
    last_kind,
    mirror_of,
    put,
    replies_to_check,
)

MAX_PATTERNS = 128  # A position from a game has about 70. Any past the limit are left out.

_side = Numbering()
PIECE_SQUARE = _side.block(6, 64)
SURPLUS = _side.block(5)  # Once for each piece of a kind beyond the opponent's number.
BISHOP_PAIR = _side.block(1)
MOBILITY = _side.block(4, 12)  # N, B, R or Q; safe squares
KING_ATTACKER = _side.block(4)  # N, B, R or Q that bears on the squares round the enemy king
OPEN_FILE = _side.block(2)  # of a rook; whether an enemy pawn is on it
PASSED_PAWN = _side.block(8, 3)  # rank; the square ahead is free, attacked or occupied
RUNAWAY_PAWN = _side.block(2)  # The enemy king cannot catch it; whether the enemy has pieces.
WEAK_PAWN = _side.block(2)  # isolated or doubled
TARGET = _side.block(5, 6, 3)  # enemy piece; first attacker; undefended, outnumbered or held
PINNED = _side.block(5, 2)  # our piece; whether it is attacked
HANGING = _side.block(5, 5)  # the highest two of our hanging pieces
KING_AIR = _side.block(2, 4, 4)  # in check; free squares beside it; attacked squares beside it
KING_SHELTER = _side.block(2, 4)  # whether the enemy has a queen; pawns ahead of the king
CASTLING = _side.block(3)
KING_ROOM = _side.block(16)  # With no pieces left: the area that the king is confined to.
KING_DISTANCE = _side.block(15)  # With no pieces left: files plus ranks to the other king.
SIDE_PATTERNS = _side.size

_both = Numbering()
_both.block(2, SIDE_PATTERNS)
PHASE = _both.block(16)  # pieces other than pawns and kings
BALANCE = _both.block(3, 5, 5)  # our lead in queens, in rooks and in minor pieces
TENSION = _both.block(2, 5, 5)  # in check; their highest hanging piece; ours
BEST_CHECK = _both.block(QUIET + 1)  # the fewest replies to any check of ours
LEGAL_MOVES = _both.block(8)
NUM_PATTERNS = _both.size


@kernel
def find_patterns(states: States, found: Ints) -> None:
    """Fill `found` [B, MAX_PATTERNS]."""
    actions, scratch = np.empty(MAX_LEGAL, np.int32), np.empty(MAX_LEGAL, np.int32)
    for index in range(len(states)):
        board, row = load(states[index]), found[index]
        if not board.kings:  # Chess960 before the deal
            row[:] = PAD
            continue
        by_us, by_them, our_hanging, their_hanging = analyse(board)
        n = _add_balance(board, row)
        is_check = count(by_them & board.kings & board.ours)
        tension = 5 * (5 * is_check + last_kind(board, their_hanging))
        n = put(row, n, TENSION + tension + last_kind(board, our_hanging))
        n = _add_forcing(board, row, n, actions, scratch)
        for side in range(2):
            first = n
            n = _add_material(board, row, n)
            n = _add_tactics(board, by_us, by_them, our_hanging, row, n)
            n = _add_king(board, by_them, row, n)
            n = _add_pawns(board, by_them, row, n)
            n = _add_pieces(board, by_them, row, n)
            for column in range(first, n):
                row[column] += side * SIDE_PATTERNS
            board, our_hanging = flip(board), flip_ranks(their_hanging)
            by_us, by_them = flip_ranks(by_them), flip_ranks(by_us)
        row[n:] = PAD


@inlined
def _lead(board: Board, members: int) -> int:
    return count(members & board.ours) - count(members & board.theirs)


@helper
def _add_balance(board: Board, row: Ints) -> int:
    queens = min(max(_lead(board, board.queens), -1), 1) + 1
    rooks = min(max(_lead(board, board.rooks), -2), 2) + 2
    minors = min(max(_lead(board, board.knights | board.bishops), -2), 2) + 2
    row[0] = BALANCE + 25 * queens + 5 * rooks + minors
    row[1] = PHASE + min(15, count(board.knights | board.bishops | board.rooks | board.queens))
    return 2


@helper
def _add_forcing(board: Board, row: Ints, n: int, actions: Ints, scratch: Ints) -> int:
    checks, fewest = checking_squares(board), QUIET
    legal = generate(board, actions)
    for index in range(legal):
        fewest = min(fewest, replies_to_check(board, checks, int64(actions[index]), scratch))
    n = put(row, n, BEST_CHECK + fewest)
    return put(row, n, LEGAL_MOVES + min(7, legal if legal < 4 else 4 + legal // 12))


@helper
def _add_material(board: Board, row: Ints, n: int) -> int:
    for kind in range(KING):
        for _ in range(_lead(board, board[kind])):
            n = put(row, n, SURPLUS + kind)
    if count(board.bishops & board.ours) >= 2:
        n = put(row, n, int64(BISHOP_PAIR))
    mirror, pieces = mirror_of(board), board.ours
    while pieces:
        kind = first_kind(board, pieces & -pieces)
        n = put(row, n, PIECE_SQUARE + 64 * kind + (lowest(pieces) ^ mirror))
        pieces &= pieces - 1
    return n


@helper
def _add_tactics(board: Board, by_us: int, by_them: int, hanging: int, row: Ints, n: int) -> int:
    targets = board.theirs & by_us & ~board.kings
    while targets:
        involved = attackers(board, lowest(targets), board.ours | board.theirs)
        ours, defenders = involved & board.ours, count(involved & board.theirs)
        defence = 0 if defenders == 0 else 1 + (defenders >= count(ours))
        victim = first_kind(board, targets & -targets)
        n = put(row, n, TARGET + 18 * victim + 3 * first_kind(board, ours) + defence)
        targets &= targets - 1
    shields = pinned(board)
    while shields:
        piece = shields & -shields
        n = put(row, n, PINNED + 2 * first_kind(board, piece) + (piece & by_them != 0))
        shields ^= piece
    highest = second = 0
    while hanging:
        kind = last_kind(board, hanging & -hanging)
        highest, second = max(highest, kind), max(second, min(highest, kind))
        hanging &= hanging - 1
    return put(row, n, HANGING + 5 * highest + second) if highest else n


@helper
def _add_king(board: Board, by_them: int, row: Ints, n: int) -> int:
    king = board.kings & board.ours
    ring = KING_ATTACKS[lowest(king)]
    free, attacked = min(3, count(ring & ~board.ours & ~by_them)), min(3, count(ring & by_them))
    n = put(row, n, KING_AIR + 16 * (king & by_them != 0) + 4 * free + attacked)
    front = (king | sideways(king)) << 8
    shelter = min(3, count((front | front << 8) & board.pawns & board.ours))
    n = put(row, n, KING_SHELTER + 4 * (board.queens & board.theirs != 0) + shelter)
    if board.castling & RANK_1:
        n = put(row, n, CASTLING + count(board.castling & RANK_1))
    if board.ours & ~board.pawns != king:
        return n
    room, grown = 0, king
    while grown != room:
        room = grown
        wide = room | sideways(room)
        grown |= (wide | wide << 8 | shift_down(wide, 8)) & ~by_them
    n = put(row, n, KING_ROOM + min(15, int64(2 * np.sqrt(count(room))) - 1))
    ours, theirs = lowest(king), lowest(board.kings & board.theirs)
    apart = abs((ours & 7) - (theirs & 7)) + abs((ours >> 3) - (theirs >> 3))
    return put(row, n, KING_DISTANCE + apart)


@helper
def _add_pawns(board: Board, by_them: int, row: Ints, n: int) -> int:
    pawns = remaining = board.pawns & board.ours
    while remaining:
        square = lowest(remaining)
        remaining &= remaining - 1
        is_doubled = FILE_A << 8 << square & pawns != 0
        if is_doubled or not sideways(FILE_A << (square & 7)) & pawns:
            n = put(row, n, WEAK_PAWN + is_doubled)
        if is_doubled or not is_passed(board, square):
            continue
        ahead = 1 << square + 8
        obstacle = 2 if ahead & (board.ours | board.theirs) else count(ahead & by_them)
        n = put(row, n, PASSED_PAWN + 3 * (square >> 3) + obstacle)
        if distance(lowest(board.kings & board.theirs), square | 56) > 8 - (square >> 3):
            n = put(row, n, RUNAWAY_PAWN + (count(board.theirs & ~board.pawns) > 1))
    return n


@helper
def _add_pieces(board: Board, by_them: int, row: Ints, n: int) -> int:
    pawn_guarded = shift_down(sideways(board.pawns & board.theirs), 8)
    ring = KING_ATTACKS[lowest(board.kings & board.theirs)]
    pieces = board.ours & ~board.pawns & ~board.kings
    while pieces:
        square, kind = lowest(pieces), first_kind(board, pieces & -pieces)
        pieces &= pieces - 1
        reach = attacks_from(kind, square, board.ours | board.theirs)
        safe = count(reach & ~board.ours & ~(by_them if kind >= ROOK else pawn_guarded))
        safe = (safe + 1) // 2 if kind == QUEEN else safe
        n = put(row, n, MOBILITY + 12 * (kind - KNIGHT) + min(safe, 11))
        if reach & ring:
            n = put(row, n, KING_ATTACKER + kind - KNIGHT)
        file_pawns = FILE_A << (square & 7) & board.pawns
        if kind == ROOK and not file_pawns & board.ours:
            n = put(row, n, OPEN_FILE + (file_pawns != 0))
    return n
