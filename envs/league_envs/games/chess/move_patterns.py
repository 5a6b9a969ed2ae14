"""Sparse features of each legal move: what it takes, risks, escapes, threatens and protects."""

from typing import NamedTuple

import numpy as np
from numba import int64

from league_base.arrays import Ints, States
from league_base.bits import count, lowest
from league_base.jit import helper, inlined, kernel
from league_envs.core.game import PAD
from league_envs.games.chess.actions import KING, KNIGHT, NO_PIECE, PAWN, QUEEN, ROOK, decode
from league_envs.games.chess.bitboards import KING_ATTACKS, LINE
from league_envs.games.chess.board import Board, attackers, attacks_from, first_kind, load
from league_envs.games.chess.moves import MAX_LEGAL
from league_envs.games.chess.rules import ONGOING, STATUS
from league_envs.games.chess.tactics import (
    QUIET,
    Numbering,
    analyse,
    checking_squares,
    distance,
    is_passed,
    last_kind,
    mirror_of,
    order,
    put,
    replies_to_check,
)

MAX_MOVE_PATTERNS = 10  # A move has about four. Any past the limit are left out.

_all = Numbering()
ARRIVAL = _all.block(6, 64)  # piece; target square
EXPOSURE = _all.block(6, 7, 3)  # piece; first attacker there; unsupported, outnumbered or held
DEPARTURE = _all.block(6, 8)  # piece; rank left
CAPTURE = _all.block(6, 5, 3)  # piece; victim; no recapture, safe, or unsafe
VICTIM = _all.block(5, 2)  # victim; whether it hangs
CHECK = _all.block(QUIET, 2)  # replies; safe
ESCAPE = _all.block(6, 2)  # piece that hangs; safe
THREAT = _all.block(4, 2, 2)  # highest piece that would hang; a fork, with the king or not; safe
DISCOVERY = _all.block(5, 2)  # enemy piece uncovered; whether it is defended
PROTECTION = _all.block(4)  # highest undefended piece of ours that it comes to defend
DESERTION = _all.block(4)  # highest attacked piece of ours that it alone defended
KING_PRESSURE = _all.block(6, 3)  # piece; squares attacked beside the enemy king
KING_APPROACH = _all.block(2, 3)  # toward their king, or toward the nearest pawn; change
PROMOTION = _all.block(4)
PASSED_PUSH = _all.block(8)  # rank reached
CASTLE = _all.block(2)
NUM_MOVE_PATTERNS = _all.size


class _Origin(NamedTuple):
    """What all the moves of one piece share."""

    square: int
    kind: int
    hangs: int
    wards: int  # Our attacked pieces that it alone defends.
    screened: int  # Enemy pieces that it screens from our sliders.


@kernel
def find_move_patterns(states: States, legal: Ints, found: Ints) -> None:
    """Fill `found` [B, W, MAX_MOVE_PATTERNS] for the actions in `legal` [B, W]."""
    scratch = np.empty(MAX_LEGAL, np.int32)
    for index in range(len(states)):
        if states[index, STATUS] == ONGOING:
            _describe_moves(load(states[index]), legal[index], found[index], scratch)
        else:
            found[index] = PAD


@helper
def _describe_moves(board: Board, legal: Ints, found: Ints, scratch: Ints) -> None:
    by_us, by_them, our_hanging, their_hanging = analyse(board)
    checks, mirror = checking_squares(board), mirror_of(board)
    origin = _Origin(-1, 0, 0, 0, 0)
    for index in range(len(legal)):
        action, row = int64(legal[index]), found[index]
        if action == PAD:
            break
        square, target, promotion = decode(action)
        if square != origin.square:
            origin = _analyse_origin(board, square, by_them, our_hanging)
        row[:] = PAD
        if board.ours >> target & 1:
            row[0] = CASTLE + (target > square)
            n, is_safe = 1, 1
        else:
            row[0] = ARRIVAL + 64 * origin.kind + (target ^ mirror)
            row[1] = DEPARTURE + 8 * origin.kind + (square >> 3)
            n, is_safe = _add_exchange(board, origin, target, their_hanging, row)
        replies = replies_to_check(board, checks, action, scratch)
        if replies != QUIET:
            n = put(row, n, CHECK + 2 * replies + is_safe)
        if origin.kind == PAWN and target >= 56:
            put(row, n, PROMOTION + promotion - KNIGHT)
        elif not board.ours >> target & 1:
            undefended = our_hanging & ~by_us | board.theirs & ~by_them
            n = _add_contacts(board, origin, target, undefended, is_safe, row, n)
            _add_progress(board, origin, target, row, n)


@inlined
def _analyse_origin(board: Board, square: int, by_them: int, our_hanging: int) -> _Origin:
    occupied, kind = board.ours | board.theirs, first_kind(board, 1 << square)
    wards = guarded = attacks_from(kind, square, occupied) & board.ours & by_them & ~board.kings
    while guarded:
        if count(attackers(board, lowest(guarded), occupied) & board.ours) > 1:
            wards ^= guarded & -guarded
        guarded &= guarded - 1
    screened = 0
    sliders = attackers(board, square, occupied) & board.ours
    sliders &= board.bishops | board.rooks | board.queens
    while sliders:
        slider, slider_kind = lowest(sliders), first_kind(board, sliders & -sliders)
        beyond = attacks_from(slider_kind, slider, occupied ^ 1 << square)
        screened |= beyond & ~attacks_from(slider_kind, slider, occupied)
        sliders &= sliders - 1
    screened &= board.theirs & ~board.kings
    return _Origin(square, kind, our_hanging >> square & 1, wards, screened)


@inlined
def _add_exchange(
    board: Board, origin: _Origin, target: int, their_hanging: int, row: Ints
) -> tuple[int, int]:
    """Append from `row[2]`. Also says whether the piece is safe on its new square."""
    end = 1 << target
    involved = attackers(board, target, (board.ours | board.theirs) ^ 1 << origin.square)
    enemies, friends = involved & board.theirs, count(involved & board.ours)
    attacker = first_kind(board, enemies)
    support = 0 if friends == 0 else 1 + (friends >= count(enemies))
    is_safe = int64(enemies == 0 or (support == 2 and order(attacker) >= order(origin.kind)))
    row[2] = EXPOSURE + 21 * origin.kind + 3 * attacker + support
    n = int64(3)
    victim = PAWN if origin.kind == PAWN and end & board.en_passant else first_kind(board, end)
    if victim != NO_PIECE:
        risk = 2 - is_safe if enemies else 0
        n = put(row, n, CAPTURE + 15 * origin.kind + 3 * victim + risk)
        n = put(row, n, VICTIM + 2 * victim + (end & their_hanging != 0))
    if origin.hangs:
        n = put(row, n, ESCAPE + 2 * origin.kind + is_safe)
    return n, is_safe


@inlined
def _add_contacts(
    board: Board, origin: _Origin, target: int, undefended: int, is_safe: int, row: Ints, n: int
) -> int:
    start = 1 << origin.square
    reach = attacks_from(origin.kind, target, (board.ours | board.theirs) ^ start)
    higher = board.kings | board.queens * (origin.kind < QUEEN) | board.rooks * (origin.kind < ROOK)
    higher |= (board.knights | board.bishops) * (origin.kind == PAWN)
    threatened = reach & board.theirs & (undefended | higher)
    if threatened & ~board.kings:
        is_fork = count(threatened) > 1
        n = put(row, n, THREAT + 4 * (last_kind(board, threatened) - 1) + 2 * is_fork + is_safe)
    uncovered = origin.screened & ~LINE[origin.square, target]
    if uncovered:
        n = put(
            row, n, DISCOVERY + 2 * first_kind(board, uncovered) + (uncovered & undefended == 0)
        )
    protected = reach & board.ours & undefended & ~start
    if protected:
        n = put(row, n, PROTECTION + last_kind(board, protected) - 1)
    deserted = origin.wards & ~reach
    if deserted:
        n = put(row, n, DESERTION + last_kind(board, deserted) - 1)
    pressure = count(reach & KING_ATTACKS[lowest(board.kings & board.theirs)])
    if pressure and is_safe:
        n = put(row, n, KING_PRESSURE + 3 * origin.kind + min(pressure, 3) - 1)
    return n


@inlined
def _add_progress(board: Board, origin: _Origin, target: int, row: Ints, n: int) -> None:
    if origin.kind == PAWN and is_passed(board, target):
        put(row, n, PASSED_PUSH + (target >> 3))
    if origin.kind != KING:
        return
    goals = board.theirs & (board.pawns if board.pawns & board.theirs else board.kings)
    first = KING_APPROACH + 3 * (goals & board.pawns != 0)
    before = after = 8
    while goals:
        before = min(before, distance(origin.square, lowest(goals)))
        after = min(after, distance(target, lowest(goals)))
        goals &= goals - 1
    put(row, n, first + after - before + 1)
