"""The network in search: each side's sum of input rows follows the planes, bit by changed bit."""

from typing import NamedTuple

from numba import float32, int64

from league.search.alphabeta.memory import MOST_ESTIMATE, ROOT
from league.search.alphabeta.vectors import add_row, load_row, store_row, weighted_squares
from league_base.arrays import Array, Floats, Record
from league_base.bits import lowest
from league_base.jit import helper, inlined
from league_envs.core.state_rules import StateRules


class QuantisedNetwork(NamedTuple):
    """A member has one head for its own turns, and one for its opponent's."""

    rows: Array  # [inputs, width] int16
    biases: Array  # [M, 1, width] int16, with each member's latent
    heads: Array  # [M, turns · phases · 2, width] int16, for the mover's sum and the other's
    offsets: Floats  # [M, turns · phases] in scores
    scales: Floats  # [M] from a head's sum to a score


@inlined
def evaluate(rules: StateRules, worker: Record, frames: Array, rows: Array, ply: int) -> int:
    """Sums are brought up to date only here, since many nodes never need them."""
    stale = ply
    while stale > ROOT and not frames[stale - 1].has_sums:
        stale -= 1
    for at in range(stale, ply + 1):
        _update(rules, worker, frames[at - 1], frames[at], rows)
    frame = frames[ply]
    mover = frame.player & 1
    head = (mover ^ worker.searcher) * rules.num_phases + rules.phase(frame.node) & 0xFFFF
    total = weighted_squares(load_row(frame.sums, mover), worker.head, 2 * head)
    total += weighted_squares(load_row(frame.sums, 1 - mover), worker.head, 2 * head + 1)
    score = int64(float32(total) * worker.scale + worker.offsets[head])
    return max(-MOST_ESTIMATE, min(score, MOST_ESTIMATE))


@inlined
def _update(rules: StateRules, worker: Record, parent: Record, frame: Record, rows: Array) -> None:
    rules.planes(frame.node, frame.planes)
    first, second = rules.viewpoint(frame.node, 0) & 0xFF, rules.viewpoint(frame.node, 1) & 0xFF
    frame.views[0], frame.views[1], frame.has_sums = first, second, True
    if not parent.has_sums or first != parent.views[0] or second != parent.views[1]:
        _refresh(rules, worker, frame, rows)
        return
    changed = 0
    for plane in range(rules.num_planes):
        changed |= (frame.planes[plane] != parent.planes[plane]) << plane
    sum0, sum1 = load_row(parent.sums, 0), load_row(parent.sums, 1)
    while changed:
        plane, changed = lowest(changed) & 63, changed & changed - 1
        now = frame.planes[plane]
        bits = now ^ parent.planes[plane]
        while bits:
            bit, bits = lowest(bits) & 63, bits & bits - 1
            sign = 2 * (now >> bit & 1) - 1
            sum0 = add_row(sum0, rows, worker.inputs[first, 64 * plane + bit], sign)
            sum1 = add_row(sum1, rows, worker.inputs[second, 64 * plane + bit], sign)
    store_row(frame.sums, 0, sum0)
    store_row(frame.sums, 1, sum1)


@helper
def _refresh(rules: StateRules, worker: Record, frame: Record, rows: Array) -> None:
    sum0 = sum1 = load_row(worker.bias, 0)
    for plane in range(rules.num_planes):
        bits = frame.planes[plane]
        while bits:
            at, bits = 64 * plane + lowest(bits), bits & bits - 1
            sum0 = add_row(sum0, rows, worker.inputs[frame.views[0], at], 1)
            sum1 = add_row(sum1, rows, worker.inputs[frame.views[1], at], 1)
    store_row(frame.sums, 0, sum0)
    store_row(frame.sums, 1, sum1)
