"""Where things are in a state, and the fixed geometry of each board size.

A state is a header, the survey, three bitboards (Black, White, and every point that has held a
stone), a hash of the board after each ply, and the rules that the game is played by. Networks read
only the header and the survey.
Action row · size + column is a point, counted from A1; action size² is a pass.
"""

import math
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Ints, State, States
from league_envs.games.go.bitboard import STRIDE_OF_WORDS

BLACK, WHITE, NOBODY = 0, 1, -1

# The header. AREA is Black's area less White's, and KOMI what White gets against it in half points.
MOVER, PASSES, PLIES, KOMI, AREA, LAST, SECOND_LAST = range(7)
HEADER = 7

# The words from `rules_at` on: flags, the stated komi in half points, White's points for a
# handicap, and the stones that Black and White have captured. KOMI follows from these.
FLAGS, STATED_KOMI, BONUS, PRISONERS = range(4)
_RULE_WORDS = 5
# With no flag: positional superko, no suicide, and area with every stone alive.
SITUATIONAL_KO, SIMPLE_KO, DEAD_STONES_REMOVED, TERRITORY = 1, 2, 4, 8
HANDICAP_BONUS, FIRST_STONE_FREE, SUICIDE_ALLOWED = 16, 32, 64

# Seen as bytes, a state is rows of one byte a point. The header fills row 0, and the next five are
# the survey, from the mover's side. The pass stands for the edge of the board.
KIND, TACTIC, OWNER, MY_REACH, THEIR_REACH = range(1, 6)

# KIND and OWNER
EMPTY, MINE, THEIRS, EDGE = range(4)

# A stone's TACTIC is SIZES · its string's liberty class + its size class (1, 2-3, more).
CAUGHT_IN_ATARI, IN_ATARI, CAUGHT_WITH_TWO, TWO, THREE, FOUR, MANY = range(7)
LIBERTY_CLASSES, SIZES = 7, 3

# An empty point's TACTIC is what a stone there would do. A suicide that the rules allow counts as
# a SELF_ATARI, the nearest thing that networks know. Its low bits are one of these:
SUICIDE, REPEATS, LONE_SELF_ATARI, SELF_ATARI, GETS_TWO, GETS_THREE, GETS_FOUR, GETS_MANY = range(8)
OUTCOME = 7
# and its high bits are flags. CAPTURES_MORE goes with CAPTURES.
CAPTURES, CAPTURES_MORE, STARTS_LADDER, JOINS, SPLITS = 8, 16, 32, 64, 128

# A stone's own side's REACH is its cluster's health. An empty point's is 0 with no stone of that
# side in range, else 1 + GRADES · (steps to the nearest stone - 1) + the grade of its health.
HEALTHS, GRADES, RANGE = 10, 4, 3
REACHES = 1 + GRADES * RANGE


class Layout(NamedTuple):
    points: int
    span: int  # bytes in a row
    words: int  # in a bitboard
    state_width: int
    max_plies: int
    stones_at: int
    hashes_at: int
    rules_at: int
    on_board: tuple[int, ...]  # the words of the bitboard of every point
    bit_of: Ints  # [points]
    point_of: Array  # [64 · words] uint16


def make_layout(size: int) -> Layout:
    words, stride = next(item for item in STRIDE_OF_WORDS.items() if size < item[1])
    points = size * size
    rows, columns = np.divmod(np.arange(points), size)
    bit_of = ((rows + 1) * stride + columns + 1).astype(np.int32)
    point_of = np.full(64 * words, points, dtype=np.uint16)
    point_of[bit_of] = np.arange(points)
    on_board = tuple(np.packbits(point_of < points, bitorder="little").view(np.int64).tolist())
    row_words, max_plies = max(HEADER, points // 8 + 1), max(2 * points, 128)
    stones_at = row_words * (THEIR_REACH + 1)
    hashes_at = stones_at + 3 * words
    rules_at = hashes_at + max_plies + 1
    width = row_words * math.ceil((rules_at + _RULE_WORDS) / row_words)
    sizes = points, 8 * row_words, words, width, max_plies, stones_at, hashes_at, rules_at
    return Layout(*sizes, on_board, bit_of, point_of)


def analysis_of(states: States, layout: Layout) -> Array:
    """[B, rows, span] the states as bytes, to be indexed by state, field and point."""
    return states.view(np.uint8).reshape(
        len(states), 8 * states.shape[1] // layout.span, layout.span
    )


def colours_of(state: State, layout: Layout) -> Array:
    """[points] BLACK, WHITE or NOBODY."""
    kinds = analysis_of(np.ascontiguousarray(state)[None], layout)[0, KIND, : layout.points]
    return np.array([NOBODY, state[MOVER], 1 - state[MOVER]])[kinds]


def is_over(states: States, layout: Layout) -> Array:
    return (states[..., PASSES] > 1) | (states[..., PLIES] == layout.max_plies)


def symmetric_images(size: int) -> Ints:
    """[8, size² + 1] what each action becomes under each rotation and reflection."""
    grid = np.arange(size * size).reshape(size, size)
    turned = [np.rot90(side, turns).ravel() for side in (grid, grid.T) for turns in range(4)]
    return np.array([[*image, size * size] for image in turned], dtype=np.int32)
