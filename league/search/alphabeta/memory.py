"""What one thread of search works in. As records, it reaches a kernel as a single pointer.

A score is for the side to move: SCALE · atanh(value), or MATE less the plies to the end.
"""

from functools import cache
from typing import Any

import numpy as np

from league.search.alphabeta.vectors import KEYS_AT_ONCE
from league_base.arrays import Array
from league_envs.core.state_rules import StateRules

SCALE = 400
MATE, INFINITE = 31_000, 32_000
DECISIVE = MATE - 1000  # Only a proof gets past it.
MOST_ESTIMATE = 4000
NO_SCORE = -INFINITE - 1

ROOT = 2  # The root's frame. Those before it stand for moves that nobody made.
MAX_HEIGHT = 120
MAX_DEPTH = 100
LINE = 48
TRIED = 32

_FRAME_NUMBERS = (
    "key table_key player clock is_threatened has_sums depth alpha beta best best_move "
    "is_pv is_cut is_improving was_pv estimate "
    "table_move table_score table_depth table_bound killer "
    "count ordered has_quiets ceiling number tried_count line_length "
    "move follow_row waiting new_depth child_depth extension "
    "probe excluded plies_without_pass full_depth full_alpha full_beta"
)
_WORKER_NUMBERS = (
    "ply nodes salt age searcher margin reduction "
    "may_prune is_selective has_sought_mate is_done is_called_back "
    "root_count lines values_all max_depth wanted_score soft_nodes depth finished_depth seldepth "
    "rank window low high nodes_before steady_depths earlier_best earlier_score fall"
)


def _record(arrays: list[tuple[Any, ...]], numbers: str) -> np.dtype:
    """The first arrays, which vectors read, begin on cache lines."""
    fields = [*arrays, *((name, np.int64) for name in numbers.split())]
    spare = -np.dtype(fields, align=True).itemsize % 64 or 64
    return np.dtype([*fields, ("spare", np.uint8, (spare,))], align=True)


@cache
def frame_type(rules: StateRules, width: int) -> np.dtype:
    """One ply of the line that is being searched."""
    room = -(-rules.max_moves // KEYS_AT_ONCE) * KEYS_AT_ONCE
    arrays = [
        ("sums", np.int16, (2, width)),  # The accumulator, by side.
        ("order", np.int32, (room,)),
        ("moves", np.int32, (room,)),
        ("tried", np.int32, (TRIED,)),
        ("line", np.uint16, (LINE,)),
        ("node", np.int64, (rules.width,)),
        ("planes", np.int64, (rules.num_planes,)),
        ("views", np.int64, (2,)),
    ]
    return _record(arrays, _FRAME_NUMBERS)


@cache
def worker_type(rules: StateRules, width: int, actions: int, state_width: int) -> np.dtype:
    """Its member's head, what it has learned of moves, and the root's moves by slot."""
    kinds, moves = rules.num_kinds, rules.max_moves
    arrays = [
        ("bias", np.int16, (1, width)),
        ("head", np.int16, (2 * rules.num_phases * 2, width)),  # by turn, phase and side
        ("offsets", np.float32, (2 * rules.num_phases,)),
        ("scale", np.float32),
        ("inputs", np.uint16, rules.views.shape),
        ("history", np.int16, (2, actions)),
        ("follow_history", np.int16, (2 * 2 * (kinds + 1) * kinds,)),
        ("forcing_history", np.int16, (2, 16, kinds)),
        ("state", np.int64, (state_width,)),
        ("root_moves", np.int32, (moves,)),
        ("ranked", np.int32, (moves,)),
        ("is_final", np.uint8, (moves,)),  # Whether the move ends the game.
        ("first_scores", np.int32, (moves,)),  # By the network alone.
        ("scores", np.int32, (moves,)),  # From each move's last search with an open window.
        ("bounds", np.int32, (moves,)),  # Upper bounds, from any search since.
        ("efforts", np.int64, (moves,)),
        ("line_lengths", np.int32, (moves,)),
        ("root_lines", np.uint16, (moves, LINE)),
    ]
    return _record(arrays, _WORKER_NUMBERS)


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
