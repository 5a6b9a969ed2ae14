"""Legal moves for alpha-beta search: captures apart from quiet moves, each with its hints."""

from numba import int64

from league_base.arrays import Ints
from league_base.bits import count, lowest, shift_down
from league_base.jit import helper, inlined
from league_envs.core.state_rules import ACTION, KIND_SHIFT, RANK_SHIFT, THREAT
from league_envs.games.chess.actions import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    decode,
    encode,
    encode_underpromotion,
)
from league_envs.games.chess.bitboards import (
    BETWEEN,
    BISHOP_RAYS,
    FILE_A,
    FILE_H,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LINE,
    RANK_1,
    RANK_3,
    ROOK_RAYS,
    bishop_attacks,
    rook_attacks,
    sideways,
)
from league_envs.games.chess.board import Board, attackers, en_passant_takers, first_kind
from league_envs.games.chess.moves import MAX_LEGAL, castling_rooks

_RANK_8 = -1 << 56
_PROMOTION_RANK = 13
_EXCHANGE_UNITS = 0x95331  # Four bits for each kind of piece. They only order and prune.


@inlined
def generate_stage(board: Board, checking: int, found: Ints, n: int, forcing: bool) -> int:
    """Forcing moves are captures and promotions to a queen."""
    king, occupied = lowest(board.kings & board.ours) & 63, board.ours | board.theirs
    wanted = board.theirs if forcing else ~occupied
    flights = KING_ATTACKS[king] & wanted
    while flights:
        if not attackers(board, lowest(flights) & 63, occupied ^ 1 << king) & board.theirs:
            n = _append(board, found, n, KING, king, flights & -flights, 0, forcing)
        flights &= flights - 1
    if checking & checking - 1:
        return n
    if board.castling & RANK_1 and not checking and not forcing:
        n = _append(board, found, n, KING, king, castling_rooks(board, king), 0, forcing)
    allowed = checking | BETWEEN[king, lowest(checking) & 63] if checking else -1
    shields, enemy = _shields(board, king), lowest(board.kings & board.theirs) & 63
    diagonal = 0 if forcing else bishop_attacks(enemy, occupied)
    straight = 0 if forcing else rook_attacks(enemy, occupied)
    n = _pawn_moves(board, found, n, allowed, shields, forcing)
    wanted &= allowed
    n = _piece_moves(board, found, n, KNIGHT, wanted, shields, KNIGHT_ATTACKS[enemy], forcing)
    n = _piece_moves(board, found, n, BISHOP, wanted, shields, diagonal, forcing)
    n = _piece_moves(board, found, n, ROOK, wanted, shields, straight, forcing)
    return _piece_moves(board, found, n, QUEEN, wanted, shields, diagonal | straight, forcing)


@inlined
def _shields(board: Board, king: int) -> int:
    """Our pieces that are pinned."""
    snipers = (board.rooks | board.queens) & ROOK_RAYS[king]
    snipers = (snipers | (board.bishops | board.queens) & BISHOP_RAYS[king]) & board.theirs
    found = 0
    while snipers:
        between = BETWEEN[king, lowest(snipers) & 63] & (board.ours | board.theirs)
        found |= between if count(between) == 1 else 0
        snipers &= snipers - 1
    return found & board.ours


@inlined
def _piece_moves(
    board: Board, found: Ints, n: int, kind: int, wanted: int, pins: int, checks: int, forcing: bool
) -> int:
    pieces = board.knights if kind == KNIGHT else board.bishops if kind == BISHOP else board.rooks
    pieces = (board.queens if kind == QUEEN else pieces) & board.ours
    king, occupied = lowest(board.kings & board.ours) & 63, board.ours | board.theirs
    while pieces:
        origin = lowest(pieces) & 63
        targets = KNIGHT_ATTACKS[origin] if kind == KNIGHT else 0
        targets |= bishop_attacks(origin, occupied) if kind in (BISHOP, QUEEN) else 0
        targets |= rook_attacks(origin, occupied) if kind >= ROOK else 0
        targets &= wanted & (LINE[king, origin] if pins >> origin & 1 else -1)
        n = _append(board, found, n, kind, origin, targets, checks, forcing)
        pieces &= pieces - 1
    return n


@inlined
def _pawn_moves(board: Board, found: Ints, n: int, allowed: int, pins: int, forcing: bool) -> int:
    pawns, empty = board.pawns & board.ours, ~(board.ours | board.theirs)
    pushes, prey = pawns << 8 & empty, board.theirs & allowed
    left, right = (pawns & ~FILE_A) << 7 & prey, (pawns & ~FILE_H) << 9 & prey
    if forcing:
        n = _append_pawns(board, found, n, left, 7, pins, forcing)
        n = _append_pawns(board, found, n, right, 9, pins, forcing)
        n = _append_pawns(board, found, n, pushes & allowed & _RANK_8, 8, pins, forcing)
        takers = en_passant_takers(board, board.en_passant) if board.en_passant else 0
        while takers:
            n = _append(board, found, n, PAWN, lowest(takers), board.en_passant, 0, forcing)
            takers &= takers - 1
        return n
    if (left | right | pushes) & _RANK_8:
        n = _append_pawns(board, found, n, left & _RANK_8, 7, pins, forcing)
        n = _append_pawns(board, found, n, right & _RANK_8, 9, pins, forcing)
    n = _append_pawns(board, found, n, pushes & allowed, 8, pins, forcing)
    doubles = (pushes & RANK_3) << 8 & empty & allowed
    return _append_pawns(board, found, n, doubles, 16, pins, forcing)


@inlined
def _append_pawns(
    board: Board, found: Ints, n: int, targets: int, step: int, pins: int, forcing: bool
) -> int:
    checks = shift_down(sideways(board.kings & board.theirs), 8)
    while targets and n < MAX_LEGAL - 3:
        target = lowest(targets) & 63
        origin, targets = target - step & 63, targets & targets - 1
        if pins >> origin & 1 and not (
            LINE[lowest(board.kings & board.ours) & 63, origin] >> target & 1
        ):
            continue
        if target >= 56 and not forcing:
            for piece in range(KNIGHT, QUEEN):
                found[n] = encode_underpromotion(origin, target, piece) | target << KIND_SHIFT
                n += 1
        else:
            found[n & 511] = _move(board, PAWN, origin, target, checks, forcing)
            n += 1
    return n


@inlined
def _append(
    board: Board, found: Ints, n: int, kind: int, origin: int, to: int, checks: int, forcing: bool
) -> int:
    while to and n < MAX_LEGAL:
        found[n & 511] = _move(board, kind, origin, lowest(to) & 63, checks, forcing)
        to &= to - 1
        n += 1
    return n


@inlined
def _move(board: Board, kind: int, origin: int, target: int, checks: int, forcing: bool) -> int:
    """The greatest victim goes first, taken by the least piece."""
    move = int64(encode(origin, target)) | (64 * kind + target) << KIND_SHIFT
    if not forcing:
        return move | (checks >> target & 1) * THREAT
    victim = ((board.knights | board.bishops) >> target & 1) + 2 * (board.rooks >> target & 1)
    victim += 3 * (board.queens >> target & 1)
    rank = 1 + 3 * victim + (kind == PAWN) + (kind < ROOK)
    return move | (_PROMOTION_RANK if kind == PAWN and target >= 56 else rank) << RANK_SHIFT


@inlined
def _units(kind: int) -> int:
    return _EXCHANGE_UNITS >> 4 * kind & 15


@helper
def survives_exchanges(board: Board, move: int, allowance: int) -> bool:
    """Whether the best captures on the move's square cost it at most `allowance` pawns."""
    origin, target, _ = decode(move & ACTION)
    start, end = 1 << origin, 1 << (target & 63)
    if end & (board.ours | board.en_passant):
        return allowance >= 0
    kind = first_kind(board, start)
    balance = _units(first_kind(board, end)) + allowance
    balance += _units(QUEEN) - 1 if kind == PAWN and target >= 56 else 0
    if balance < 0:
        return False
    balance = _units(QUEEN if kind == PAWN and target >= 56 else kind) - balance
    occupied, side, holds = (board.ours | board.theirs) ^ start | end, board.theirs, True
    while balance >= holds:
        takers = attackers(board, target & 63, occupied) & ~end
        if not takers & side:
            break
        kind = first_kind(board, takers & side)
        if kind == KING:
            return holds if takers & ~side else not holds
        own = takers & side & _of_kind(board, kind)
        occupied ^= own & -own
        side, holds, balance = ~side, not holds, _units(kind) - balance
    return holds


@inlined
def _of_kind(board: Board, kind: int) -> int:
    minor = board.knights if kind == KNIGHT else board.bishops
    major = board.rooks if kind == ROOK else board.queens
    return board.pawns if kind == PAWN else minor if kind < ROOK else major
