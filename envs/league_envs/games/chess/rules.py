"""The layout of a state, the ways that a game ends, and the rules over batches of states."""

import numpy as np
from numba import int64

from league_base.arrays import Floats, Ints, State, States
from league_base.bits import count, lowest, shift_down
from league_base.jit import helper, kernel
from league_envs.core.game import PAD
from league_envs.games.chess.actions import decode
from league_envs.games.chess.bitboards import LIGHT_SQUARES
from league_envs.games.chess.board import (
    BOARD_WIDTH,
    Board,
    checkers,
    en_passant_takers,
    first_kind,
    flip,
    load,
    play,
    store,
)
from league_envs.games.chess.moves import MAX_LEGAL, generate

# The columns after the board. CLOCK counts plies since a capture or a pawn move. HISTORY holds a
# 32-bit hash of each position since then, two to a column, at the place that its clock gives.
TURN, STATUS, CLOCK, MOVE_NUMBER, HISTORY = range(BOARD_WIDTH, BOARD_WIDTH + 5)
FEATURE_WIDTH = CLOCK
HISTORY_COLUMNS = 50
STATE_WIDTH = HISTORY + HISTORY_COLUMNS

# The values of STATUS. A player must claim the last two draws; the others end a game by themselves.
(
    ONGOING,
    UNDEALT,
    CHECKMATE,
    STALEMATE,
    INSUFFICIENT_MATERIAL,
    SEVENTY_FIVE_MOVES,
    FIVEFOLD_REPETITION,
    FIFTY_MOVES,
    THREEFOLD_REPETITION,
) = range(9)


@kernel
def step_all(actions: Ints, states: States) -> None:
    """Play each action, in place."""
    scratch = np.empty(MAX_LEGAL, np.int32)
    for row in range(len(states)):
        child, before = states[row], load(states[row])
        if child[STATUS] == UNDEALT:
            continue
        after = play(before, int64(actions[row]))
        store(after, child)
        moved_pawn = before.pawns >> (actions[row] & 63) & 1
        if moved_pawn or count(after.ours) < count(before.theirs):
            child[CLOCK] = 0
            child[HISTORY:] = 0
        else:
            child[CLOCK] += 1
        child[MOVE_NUMBER] += child[TURN]
        child[TURN] ^= 1
        _judge(child, scratch)


@kernel
def legal_all(states: States, found: Ints) -> None:
    for row in range(len(states)):
        n = generate(load(states[row]), found[row]) if states[row, STATUS] == ONGOING else 0
        found[row, n:] = PAD


@kernel
def mark_pieces(states: States, sides: Ints, found: Floats) -> None:
    """Set `found` [B, 6 · 64] to 1 where each side's pieces stand, as that side sees them."""
    for row in range(len(states)):
        board = load(states[row])
        board = board if sides[row] == states[row, TURN] else flip(board)
        pieces = board.ours
        while pieces:
            found[row, 64 * first_kind(board, pieces & -pieces) + lowest(pieces)] = 1
            pieces &= pieces - 1


@kernel
def settle(state: State) -> bool:
    """Finish a state that was set up by hand. False if its mover could capture the king."""
    board = load(state)
    if checkers(flip(board)):
        return False
    if not en_passant_takers(board, board.en_passant):
        state[BOARD_WIDTH - 1] = 0
    _judge(state, np.empty(MAX_LEGAL, np.int32))
    return True


@kernel
def unpack(action: int) -> tuple[int, int, int]:
    """`decode`, for Python."""
    return decode(action)


@kernel
def count_paths(state: State, depth: int) -> int:
    """Perft, for a depth of 1 or more. As is the custom, only a lack of moves ends a path."""
    boards = np.empty((depth, BOARD_WIDTH), np.int64)
    actions = np.empty((depth, MAX_LEGAL), np.int32)
    untried = np.zeros(depth, np.int64)
    board, level, total = load(state), 0, 0
    while True:
        store(board, boards[level])
        untried[level] = generate(board, actions[level])
        if level == depth - 1:
            total += untried[level]
            untried[level] = 0
        while untried[level] == 0:
            level -= 1
            if level < 0:
                return total
        untried[level] -= 1
        board = play(load(boards[level]), int64(actions[level, untried[level]]))
        level += 1


@helper
def _judge(state: State, scratch: Ints) -> None:
    """Set the status, and add the position to the history."""
    board = load(state)
    occurrences = _remember(state, position_hash(board))
    if generate(board, scratch) == 0:
        state[STATUS] = CHECKMATE if checkers(board) else STALEMATE
    elif is_insufficient(board):
        state[STATUS] = INSUFFICIENT_MATERIAL
    elif state[CLOCK] >= 150:
        state[STATUS] = SEVENTY_FIVE_MOVES
    elif occurrences >= 5:
        state[STATUS] = FIVEFOLD_REPETITION
    elif state[CLOCK] >= 100:
        state[STATUS] = FIFTY_MOVES
    else:
        state[STATUS] = THREEFOLD_REPETITION if occurrences >= 3 else ONGOING


@helper
def _remember(state: State, key: int) -> int:
    """Record a position's hash, and count how often it has now occurred."""
    earlier, shift = state[CLOCK] >> 1, 32 * (state[CLOCK] & 1)
    occurrences = 1
    for column in range(HISTORY, HISTORY + min(earlier, HISTORY_COLUMNS)):
        occurrences += state[column] >> shift & 0xFFFFFFFF == key
    column = HISTORY + earlier % HISTORY_COLUMNS
    state[column] = state[column] & ~(0xFFFFFFFF << shift) | key << shift
    return occurrences


@helper
def position_hash(board: Board) -> int:
    """32 bits, never zero. A false draw would need two collisions within fifty moves."""
    key = 0
    for members in board:
        key ^= members
        key = (key ^ shift_down(key, 32)) * 0x2545F4914F6CDD1D
        key ^= shift_down(key, 29)
    return shift_down(key * 0x2545F4914F6CDD1D, 32) | 1


@helper
def is_insufficient(board: Board) -> bool:
    if board.pawns | board.rooks | board.queens:
        return False
    if board.knights:
        return count(board.knights | board.bishops) == 1
    return board.bishops & LIGHT_SQUARES == 0 or board.bishops & ~LIGHT_SQUARES == 0
