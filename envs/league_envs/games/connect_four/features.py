"""What the networks and the diversity reward see of a Connect Four position."""

from itertools import product

import numpy as np

from league_base.arrays import Floats, Ints, States
from league_base.jit import kernel
from league_envs.core.game import PAD
from league_envs.games.connect_four.general_features import (
    MAX_GENERAL_PATTERNS,
    NUM_GENERAL_PATTERNS,
    add_general_patterns,
)
from league_envs.games.connect_four.rules import (
    BOARD,
    CELLS,
    COLUMN,
    COLUMNS,
    OWN,
    PLY,
    ROWS,
    STRIDE,
    TAKEN,
    count_bits,
    playable,
    threats,
)

_EMPTY, _PLAYABLE, _MINE, _THEIRS = range(4)
_BITS = COLUMNS * STRIDE

# [69, 4] the cells of each line of four.
LINES = np.array(
    [
        [STRIDE * (column + across * i) + row + up * i for i in range(4)]
        for across, up in ((0, 1), (1, 0), (1, 1), (1, -1))
        for column in range(COLUMNS - 3 * across)
        for row in range(ROWS)
        if 0 <= row + 3 * up < ROWS
    ],
    dtype=np.uint8,
)


def _number_line_patterns() -> Ints:
    """[69 · 256] a number for each filling of each line that one side has begun and can finish.

    Other lines get none: a blocked line cannot matter, and the heights imply the untouched ones.
    """
    fillings = np.array(list(product(range(4), repeat=4)))
    is_open = (fillings == _MINE).any(axis=1) != (fillings == _THEIRS).any(axis=1)
    is_open &= (fillings < _MINE).any(axis=1)
    floats = ((fillings[None] == _EMPTY) & (LINES % STRIDE == 0)[:, None]).any(axis=2)
    is_kept = is_open & ~floats
    level = np.minimum(fillings, _MINE)
    is_stacked = (level[:, 1:] == np.where(level[:, :-1] == _MINE, level[:, 1:], _EMPTY)).all(1)
    is_kept[LINES[:, 1] - LINES[:, 0] == 1] &= is_stacked
    return np.where(is_kept.ravel(), is_kept.cumsum() - 1, PAD).astype(np.int32)


_LINE_PATTERNS = _number_line_patterns()
# Who wins a fight for the last cells depends on the rows of the threats and on who moved first,
# so the patterns of threats and heights come in two sets, one for each player to move.
_THREATS = int(_LINE_PATTERNS.max()) + 1
_HEIGHTS = _THREATS + 2 * 3 * 2 * _BITS
_GENERAL = _HEIGHTS + 2 * COLUMNS * (ROWS + 1)
NUM_PATTERNS = _GENERAL + NUM_GENERAL_PATTERNS
_MAX_PATTERNS = len(LINES) + CELLS + COLUMNS + MAX_GENERAL_PATTERNS + 1

_TACTICS = 2 * _BITS
NUM_MOVE_PATTERNS = _TACTICS + 16 * 9


@kernel
def patterns(states: States) -> Ints:
    found = np.full((len(states), _MAX_PATTERNS), PAD, np.int32)
    fill = np.empty(_BITS, np.uint8)
    for row in range(len(states)):
        own, taken, parity = states[row, OWN], states[row, TAKEN], states[row, PLY] & 1
        low_bits = playable(taken) | own ^ taken
        for cell in range(_BITS):
            fill[cell] = (taken >> cell & 1) << 1 | low_bits >> cell & 1
        count = 0
        for line in range(len(LINES)):
            code = line
            for i in range(4):
                code = code << 2 | fill[LINES[line, i]]
            # Writing always and advancing only on a hit avoids a branch that cannot be predicted.
            pattern = _LINE_PATTERNS[np.uint64(code)]
            found[row, np.uint64(count)] = pattern
            count += pattern >= 0
        mine, theirs = threats(own, taken), threats(own ^ taken, taken)
        remaining = mine | theirs
        while remaining:
            bit = remaining & -remaining
            remaining ^= bit
            owner = (mine & bit != 0) + 2 * (theirs & bit != 0) - 1
            is_urgent = playable(taken) & bit != 0
            kind = (parity * 3 + owner) * 2 + is_urgent
            found[row, count] = _THREATS + kind * _BITS + count_bits(bit - 1)
            count += 1
        for column in range(COLUMNS):
            height = count_bits(taken >> STRIDE * column & COLUMN)
            found[row, count + column] = (
                _HEIGHTS + (parity * COLUMNS + column) * (ROWS + 1) + height
            )
        add_general_patterns(own, taken, parity, _GENERAL, found[row], count + COLUMNS)
    return found


@kernel
def move_patterns(states: States, legal: Ints) -> Ints:
    """Each move's cell, and what it does: win, block, uncover a threat, make new ones."""
    found = np.empty((len(states), legal.shape[1], 2), np.int32)
    for row in range(len(states)):
        own, taken, parity = states[row, OWN], states[row, TAKEN], states[row, PLY] & 1
        mine, theirs = threats(own, taken), threats(own ^ taken, taken)
        for slot in range(legal.shape[1]):
            if legal[row, slot] == PAD:
                break
            disc = playable(taken) & COLUMN << STRIDE * legal[row, slot]
            above = disc << 1 & BOARD
            made = threats(own | disc, taken | disc) & ~mine
            urgent = min(count_bits(made & playable(taken | disc)), 2)
            later = min(count_bits(made & ~playable(taken | disc)), 2)
            contact = (mine & disc != 0) + 2 * (theirs & disc != 0)
            contact += 4 * (mine & above != 0) + 8 * (theirs & above != 0)
            found[row, slot, 0] = parity * _BITS + count_bits(disc - 1)
            found[row, slot, 1] = _TACTICS + (contact * 3 + urgent) * 3 + later
    return found


@kernel
def planes(states: States) -> Floats:
    """[B, 2, rows, columns] the mover's discs and the opponent's, with the top row first."""
    found = np.empty((len(states), 2, ROWS, COLUMNS), np.float32)
    for index in range(len(states)):
        for side in range(2):
            discs = states[index, OWN] ^ side * states[index, TAKEN]
            for row in range(ROWS):
                for column in range(COLUMNS):
                    found[index, side, row, column] = discs >> STRIDE * column + ROWS - 1 - row & 1
    return found


@kernel
def occupancy(states: States) -> Floats:
    """[B, 24] the discs of the side that has just moved, averaged with their mirror image."""
    found = np.empty((len(states), 4 * ROWS), np.float32)
    for index in range(len(states)):
        discs = states[index, OWN] ^ states[index, TAKEN]
        for column in range(4):
            left, right = discs >> STRIDE * column, discs >> STRIDE * (COLUMNS - 1 - column)
            for row in range(ROWS):
                found[index, column * ROWS + row] = 0.5 * ((left >> row & 1) + (right >> row & 1))
    return found
