"""Iterative deepening: the root's moves, their aspiration windows, and the loop over nodes."""

from league.search.alphabeta.accumulator import evaluate
from league.search.alphabeta.memory import DECISIVE, INFINITE, MATE, NO_SCORE, ROOT
from league.search.alphabeta.nodes import (
    DESCEND,
    OPEN,
    enter,
    has_move,
    hear,
    needs_more,
    open_moves,
    settle,
    try_next,
    verdict,
)
from league.search.alphabeta.ordering import AS_GIVEN, INDEX_BITS, NONE, UNPICKED, follow_row
from league.search.alphabeta.table import AGES, NO_MOVE
from league_base.arrays import Array, Ints, Record, State
from league_base.jit import helper, kernel
from league_envs.core.game import PAD
from league_envs.core.state_rules import ACTION, StateRules

_FIRST_WINDOW = 16
_LEAST_WINDOWED_DEPTH = 4
# Once a search is so large or so deep, it looks for a mate in three with no pruning at all.
_SHORT_MATE, _NODES_BEFORE_SEEKING, _DEPTH_BEFORE_SEEKING = 5, 500_000, 30


@kernel(_nrt=False)
def begin(
    rules: StateRules, worker: Record, frames: Array, rows: Array, state: State, actions: Ints
) -> None:
    """Set up a search among `actions`, which end at any PAD. Each gets its first score at once."""
    root = frames[ROOT]
    for at in range(len(state)):
        worker.state[at] = state[at]
    worker.salt = rules.load(state, root.node)
    worker.is_selective, worker.has_sought_mate = worker.may_prune, not worker.may_prune
    settle(rules, worker, root, 0)
    worker.searcher, worker.age = root.player, (worker.age + 1) % AGES
    for ply in range(ROOT):
        frames[ply].follow_row = follow_row(rules, root.player ^ ply & 1, rules.num_kinds)
        frames[ply].estimate, frames[ply].move = NO_SCORE, NONE
    estimate = evaluate(rules, worker, frames, rows, ROOT)
    root.estimate = NO_SCORE if root.is_threatened else estimate
    _list_moves(rules, worker, root, actions)
    for slot in range(worker.root_count):
        score = _final_score(rules, worker, frames, worker.root_moves[slot])
        worker.is_final[slot] = score != OPEN
        score = evaluate(rules, worker, frames, rows, ROOT + 1) if score == OPEN else score
        worker.first_scores[slot] = worker.scores[slot] = -score
        worker.bounds[slot], worker.efforts[slot], worker.line_lengths[slot] = INFINITE, 1, 1
        worker.root_lines[slot, 0], worker.ranked[slot] = actions[slot], slot
    _sort(worker, 0, worker.root_count)
    worker.nodes, worker.ply, worker.is_done = worker.root_count, ROOT, False
    worker.depth, worker.rank = 1, 0
    worker.finished_depth = worker.seldepth = worker.steady_depths = 0
    worker.earlier_best, worker.earlier_score = worker.ranked[0], worker.scores[worker.ranked[0]]
    worker.fall = 0
    _aim(worker)
    _open_root(worker, root)


@helper
def _list_moves(rules: StateRules, worker: Record, root: Record, actions: Ints) -> None:
    """Each action with its hints. The game may have left a hopeless one out of its own list."""
    count = 0
    for forcing in (True, False):
        count = rules.moves(root.node, root.moves, count, forcing)
    worker.root_count = 0
    for slot in range(min(len(actions), rules.max_moves)):
        if actions[slot] == PAD:
            break
        worker.root_moves[slot], worker.root_count = actions[slot], slot + 1
        for at in range(count):
            if root.moves[at] & ACTION == actions[slot]:
                worker.root_moves[slot] = root.moves[at]


@helper
def _final_score(rules: StateRules, worker: Record, frames: Array, move: int) -> int:
    """Play the move. OPEN unless it ends the game."""
    child = frames[ROOT + 1]
    rules.play(frames[ROOT].node, move, child.node)
    settle(rules, worker, child, 1)
    score = verdict(rules, worker, frames, ROOT + 1)
    if score != OPEN or has_move(rules, child):
        return score
    return 1 - MATE if child.is_threatened else 0


@kernel(_nrt=False)
def search(
    rules: StateRules, worker: Record, frames: Array, table: Array, rows: Array, until: int
) -> None:
    """Go on until so many nodes in all. How the work is sliced changes nothing."""
    ply, score = worker.ply, OPEN if worker.ply == ROOT else DESCEND
    while not worker.is_done:
        if score == DESCEND:
            if worker.nodes >= until or worker.is_called_back:
                break
            worker.nodes += 1
            score = enter(rules, worker, frames, table, rows, ply)
        elif score == OPEN:
            score = try_next(rules, worker, frames, table, ply)
        elif ply == ROOT:
            _go_on(worker, frames[ROOT], score)
            score = OPEN
        else:
            ply, heard = ply - 1, -score
            score = needs_more(worker, frames, ply, heard)
            if score == OPEN:
                if ply == ROOT:
                    _hear_at_root(worker, frames, heard)
                score = hear(rules, worker, frames, table, ply, heard)
        ply += score == DESCEND
    worker.ply = ply


@helper
def _open_root(worker: Record, root: Record) -> None:
    """The best `lines` are found one by one. Each later move is searched alone, less deeply."""
    is_alone = worker.rank >= worker.lines
    open_moves(root)
    root.count = root.ordered = 1 if is_alone else worker.root_count - worker.rank
    for at in range(root.count):
        root.moves[at] = worker.root_moves[worker.ranked[worker.rank + at]]
        root.order[at] = AS_GIVEN | root.count - at << INDEX_BITS | at
    root.depth = (2 * worker.depth + 2) // 3 if is_alone else worker.depth
    if _seeks_mate(worker):
        root.depth = _SHORT_MATE
    root.alpha, root.beta, root.table_move = worker.low, worker.high, NO_MOVE
    root.is_pv = root.was_pv = root.is_improving = root.has_quiets = True
    root.is_cut, root.ceiling, worker.nodes_before = False, UNPICKED - 1, worker.nodes


@helper
def _seeks_mate(worker: Record) -> bool:
    return worker.is_selective != worker.may_prune


@helper
def _aim(worker: Record) -> None:
    score, worker.window = worker.scores[worker.ranked[worker.rank]], _FIRST_WINDOW
    worker.low, worker.high = score - worker.window, score + worker.window
    if _seeks_mate(worker):
        worker.low, worker.high = MATE - _SHORT_MATE - 1, INFINITE
    elif worker.depth < _LEAST_WINDOWED_DEPTH or abs(score) >= DECISIVE:
        worker.low, worker.high = -INFINITE, INFINITE


@helper
def _hear_at_root(worker: Record, frames: Array, score: int) -> None:
    root, child, place = frames[ROOT], frames[ROOT + 1], worker.rank
    while worker.root_moves[worker.ranked[place]] != root.move:
        place += 1
    slot = worker.ranked[place]
    worker.efforts[slot] += worker.nodes - worker.nodes_before
    worker.nodes_before = worker.nodes
    if score <= root.alpha:
        if not _seeks_mate(worker):
            worker.bounds[slot] = score
        return
    worker.scores[slot] = score
    if worker.rank < worker.lines or score >= DECISIVE:
        worker.bounds[slot] = INFINITE
    worker.line_lengths[slot] = min(child.line_length + 1, worker.root_lines.shape[1])
    for at in range(1, worker.line_lengths[slot]):
        worker.root_lines[slot, at] = child.line[at - 1]
    for at in range(place, worker.rank, -1):
        worker.ranked[at] = worker.ranked[at - 1]
    worker.ranked[worker.rank] = slot


@helper
def _go_on(worker: Record, root: Record, score: int) -> None:
    """To a wider window, the next line or the next depth."""
    if _seeks_mate(worker):
        worker.is_selective = True  # Pruning might lose a mate that only this pass has found.
        worker.is_done = score > max(worker.low, worker.earlier_score) or _is_proven(worker)
        _aim(worker)
    elif worker.low < score < worker.high:
        worker.rank += 1
        wanted = worker.root_count if worker.values_all else min(worker.lines, worker.root_count)
        if worker.rank == wanted:
            _deepen(worker)
        _aim(worker)
    elif abs(score) >= DECISIVE:
        worker.low, worker.high = -INFINITE, INFINITE
    else:
        worker.window *= 2
        if score <= worker.low:
            worker.low = score - worker.window if worker.window < 1000 else -INFINITE
        else:
            worker.high = score + worker.window if worker.window < 1000 else INFINITE
    _open_root(worker, root)


@helper
def _deepen(worker: Record) -> None:
    lines = min(worker.lines, worker.root_count)
    _sort(worker, 0, lines)
    _sort(worker, lines, worker.root_count)
    if lines < worker.root_count and score_of(worker, worker.ranked[lines]) >= DECISIVE:
        _sort(worker, 0, lines + 1)
    best = worker.ranked[0]
    worker.steady_depths = worker.steady_depths + 1 if best == worker.earlier_best else 0
    worker.fall = worker.earlier_score - worker.scores[best]
    worker.earlier_best, worker.earlier_score = best, worker.scores[best]
    worker.finished_depth, worker.depth, worker.rank = worker.depth, worker.depth + 1, 0
    is_proven = _is_proven(worker)
    is_due = worker.nodes >= _NODES_BEFORE_SEEKING or worker.depth > _DEPTH_BEFORE_SEEKING
    if worker.depth > worker.max_depth or worker.nodes >= worker.soft_nodes:
        worker.is_done = True
    elif not worker.has_sought_mate and (is_proven or is_due):
        worker.has_sought_mate, worker.is_selective = True, False
    else:
        worker.is_done = is_proven


@helper
def _is_proven(worker: Record) -> bool:
    """A mate ends the search only at a depth that should have shown a quicker one."""
    last = 0 if worker.values_all else min(worker.lines, worker.root_count) - 1
    plies = MATE - abs(worker.scores[worker.ranked[last]])
    is_wanted = worker.scores[worker.ranked[0]] >= worker.wanted_score
    return is_wanted or worker.finished_depth >= 2 * plies + 2


@helper
def score_of(worker: Record, slot: int) -> int:
    return min(worker.scores[slot], worker.bounds[slot])


@helper
def _sort(worker: Record, start: int, stop: int) -> None:
    for at in range(start + 1, stop):
        slot = worker.ranked[at]
        while at > start and score_of(worker, worker.ranked[at - 1]) < score_of(worker, slot):
            worker.ranked[at] = worker.ranked[at - 1]
            at -= 1
        worker.ranked[at] = slot
