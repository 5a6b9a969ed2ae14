"""What version 2 of the sparse features adds: attacks on pieces, and distances to the kings."""

from league_base.arrays import Ints, States
from league_base.bits import flip_ranks, lowest
from league_base.jit import helper, inlined, kernel
from league_envs.core.game import PAD
from league_envs.games.chess.actions import KING, PAWN
from league_envs.games.chess.board import Board, first_kind, flip, load
from league_envs.games.chess.patterns import NUM_PATTERNS
from league_envs.games.chess.tactics import Numbering, attack_map, is_passed, mirror_of, put

_side = Numbering()
COVER = _side.block(3, 5, 64)  # undefended, that and attacked, or attacked; piece; square
FROM_THEIR_KING = _side.block(5, 15, 8)  # piece, if not a pawn, or passed pawn; ranks; files
FROM_OUR_KING = _side.block(15, 8)  # of a passed pawn: ranks; files
SIDE_DETAILS = _side.size
NUM_DETAILED_PATTERNS = NUM_PATTERNS + 2 * SIDE_DETAILS


@kernel
def add_details(states: States, found: Ints) -> None:
    """Append to each row of `found`, which `find_patterns` has filled."""
    for index in range(len(states)):
        board, row, n = load(states[index]), found[index], 0
        if not board.kings:
            continue
        while n < len(row) and row[n] != PAD:
            n += 1
        flipped = flip(board)
        by_us, by_them = attack_map(board)[0], attack_map(flipped)[0]
        n = _add_side(board, by_us, flip_ranks(by_them), NUM_PATTERNS, row, n)
        _add_side(flipped, by_them, flip_ranks(by_us), NUM_PATTERNS + SIDE_DETAILS, row, n)


@helper
def _add_side(board: Board, by_us: int, by_them: int, first: int, row: Ints, n: int) -> int:
    our_king, their_king = lowest(board.kings & board.ours), lowest(board.kings & board.theirs)
    mirror, pieces = mirror_of(board), board.ours & ~board.kings
    while pieces:
        square, kind = lowest(pieces), first_kind(board, pieces & -pieces)
        pieces &= pieces - 1
        is_attacked, is_defended = by_them >> square & 1, by_us >> square & 1
        if is_attacked or not is_defended:
            cover = is_attacked + is_defended
            n = put(row, n, first + COVER + 64 * (KING * cover + kind) + (square ^ mirror))
        if kind == PAWN and not is_passed(board, square):
            continue
        n = put(row, n, first + FROM_THEIR_KING + 120 * kind + _offset(square, their_king))
        if kind == PAWN:
            n = put(row, n, first + FROM_OUR_KING + _offset(square, our_king))
    return n


@inlined
def _offset(square: int, king: int) -> int:
    return 8 * (7 + (square >> 3) - (king >> 3)) + abs((square & 7) - (king & 7))
