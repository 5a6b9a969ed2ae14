"""Connect Four on bitboards: bit 7 · column + row, with a spare row on top of each column."""

import numpy as np

from league_base.arrays import Floats, Ints, States
from league_base.jit import kernel
from league_envs.core.game import PAD, TERMINAL

COLUMNS, ROWS, STRIDE = 7, 6, 7
CELLS = COLUMNS * ROWS
COLUMN = (1 << ROWS) - 1
BOTTOM = sum(1 << STRIDE * column for column in range(COLUMNS))
BOARD = BOTTOM * COLUMN
DIRECTIONS = (1, STRIDE, STRIDE - 1, STRIDE + 1)

# Columns of a state. OWN holds the discs of the side to move.
OWN, TAKEN, PLY, PLAYER = range(4)


@kernel
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@kernel
def playable(taken: int) -> int:
    return (taken + BOTTOM) & BOARD


@kernel
def has_four(discs: int) -> bool:
    fours = 0
    for shift in DIRECTIONS:
        pairs = discs & discs >> shift
        fours |= pairs & pairs >> 2 * shift
    return fours != 0


@kernel
def threats(discs: int, taken: int) -> int:
    """The empty cells that would complete four of `discs`."""
    cells = 0
    for shift in DIRECTIONS:
        before, beyond = discs << shift, discs >> shift
        cells |= before & discs << 2 * shift & (discs << 3 * shift | beyond)
        cells |= beyond & discs >> 2 * shift & (discs >> 3 * shift | before)
    return cells & BOARD & ~taken


@kernel
def mirror(bits: int) -> int:
    image = 0
    for column in range(COLUMNS):
        image |= (bits >> STRIDE * column & COLUMN) << STRIDE * (COLUMNS - 1 - column)
    return image


@kernel
def legal(states: States) -> Ints:
    moves = np.full((len(states), COLUMNS), PAD, np.int32)
    for row in range(len(states)):
        if states[row, PLAYER] == TERMINAL:
            continue
        count = 0
        for column in range(COLUMNS):
            if not states[row, TAKEN] >> STRIDE * column + ROWS - 1 & 1:
                moves[row, count] = column
                count += 1
    return moves


@kernel
def step(states: States, columns: Ints) -> States:
    children = np.empty_like(states)
    for row in range(len(states)):
        own, taken, ply = states[row, OWN], states[row, TAKEN], states[row, PLY] + 1
        disc = playable(taken) & COLUMN << STRIDE * columns[row]
        children[row, OWN] = own ^ taken
        children[row, TAKEN] = taken | disc
        children[row, PLY] = ply
        children[row, PLAYER] = TERMINAL if has_four(own | disc) or ply == CELLS else ply & 1
    return children


@kernel
def payoff(states: States) -> Floats:
    payoffs = np.zeros(len(states), np.float32)
    for row in range(len(states)):
        if states[row, PLAYER] == TERMINAL and has_four(states[row, OWN] ^ states[row, TAKEN]):
            payoffs[row] = 1 if states[row, PLY] & 1 else -1
    return payoffs


@kernel
def transform(states: States, symmetries: Ints) -> States:
    images = states.copy()
    for row in range(len(states)):
        if symmetries[row]:
            images[row, OWN] = mirror(states[row, OWN])
            images[row, TAKEN] = mirror(states[row, TAKEN])
    return images
