"""One node of principal variation search: entering it, leaving it, and its moves in between.

The search keeps its own stack, so it can pause at any node. Each step here gives the node's score,
or OPEN if it has moves left to try, or DESCEND once it has set up the next frame.
"""

from league.search.alphabeta.accumulator import evaluate
from league.search.alphabeta.memory import (
    DECISIVE,
    INFINITE,
    LINE,
    MATE,
    MAX_HEIGHT,
    NO_SCORE,
    ROOT,
)
from league.search.alphabeta.ordering import (
    NONE,
    UNPICKED,
    follow_row,
    kind_of,
    note_tried,
    pick,
    quiet_history,
    rank_of,
    reward_cutoff,
)
from league.search.alphabeta.selectivity import (
    extension,
    is_far_ahead,
    is_futile,
    pass_reduction,
    reduction,
)
from league.search.alphabeta.table import (
    EXACT,
    LOWER,
    NO_MOVE,
    UPPER,
    expect,
    look_up,
    remember,
)
from league_base.arrays import Array, Record
from league_base.bits import mix
from league_base.jit import helper, inlined
from league_envs.core.state_rules import ACTION, DRAWN, LOST, UNDECIDED, StateRules

OPEN, DESCEND = INFINITE + 1, INFINITE + 2
_PASS, _NULL_WINDOW, _FULL_WINDOW = range(3)  # What a frame is waiting for.
_NO_PROBE, _SINGULAR, _VERIFYING = range(3)  # A shallower search of the same frame.
_CLOCK_MATTERS = 20  # Plies before the draw, from which the table tells clocks apart.
_LEAST_SINGULAR_DEPTH, _LEAST_VERIFIED_DEPTH = 7, 8


@inlined
def settle(rules: StateRules, worker: Record, frame: Record, height: int) -> None:
    """Fill in what follows from the frame's node."""
    frame.key, frame.clock = rules.key(frame.node), rules.clock(frame.node)
    frame.player, frame.is_threatened = rules.player(frame.node), rules.is_threatened(frame.node)
    frame.has_sums = False
    # A search without pruning must not trust the entries of one with it.
    frame.table_key = (
        frame.key ^ worker.is_selective ^ (worker.salt if frame.clock >= height else 0)
    )
    if frame.clock + _CLOCK_MATTERS > rules.draw_clock:
        frame.table_key ^= mix(frame.clock, 0x2545F4914F6CDD1D)


@inlined
def verdict(rules: StateRules, worker: Record, frames: Array, ply: int) -> int:
    """By the rules. What has recurred since the root could be repeated again, so it is a draw."""
    frame, height = frames[ply], ply - ROOT
    outcome = rules.outcome(frame.node)
    if outcome != UNDECIDED:
        return 0 if outcome == DRAWN else height - MATE if outcome == LOST else MATE - height
    if frame.clock < 4:
        return OPEN
    if frame.clock >= rules.draw_clock:
        return height - MATE if frame.is_threatened and not has_move(rules, frame) else 0
    for back in range(4, min(frame.clock, height - 1) + 1, 2):
        if frames[ply - back].key == frame.key:
            return 0
    may_be_third = worker.salt and frame.clock >= height
    return 0 if may_be_third and rules.occurrences(frame.node, worker.state) >= 2 else OPEN


@helper
def has_move(rules: StateRules, frame: Record) -> bool:
    count = 0
    for forcing in (False, True):
        count = count or rules.moves(frame.node, frame.moves, 0, forcing)
    return count > 0


@inlined
def enter(
    rules: StateRules, worker: Record, frames: Array, table: Array, rows: Array, ply: int
) -> int:
    frame, height = frames[ply], ply - ROOT
    frame.line_length = 0
    score = verdict(rules, worker, frames, ply)
    if score != OPEN:
        return score
    frame.alpha, frame.beta = max(frame.alpha, height - MATE), min(frame.beta, MATE - height - 1)
    if frame.alpha >= frame.beta:
        return frame.alpha
    frame.estimate = score = NO_SCORE
    if not frame.is_threatened or height >= MAX_HEIGHT:  # Meanwhile the table's entry arrives.
        frame.estimate = score = _estimate(rules, worker, frames, rows, ply)
        if height >= MAX_HEIGHT or (frame.depth == 0 and score >= frame.beta):
            return score
    look_up(rules, table, frame, height)
    if _table_decides(worker, frame):
        return frame.table_score
    if frame.is_pv:
        worker.seldepth = max(worker.seldepth, height)
    if worker.is_selective and not frame.is_threatened and _table_improves(frame, score):
        score = frame.table_score
    open_moves(frame)
    if frame.depth > 0:
        frames[ply + 1].killer = NONE
        before = frames[ply - 2]
        frame.is_improving = frame.estimate > before.estimate
        # One zugzwang often leads to another, so a pass must not verify a pass.
        is_verifying = before.probe == _VERIFYING
        frame.plies_without_pass = before.depth if is_verifying else before.plies_without_pass - 2
        return (
            _prune_node(rules, worker, frames, table, ply, score) if worker.is_selective else OPEN
        )
    if not frame.is_threatened:  # Quiescence: the mover may stand on the estimate.
        frame.best, frame.alpha = score, max(frame.alpha, score)
    return score if score >= frame.beta else OPEN


@inlined
def open_moves(frame: Record) -> None:
    frame.count, frame.probe, frame.excluded, frame.extension = -1, _NO_PROBE, NO_MOVE, 0
    _rewind(frame)


@inlined
def _rewind(frame: Record) -> None:
    frame.best, frame.best_move, frame.ceiling = -INFINITE, NO_MOVE, UNPICKED
    frame.number = frame.tried_count = 0


@inlined
def _table_decides(worker: Record, frame: Record) -> bool:
    if frame.is_pv or frame.table_depth < frame.depth:
        return False
    if not worker.is_selective and frame.table_depth != frame.depth:
        return False
    return frame.table_bound & (LOWER if frame.table_score >= frame.beta else UPPER) != 0


@inlined
def _table_improves(frame: Record, estimate: int) -> bool:
    is_bound = frame.table_bound & (LOWER if frame.table_score > estimate else UPPER)
    return is_bound != 0 and abs(frame.table_score) < DECISIVE


@inlined
def _estimate(rules: StateRules, worker: Record, frames: Array, rows: Array, ply: int) -> int:
    """It fades as the clock runs toward a draw, so that whoever leads makes progress."""
    score, late = (
        evaluate(rules, worker, frames, rows, ply),
        frames[ply].clock - rules.draw_clock // 5,
    )
    return (
        score - score * late // (2 * rules.draw_clock)
        if late > 0 and worker.is_selective
        else score
    )


@inlined
def _prune_node(
    rules: StateRules, worker: Record, frames: Array, table: Array, ply: int, score: int
) -> int:
    """Give up on a node that is far too good, by its estimate or even after a pass."""
    frame, child = frames[ply], frames[ply + 1]
    if frame.depth >= 4 and frame.table_move == NO_MOVE and (frame.is_pv or frame.is_cut):
        frame.depth -= 1  # With no move to try first, it is cheaper to come back later.
    if frame.is_pv or score < frame.beta or frame.beta <= -DECISIVE:
        return _test_table_move(worker, frame, ply)
    if is_far_ahead(worker, frame, score):
        return (score + frame.beta) // 2
    may_pass = frame.depth > 1 and frames[ply - 1].move != NONE and frame.plies_without_pass <= 0
    if not may_pass or not rules.pass_turn(frame.node, child.node):
        return _test_table_move(worker, frame, ply)
    frame.move, frame.waiting = NONE, _PASS
    frame.follow_row = follow_row(rules, frame.player, rules.num_kinds)
    settle(rules, worker, child, ply + 1 - ROOT)
    expect(table, child.table_key)
    depth = frame.depth - pass_reduction(worker, frame, score)
    return _descend(frame, child, depth, frame.beta - 1, False)


@inlined
def _test_table_move(worker: Record, frame: Record, ply: int) -> int:
    """Begin to find out whether it is the only good move, by searching all the others."""
    if frame.depth < _LEAST_SINGULAR_DEPTH or ply - ROOT >= 2 * worker.depth:
        return OPEN
    is_trusted = frame.table_bound & LOWER and frame.table_depth >= frame.depth - 3
    if is_trusted and frame.table_move != NO_MOVE and abs(frame.table_score) < DECISIVE:
        frame.excluded = frame.table_move
        target = frame.table_score - worker.margin * frame.depth // 56
        _begin_probe(frame, _SINGULAR, (frame.depth - 1) // 2, target)
    return OPEN


@inlined
def _begin_probe(frame: Record, probe: int, depth: int, beta: int) -> None:
    frame.probe, frame.full_depth = probe, frame.depth
    frame.full_alpha, frame.full_beta = frame.alpha, frame.beta
    frame.depth, frame.alpha, frame.beta = depth, beta - 1, beta


@inlined
def _end_probe(worker: Record, frame: Record) -> int:
    score, target, probe = frame.best, frame.beta, frame.probe
    frame.depth, frame.alpha, frame.beta = frame.full_depth, frame.full_alpha, frame.full_beta
    frame.probe, frame.excluded = _NO_PROBE, NO_MOVE
    if score >= target and target >= frame.beta:
        return score
    if probe == _SINGULAR and score < target:
        frame.extension = 1 + (not frame.is_pv and score < target - (3 * worker.margin >> 2))
    elif probe == _SINGULAR and frame.table_score >= frame.beta:
        frame.extension = -1
    _rewind(frame)
    return OPEN


@inlined
def _descend(frame: Record, child: Record, depth: int, alpha: int, is_cut: bool) -> int:
    frame.child_depth = child.depth = max(depth, 0)
    child.is_pv, child.is_cut = frame.waiting == _FULL_WINDOW, is_cut
    child.alpha, child.beta = -frame.beta if child.is_pv else -alpha - 1, -alpha
    return DESCEND


@inlined
def try_next(rules: StateRules, worker: Record, frames: Array, table: Array, ply: int) -> int:
    frame, child = frames[ply], frames[ply + 1]
    while True:
        move = pick(rules, worker, frames, ply, frame.depth > 0 or frame.is_threatened != 0)
        if move == NONE:
            return _leave(rules, worker, frames, table, ply, False)
        if move & ACTION == frame.excluded:
            continue
        frame.number += 1
        history = 0 if rank_of(move) else quiet_history(rules, worker, frames, ply, move)
        may_prune = worker.is_selective and ply > ROOT and frame.best > -DECISIVE
        if not may_prune or not is_futile(rules, worker, frame, move, history):
            break
    rules.play(frame.node, move, child.node)
    settle(rules, worker, child, ply + 1 - ROOT)
    expect(table, child.table_key)
    frame.move, frame.follow_row = move, follow_row(rules, frame.player, kind_of(move))
    frame.new_depth = depth = frame.depth - 1
    if worker.is_selective and depth >= 0:
        frame.new_depth = depth = depth + extension(worker, frame, child, ply - ROOT)
        if frame.number > 1 + frame.is_pv and depth > 1:
            depth = max(1, depth - reduction(worker, frame, child, history))
    is_full = frame.is_pv and not frame.probe and (frame.number == 1 or frame.depth == 0)
    frame.waiting = _FULL_WINDOW if is_full else _NULL_WINDOW
    is_cut = not is_full and (depth < frame.new_depth or not frame.is_cut)
    return _descend(frame, child, depth, frame.alpha, is_cut)


@inlined
def needs_more(worker: Record, frames: Array, ply: int, score: int) -> int:
    """DESCEND if a move that did well is to be searched again, more deeply or more exactly."""
    frame, child = frames[ply], frames[ply + 1]
    if frame.waiting != _NULL_WINDOW or score <= frame.alpha:
        return OPEN
    if frame.child_depth < frame.new_depth:
        return _descend(frame, child, frame.new_depth, frame.alpha, not frame.is_cut)
    if frame.is_pv and not frame.probe:
        frame.waiting = _FULL_WINDOW
        return _descend(frame, child, frame.new_depth, frame.alpha, False)
    return OPEN


@inlined
def hear(
    rules: StateRules, worker: Record, frames: Array, table: Array, ply: int, score: int
) -> int:
    """Take in the last move's score."""
    frame = frames[ply]
    if frame.waiting == _PASS:
        if score < frame.beta:
            return _test_table_move(worker, frame, ply)
        if frame.depth < _LEAST_VERIFIED_DEPTH:
            return score if score < DECISIVE else frame.beta
        _begin_probe(frame, _VERIFYING, max(1, frame.child_depth), frame.beta)  # For zugzwang.
        return OPEN
    frame.best = max(frame.best, score)
    if score > frame.alpha:
        frame.best_move = frame.move
        if frame.is_pv and not frame.probe:
            _extend_line(frame, frames[ply + 1])
        if score >= frame.beta:
            return _leave(rules, worker, frames, table, ply, True)
        frame.alpha = score
    else:
        note_tried(frame)
    return OPEN


@inlined
def _extend_line(frame: Record, child: Record) -> None:
    frame.line[0], frame.line_length = frame.move & ACTION, min(child.line_length + 1, LINE)
    for at in range(1, frame.line_length):
        frame.line[at] = child.line[at - 1]


@inlined
def _leave(
    rules: StateRules, worker: Record, frames: Array, table: Array, ply: int, is_cutoff: bool
) -> int:
    frame, height = frames[ply], ply - ROOT
    if is_cutoff and frame.depth > 0:
        reward_cutoff(rules, worker, frames, ply)
    if frame.probe:
        return _end_probe(worker, frame)
    score = frame.best
    if score == -INFINITE:
        score = height - MATE if frame.is_threatened else 0
    if ply == ROOT:  # Its moves may be only some of the position's.
        return score
    has_best = frame.best_move != NO_MOVE
    bound = LOWER if is_cutoff else EXACT if has_best and frame.is_pv else UPPER
    remember(table, frame, score, bound, height, worker.age)
    return score
