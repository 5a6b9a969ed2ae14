"""The expected play below root moves: what is proven, and else what was visited most."""

import numpy as np

from league.search.mcts.tree import NO_NODE
from league_base.arrays import Array, Ints
from league_base.jit import kernel
from league_envs.core.game import PAD

_DECISIVE = 1e9


def trace(nodes: Array, edges: Array, starts: Array) -> Ints:
    """[K, any] the actions that follow from each of K edges, its own first, then PAD."""
    room = 32
    while True:
        lines = np.full((len(starts), room), PAD, np.int32)
        _fill(nodes, edges, starts.astype(np.int64), lines)
        if (lines[:, -1] == PAD).all():
            return lines
        room *= 4


@kernel
def _fill(nodes: Array, edges: Array, starts: Array, lines: Ints) -> None:
    for row in range(len(starts)):
        edge, ply = starts[row], 0
        while edge != NO_NODE and ply < lines.shape[1]:
            lines[row, ply] = edges[edge]["action"]
            child, ply = edges[edge]["child"], ply + 1
            edge = NO_NODE if child == NO_NODE else _best_edge(nodes[child], edges)


@kernel
def _best_edge(node: Array, edges: Array) -> int:
    """NO_NODE where no player has tried a move."""
    first, sign = node["first"], 1 - 2 * node["player"]
    last = first + max(0, node["count"])
    is_tried, is_solved = False, True
    for index in range(first, last):
        is_tried |= edges[index]["visits"] > 0
        is_solved &= edges[index]["proof"] > 0
    if node["player"] < 0 or not is_tried:
        return NO_NODE
    best, best_rank = NO_NODE, -np.inf
    for index in range(first, last):
        edge = edges[index]
        value = float(sign * edge["value"])
        if edge["proof"] > 0 and abs(value) >= 1:
            rank = np.sign(value) * (_DECISIVE - edge["proof"])
        else:
            rank = value if is_solved else edge["visits"] + 0.25 * value + 1e-4 * edge["prior"]
        if rank > best_rank:
            best, best_rank = index, rank
    return best
