"""Which move to try next, and the histories that learn it. Moves are generated only as needed.

A move's key is its priority above its index, and each pick takes the largest below the last.
"""

from numba import int64, uint64

from league.search.alphabeta.memory import TRIED
from league.search.alphabeta.table import NO_MOVE
from league.search.alphabeta.vectors import KEYS_AT_ONCE, largest_below
from league_base.arrays import Array, Record
from league_base.jit import inlined
from league_envs.core.state_rules import (
    ACTION,
    KIND_SHIFT,
    MOST_KINDS,
    MOST_RANKS,
    RANK_SHIFT,
    THREAT,
    StateRules,
)

INDEX_BITS = 9
# The bands of keys, from the last to be tried. A history moves a key only within its band.
UNSOUND, QUIET, THREATENING, KILLER, FORCING, AS_GIVEN, UNPICKED = (n << 27 for n in range(1, 8))
_MIDDLE = 1 << 17
_INDEX = (1 << INDEX_BITS) - 1
_MOST_HISTORY = 1 << 14
NONE = -1


@inlined
def rank_of(move: int) -> int:
    return move >> RANK_SHIFT & MOST_RANKS - 1


@inlined
def kind_of(move: int) -> int:
    return move >> KIND_SHIFT & MOST_KINDS - 1


@inlined
def follow_row(rules: StateRules, player: int, kind: int) -> int:
    """Where the histories of the moves after this kind begin. Kind `num_kinds` is no move."""
    return 2 * (player * (rules.num_kinds + 1) + kind) * rules.num_kinds


@inlined
def _rows(rules: StateRules, frames: Array, ply: int) -> tuple[int, int]:
    """For a reply to the opponent's last move, and for a sequel to one's own."""
    mask = (1 << 30) - 1  # It shows the compiler that no index is negative.
    return frames[ply - 1].follow_row & mask, frames[ply - 2].follow_row + rules.num_kinds & mask


@inlined
def quiet_history(rules: StateRules, worker: Record, frames: Array, ply: int, move: int) -> int:
    reply, sequel = _rows(rules, frames, ply)
    total = worker.history[frames[ply].player & 1, move & ACTION]
    total += worker.follow_history[reply + kind_of(move)]
    return total + worker.follow_history[sequel + kind_of(move)]


@inlined
def pick(rules: StateRules, worker: Record, frames: Array, ply: int, wants_quiets: bool) -> int:
    """The next move, or NONE. `frame.ceiling` is then its key."""
    frame = frames[ply]
    while True:
        if frame.count < 0 or frame.ceiling == UNPICKED:
            move = _open(rules, frame, wants_quiets)
            if move != NONE:
                return move
        key, needs_quiets = 0, frame.ceiling < FORCING
        if needs_quiets and not frame.has_quiets:
            frame.count = rules.moves(frame.node, frame.moves, frame.count, False)
            frame.has_quiets = True
        if frame.ordered < frame.count:
            _order(rules, worker, frames, ply, needs_quiets)
        for start in range(0, frame.ordered, KEYS_AT_ONCE):
            key = max(key, largest_below(frame.order, start, frame.ordered, frame.ceiling))
        if key < FORCING and not needs_quiets:
            if not wants_quiets:
                return NONE
            frame.ceiling = FORCING - 1
            continue
        if not key:
            return NONE
        frame.ceiling, move = key, frame.moves[key & _INDEX]
        if move & ACTION == frame.table_move:
            continue
        is_doubted = THREATENING <= key < KILLER or FORCING <= key < AS_GIVEN
        if not (is_doubted and worker.is_selective) or rules.is_sound(frame.node, move, 0):
            return move
        frame.order[key & _INDEX] = (UNSOUND if key >= FORCING else 0) | key & UNSOUND - 1


@inlined
def _order(rules: StateRules, worker: Record, frames: Array, ply: int, quiets_too: bool) -> None:
    frame, player = frames[ply], frames[ply].player & 1
    start, stop, killer = frame.ordered & _INDEX, frame.count & _INDEX, frame.killer
    while start < stop and rank_of(frame.moves[start & _INDEX]):
        move = frame.moves[start & _INDEX]
        gain = 4096 * rank_of(move) + (
            worker.forcing_history[player, rank_of(move), kind_of(move)] >> 2
        )
        frame.order[start & _INDEX] = FORCING | _MIDDLE + gain << INDEX_BITS | start
        start += 1
    reply, sequel = _rows(rules, frames, ply)
    frame.ordered = stop = stop if quiets_too else start
    for at in range(uint64(start), uint64(stop)):
        move = frame.moves[at]
        history = (
            worker.history[player, move & ACTION] + worker.follow_history[reply + kind_of(move)]
        )
        history += worker.follow_history[sequel + kind_of(move)]
        band = KILLER if move == killer else QUIET + (move & THREAT != 0) * (THREATENING - QUIET)
        frame.order[at] = band | _MIDDLE + history << INDEX_BITS | int64(at)


@inlined
def _open(rules: StateRules, frame: Record, wants_quiets: bool) -> int:
    """Generate the forcing moves, and find the table's move if it is legal."""
    if frame.count < 0:
        frame.count = rules.moves(frame.node, frame.moves, 0, True)
        frame.ordered = frame.has_quiets = 0
    frame.ceiling, at = UNPICKED - 1, 0
    while frame.table_move != NO_MOVE:
        while at < frame.count:
            if frame.moves[at & _INDEX] & ACTION == frame.table_move:
                return frame.moves[at & _INDEX]
            at += 1
        if frame.has_quiets or not wants_quiets:
            break
        frame.count = rules.moves(frame.node, frame.moves, frame.count, False)
        frame.has_quiets = True
    return NONE


@inlined
def note_tried(frame: Record) -> None:
    if frame.tried_count < TRIED:
        frame.tried[frame.tried_count & TRIED - 1] = frame.move
        frame.tried_count += 1


@inlined
def reward_cutoff(rules: StateRules, worker: Record, frames: Array, ply: int) -> None:
    """The move that refuted gains, and those that were tried before it lose."""
    frame = frames[ply]
    best, bonus = frame.best_move, min(250 * frame.depth - 100, 2400)
    if not rank_of(best):
        frame.killer = best
    for at in range(frame.tried_count + 1):
        move = best if at == frame.tried_count else frame.tried[at]
        if rank_of(move) or not rank_of(best):
            _adjust(rules, worker, frames, ply, move, bonus if move == best else -bonus)


@inlined
def _adjust(
    rules: StateRules, worker: Record, frames: Array, ply: int, move: int, bonus: int
) -> None:
    player, kind = frames[ply].player & 1, kind_of(move)
    rank = rank_of(move)
    if rank:
        old = worker.forcing_history[player, rank, kind]
        worker.forcing_history[player, rank, kind] = _moved(old, bonus)
        return
    worker.history[player, move & ACTION] = _moved(worker.history[player, move & ACTION], bonus)
    for row in _rows(rules, frames, ply):
        worker.follow_history[row + kind] = _moved(worker.follow_history[row + kind], bonus)


@inlined
def _moved(history: int, bonus: int) -> int:
    """It nears its limit ever more slowly."""
    return history + bonus - history * abs(bonus) // _MOST_HISTORY
