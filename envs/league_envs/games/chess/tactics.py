"""Who attacks what: the facts that position patterns and move patterns are made of.

No piece has a value here. All that is assumed is the usual order of the pieces: pawn, knight or
bishop, rook, queen, king.
"""

from math import prod

from league_base.arrays import Ints
from league_base.bits import count, flip_ranks, lowest, shift_down
from league_base.jit import helper, inlined
from league_envs.games.chess.actions import BISHOP, KNIGHT, decode
from league_envs.games.chess.bitboards import (
    BETWEEN,
    FILE_A,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    RANK_1,
    RANK_7,
    bishop_attacks,
    rook_attacks,
    sideways,
)
from league_envs.games.chess.board import Board, checkers, flip, play
from league_envs.games.chess.moves import generate

QUIET = 4  # What `replies_to_check` says of a move that gives no check.
Checks = tuple[int, int, int, int, int]


@inlined
def order(kind: int) -> int:
    return KNIGHT if kind == BISHOP else kind


@helper
def attack_map(board: Board) -> tuple[int, int]:
    """The squares that we attack, and the enemy pieces that a piece of lower order attacks."""
    occupied = board.ours | board.theirs
    attacked = sideways(board.pawns & board.ours) << 8
    outranked = attacked & (board.knights | board.bishops)
    minors = (board.knights | board.bishops) & board.ours
    while minors:
        square, is_knight = lowest(minors), minors & -minors & board.knights
        attacked |= KNIGHT_ATTACKS[square] if is_knight else bishop_attacks(square, occupied)
        minors &= minors - 1
    outranked |= attacked & board.rooks
    majors = (board.rooks | board.queens) & board.ours
    by_queens = 0
    while majors:
        square = lowest(majors)
        if majors & -majors & board.rooks:
            attacked |= rook_attacks(square, occupied)
        else:
            by_queens |= rook_attacks(square, occupied) | bishop_attacks(square, occupied)
        majors &= majors - 1
    outranked |= attacked & board.queens
    attacked |= by_queens | KING_ATTACKS[lowest(board.kings & board.ours)]
    return attacked, outranked & board.theirs


@helper
def analyse(board: Board) -> tuple[int, int, int, int]:
    """The squares that we attack and that they attack; our hanging pieces and theirs.

    A piece hangs if it is attacked and undefended, or attacked by a piece of lower order.
    """
    by_us, their_outranked = attack_map(board)
    by_them, our_outranked = attack_map(flip(board))
    by_them, our_outranked = flip_ranks(by_them), flip_ranks(our_outranked)
    our_hanging = our_outranked | board.ours & by_them & ~by_us
    their_hanging = their_outranked | board.theirs & by_us & ~by_them
    return by_us, by_them, our_hanging & ~board.kings, their_hanging & ~board.kings


@inlined
def last_kind(board: Board, members: int) -> int:
    """1 to 4 for the highest of pawn, minor piece, rook and queen on these squares; else 0."""
    if members & (board.rooks | board.queens):
        return 4 if members & board.queens else 3
    return 2 if members & (board.knights | board.bishops) else min(1, count(members & board.pawns))


@inlined
def is_passed(board: Board, square: int) -> bool:
    """Whether no enemy pawn could stop a pawn of ours on this square, below the last rank."""
    ahead = FILE_A << 8 << square
    return (ahead | sideways(ahead)) & board.pawns & board.theirs == 0


@inlined
def distance(first: int, second: int) -> int:
    """In king moves."""
    return max(abs((first & 7) - (second & 7)), abs((first >> 3) - (second >> 3)))


@inlined
def mirror_of(board: Board) -> int:
    """Xor squares with this to put our king on the right-hand half, so both halves share rows."""
    return 0 if lowest(board.kings & board.ours) & 4 else 7


@helper
def checking_squares(board: Board) -> Checks:
    """Our pieces that may check by moving anywhere; then where each of P, N, B and R checks."""
    enemy_king = board.kings & board.theirs
    king, occupied = lowest(enemy_king), board.ours | board.theirs
    # Castling, en passant and promotion are rare enough to be tried one by one.
    wild = board.kings if board.castling & RANK_1 else 0
    wild |= board.pawns & (sideways(shift_down(board.en_passant, 8)) | RANK_7)
    sliders = (board.rooks | board.queens) & rook_attacks(king, enemy_king)
    sliders |= (board.bishops | board.queens) & bishop_attacks(king, enemy_king)
    sliders &= board.ours
    while sliders:
        screens = BETWEEN[king, lowest(sliders)] & occupied
        wild |= screens if count(screens) == 1 else 0
        sliders &= sliders - 1
    diagonal, straight = bishop_attacks(king, occupied), rook_attacks(king, occupied)
    return wild, shift_down(sideways(enemy_king), 8), KNIGHT_ATTACKS[king], diagonal, straight


@inlined
def replies_to_check(board: Board, checks: Checks, action: int, scratch: Ints) -> int:
    """0 if the action mates, 1, 2, or 3 for more replies; QUIET if it gives no check."""
    origin, target, _ = decode(action)
    wild, by_pawn, by_knight, by_bishop, by_rook = checks
    end = 1 << target
    movers = wild | board.pawns * (end & by_pawn != 0) | board.knights * (end & by_knight != 0)
    movers |= (board.bishops | board.queens) * (end & by_bishop != 0)
    movers |= (board.rooks | board.queens) * (end & by_rook != 0)
    return _count_replies(board, action, scratch) if movers >> origin & 1 else QUIET


@helper
def _count_replies(board: Board, action: int, scratch: Ints) -> int:
    after = play(board, action)
    return min(generate(after, scratch), QUIET - 1) if checkers(after) else QUIET


@inlined
def put(found: Ints, n: int, pattern: int) -> int:
    """Append a pattern at `found[n]`, if there is room, and return the new count."""
    if n == len(found):
        return n
    found[n] = pattern
    return n + 1


class Numbering:
    """Hands out consecutive blocks of pattern numbers."""

    def __init__(self) -> None:
        self.size = 0

    def block(self, *axes: int) -> int:
        first = self.size
        self.size += prod(axes)
        return first
