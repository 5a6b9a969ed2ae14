"""A position as its mover sees it: the mover's pawns go up, and each move flips the board."""

from typing import NamedTuple

from league_base.arrays import State
from league_base.bits import count, flip_ranks, lowest, shift_down
from league_base.jit import helper, inlined
from league_envs.games.chess.actions import (
    BISHOP,
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    QUEEN,
    ROOK,
    decode,
)
from league_envs.games.chess.bitboards import (
    BETWEEN,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    RANK_1,
    bishop_attacks,
    rook_attacks,
    sideways,
)


class Board(NamedTuple):
    """Sets of squares. These are the leading columns of a state, and `board[PAWN]` is `pawns`."""

    pawns: int
    knights: int
    bishops: int
    rooks: int
    queens: int
    kings: int
    ours: int
    theirs: int
    castling: int  # Rooks that may still castle.
    en_passant: int  # Empty unless the capture is legal, as the rule of repetition requires.


BOARD_WIDTH = len(Board._fields)


@inlined
def load(s: State) -> Board:
    return Board(s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9])


@inlined
def store(board: Board, s: State) -> None:
    s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9] = board


@inlined
def flip(board: Board) -> Board:
    """The board as the other side sees it."""
    return Board(
        flip_ranks(board.pawns),
        flip_ranks(board.knights),
        flip_ranks(board.bishops),
        flip_ranks(board.rooks),
        flip_ranks(board.queens),
        flip_ranks(board.kings),
        flip_ranks(board.theirs),
        flip_ranks(board.ours),
        flip_ranks(board.castling),
        flip_ranks(board.en_passant),
    )


@inlined
def first_kind(board: Board, members: int) -> int:
    """The first of pawn, knight, bishop, rook, queen and king on any of these squares."""
    present = 1 << NO_PIECE | (members & board.pawns != 0) << PAWN
    present |= (members & board.knights != 0) << KNIGHT | (members & board.bishops != 0) << BISHOP
    present |= (members & board.rooks != 0) << ROOK | (members & board.queens != 0) << QUEEN
    return lowest(present | (members & board.kings != 0) << KING)


@inlined
def attacks_from(kind: int, square: int, occupied: int) -> int:
    """What one of our pieces attacks."""
    if kind == PAWN:
        return sideways(1 << square) << 8
    if kind == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if kind == KING:
        return KING_ATTACKS[square]
    diagonal = bishop_attacks(square, occupied) if kind != ROOK else 0
    return diagonal | (rook_attacks(square, occupied) if kind != BISHOP else 0)


@inlined
def attackers(board: Board, square: int, occupied: int) -> int:
    """The pieces of either side, among `occupied`, that attack a square."""
    beside = sideways(1 << square)
    found = board.pawns & (board.theirs & beside << 8 | board.ours & shift_down(beside, 8))
    found |= board.knights & KNIGHT_ATTACKS[square] | board.kings & KING_ATTACKS[square]
    found |= (board.bishops | board.queens) & bishop_attacks(square, occupied)
    found |= (board.rooks | board.queens) & rook_attacks(square, occupied)
    return found & occupied


@helper
def checkers(board: Board) -> int:
    king = lowest(board.kings & board.ours)
    return attackers(board, king, board.ours | board.theirs) & board.theirs


@helper
def pinned(board: Board) -> int:
    """Our pieces that alone shield our king."""
    king = lowest(board.kings & board.ours)
    snipers = (board.rooks | board.queens) & rook_attacks(king, board.theirs)
    snipers |= (board.bishops | board.queens) & bishop_attacks(king, board.theirs)
    snipers &= board.theirs
    found = 0
    while snipers:
        shields = BETWEEN[king, lowest(snipers)] & board.ours
        found |= shields if count(shields) == 1 else 0
        snipers &= snipers - 1
    return found


@helper
def en_passant_takers(board: Board, target: int) -> int:
    """Our pawns that may legally capture on `target`, a set of one square."""
    victim = shift_down(target, 8)
    candidates = sideways(victim) & board.pawns & board.ours
    found = 0
    while candidates:
        pawn = candidates & -candidates
        occupied = (board.ours | board.theirs) ^ pawn ^ victim | target
        if not attackers(board, lowest(board.kings & board.ours), occupied) & board.theirs:
            found |= pawn
        candidates ^= pawn
    return found


@helper
def castled_squares(king: int, rook: int) -> tuple[int, int]:
    """Where king and rook land: g1 and f1, or c1 and d1."""
    return (6, 5) if rook > king else (2, 3)


@helper
def play(board: Board, action: int) -> Board:
    """The board after a legal action, as the next mover sees it."""
    origin, target, promotion = decode(action)
    start, end = 1 << origin, 1 << target
    kind = first_kind(board, start)
    emptied, castled_rook = start | end, 0
    if end & board.ours:
        king, rook = castled_squares(origin, target)
        end, castled_rook = 1 << king, 1 << rook
    elif kind == PAWN:
        emptied |= shift_down(end & board.en_passant, 8)
        kind = promotion if target >= 56 else kind
    after = flip(
        Board(
            board.pawns & ~emptied | end * (kind == PAWN),
            board.knights & ~emptied | end * (kind == KNIGHT),
            board.bishops & ~emptied | end * (kind == BISHOP),
            board.rooks & ~emptied | end * (kind == ROOK) | castled_rook,
            board.queens & ~emptied | end * (kind == QUEEN),
            board.kings & ~emptied | end * (kind == KING),
            board.ours & ~emptied | end | castled_rook,
            board.theirs & ~emptied,
            board.castling & ~emptied & ~(RANK_1 * (kind == KING)),
            0,
        )
    )
    passed_over = flip_ranks(start << 8)
    if kind == PAWN and target - origin == 16 and en_passant_takers(after, passed_over):
        return Board(*after[:-1], passed_over)
    return after
