"""Which moves are pruned, reduced or extended. `worker.margin` is about half a pawn, as a score."""

import numpy as np

from league.search.alphabeta.ordering import QUIET, THREATENING, rank_of
from league_base.arrays import Record
from league_base.jit import inlined
from league_envs.core.state_rules import ACTION, THREAT, StateRules

_LOGS = np.round(32 * np.log(np.maximum(np.arange(256), 1))).astype(np.int16)
_MOST_FUTILE_DEPTH = 8
_QUIESCENT_MOVES = 3
_BAD_HISTORY = -4000  # For each ply of depth.


@inlined
def is_far_ahead(worker: Record, frame: Record, score: int) -> bool:
    """Reverse futility: so far above beta that no reply within the depth should matter."""
    margin = worker.margin * (6 * (frame.depth - frame.is_improving) + 1) >> 3
    return frame.depth <= _MOST_FUTILE_DEPTH and score - margin >= frame.beta


@inlined
def pass_reduction(worker: Record, frame: Record, score: int) -> int:
    return 3 + frame.depth // 3 + min((score - frame.beta) // (5 * worker.margin // 3), 3)


@inlined
def _lateness(worker: Record, frame: Record) -> int:
    """In 1024ths of a ply."""
    return _LOGS[frame.depth & 255] * _LOGS[frame.number & 255] * worker.reduction >> 6


@inlined
def is_futile(rules: StateRules, worker: Record, frame: Record, move: int, history: int) -> bool:
    """Asked only once some move is known not to lose by force, so no proof rests on pruning."""
    depth = frame.depth
    if depth == 0 and frame.is_threatened:
        return not rank_of(move)
    if depth == 0:
        is_behind = frame.estimate + (5 * worker.margin >> 2) <= frame.alpha
        is_late = frame.number > _QUIESCENT_MOVES
        return is_late or (is_behind and not rules.is_sound(frame.node, move, -1))
    if rank_of(move) or move & THREAT:
        allowance = depth if rank_of(move) else 2 * depth
        return frame.ceiling < QUIET and not rules.is_sound(frame.node, move, allowance)
    reduced = max(0, depth - 1 - (_lateness(worker, frame) >> 10))
    is_late = frame.number > (4 + depth * depth) >> 1 - frame.is_improving
    is_hopeless = frame.estimate + worker.margin * (1 + reduced) <= frame.alpha
    is_hopeless &= reduced < _MOST_FUTILE_DEPTH and not frame.is_threatened
    if is_late or is_hopeless or history < _BAD_HISTORY * depth:
        if frame.ceiling < THREATENING:
            frame.ceiling = min(frame.ceiling, QUIET)  # The rest are later and no better.
        return True
    return not rules.is_sound(frame.node, move, 5 * reduced * reduced >> 4)


@inlined
def extension(worker: Record, frame: Record, child: Record, height: int) -> int:
    """For the only good move, and for a sound threat."""
    if frame.extension and frame.move & ACTION == frame.table_move:
        return frame.extension
    return child.is_threatened != 0 and frame.ceiling >= QUIET and height < 2 * worker.depth


@inlined
def reduction(worker: Record, frame: Record, child: Record, history: int) -> int:
    """A late move is first searched less deeply. The terms are in 1024ths of a ply."""
    total = 950 + _lateness(worker, frame) + 1100 * frame.is_cut + 600 * (1 - frame.is_improving)
    total -= 900 * frame.was_pv + 1000 * (child.is_threatened != 0)
    total -= 1000 * (frame.ceiling >= THREATENING) + (28 * history >> 8)
    return max(0, total >> 10)
