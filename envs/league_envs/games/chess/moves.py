"""Legal moves. Each function appends actions at `found[n]` and returns the new count."""

from numba import int64

from league_base.arrays import Ints
from league_base.bits import count, lowest
from league_base.jit import helper, inlined
from league_envs.games.chess.actions import KNIGHT, QUEEN, encode, encode_underpromotion
from league_envs.games.chess.bitboards import BETWEEN, KING_ATTACKS, LINE, RANK_1, RANK_3, sideways
from league_envs.games.chess.board import (
    Board,
    attackers,
    attacks_from,
    castled_squares,
    checkers,
    en_passant_takers,
    first_kind,
    pinned,
)

# A game can reach 218 legal moves, and a diagram full of queens some fifty more.
MAX_LEGAL = 288


@helper
def generate(board: Board, found: Ints) -> int:
    """Write the legal actions to the start of `found` [MAX_LEGAL], and count them."""
    king = lowest(board.kings & board.ours)
    occupied = board.ours | board.theirs
    checking = checkers(board)
    n = _append(found, int64(0), king, king_flights(board))
    if count(checking) > 1:
        return n
    allowed = checking | BETWEEN[king, lowest(checking)] if checking else ~board.ours
    if board.castling & RANK_1 and not checking:
        n = _append(found, n, king, castling_rooks(board, king))
    shields = pinned(board)
    capturers = en_passant_takers(board, board.en_passant) if board.en_passant else 0
    pieces = board.ours & ~board.kings
    while pieces:
        origin, piece = lowest(pieces), pieces & -pieces
        pieces ^= piece
        permitted = allowed & LINE[king, origin] if piece & shields else allowed
        if not piece & board.pawns:
            targets = attacks_from(first_kind(board, piece), origin, occupied) & permitted
        else:
            pushes = piece << 8 & ~occupied
            pushes |= (pushes & RANK_3) << 8 & ~occupied
            targets = (pushes | sideways(piece) << 8 & board.theirs) & permitted
            targets |= board.en_passant if piece & capturers else 0
            if origin >= 48:
                n = _append_underpromotions(found, n, origin, targets)
        n = _append(found, n, origin, targets)
    return n


@helper
def king_flights(board: Board) -> int:
    """The squares to which our king may step."""
    king = board.kings & board.ours
    flights = candidates = KING_ATTACKS[lowest(king)] & ~board.ours
    while candidates:
        if attackers(board, lowest(candidates), board.ours ^ king | board.theirs) & board.theirs:
            flights ^= candidates & -candidates
        candidates &= candidates - 1
    return flights


@helper
def castling_rooks(board: Board, king: int) -> int:
    able = candidates = board.castling & RANK_1
    while candidates:
        rook = lowest(candidates)
        candidates &= candidates - 1
        king_end, rook_end = castled_squares(king, rook)
        others = (board.ours | board.theirs) ^ 1 << king ^ 1 << rook
        path = BETWEEN[king, king_end] | 1 << king_end
        if others & (path | BETWEEN[rook, rook_end] | 1 << rook_end):
            able ^= 1 << rook
            continue
        while path and not attackers(board, lowest(path), others) & board.theirs:
            path &= path - 1
        if path:
            able ^= 1 << rook
    return able


@inlined
def _append(found: Ints, n: int, origin: int, targets: int) -> int:
    while targets and n < MAX_LEGAL:
        found[n] = encode(origin, lowest(targets))
        targets &= targets - 1
        n += 1
    return n


@helper
def _append_underpromotions(found: Ints, n: int, origin: int, targets: int) -> int:
    while targets and n + 3 <= MAX_LEGAL:
        for piece in range(KNIGHT, QUEEN):
            found[n] = encode_underpromotion(origin, lowest(targets), piece)
            n += 1
        targets &= targets - 1
    return n
