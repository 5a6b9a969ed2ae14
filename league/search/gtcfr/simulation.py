"""Simulations that choose where each tree grows, and a sample of the queries that it makes."""

import numpy as np

from league.search.gtcfr.forest import ABSENT, Edges, Nodes
from league.search.gtcfr.regrets import TINY
from league_base.arrays import Array, Doubles, Ints, States
from league_base.jit import kernel
from league_envs.core.game import CHANCE, TERMINAL

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def random_streams(states: States, seeds: Array) -> Array:
    """A stream for each search, so that its result does not depend on the rest of the batch."""
    streams = np.empty(len(states), np.uint64)
    for tree in range(len(states)):
        bits = _scramble(np.uint64(seeds[tree]) + _GOLDEN)
        for column in range(states.shape[1]):
            bits = _scramble(bits + _GOLDEN + np.uint64(states[tree, column]))
        streams[tree] = bits
    return streams


@kernel
def _uniform(streams: Array, tree: int) -> float:
    streams[tree] += _GOLDEN
    return (float(_scramble(streams[tree]) >> np.uint64(11)) + 0.5) / 2.0**53


@kernel
def _draw(weights: Doubles, count: int, chance: float) -> int:
    """An index below `count` in proportion to its weight, or ABSENT if all are 0."""
    left, drawn = chance * weights[:count].sum(), ABSENT
    for index in range(count):
        if weights[index] > 0:
            drawn = index
            left -= weights[index]
            if left <= 0:
                break
    return drawn


@kernel
def mark_whole(nodes: Nodes, edges: Edges, count: int) -> None:
    is_whole, children = nodes.is_whole, edges.child
    for node in range(count - 1, -1, -1):
        if not is_whole[node]:
            whole = nodes.last[node] > 0 or nodes.player[node] == TERMINAL
            for edge in range(nodes.first[node], nodes.last[node]):
                whole = whole and children[edge] != ABSENT and is_whole[children[edge]]
            is_whole[node] = whole


@kernel
def _best_by_puct(nodes: Nodes, edges: Edges, node: int, private: int, exploration: float) -> int:
    mover, first, last = nodes.player[node], nodes.first[node], nodes.last[node]
    opposing, visits = TINY, 1.0
    for h in range(nodes.reach.shape[2]):
        opposing += nodes.reach[node, 1 - mover, h]
    for edge in range(first, last):
        visits += edges.visits[edge, private]
    best, best_score = ABSENT, -np.inf
    for edge in range(first, last):
        prior, child = edges.prior[edge, private], edges.child[edge]
        if prior > 0 and (child == ABSENT or not nodes.is_whole[child]):
            cfv = nodes.cfv[node, mover, private]
            if child != ABSENT:
                cfv = nodes.cfv[child, mover, edges.target[edge, private]]
            urge = prior * np.sqrt(visits) / (1 + edges.visits[edge, private])
            score = cfv / opposing + exploration * nodes.stake[node] * urge
            if score > best_score:
                best, best_score = edge - first, score
    return best


@kernel
def simulate(
    nodes: Nodes, edges: Edges, streams: Array, exploration: float, widest: int
) -> tuple[Ints, Ints]:
    """One simulation in each tree. Returns the leaves to open and the absent edges to attach.

    It avoids subtrees that are whole, where it could add nothing.
    """
    size = nodes.reach.shape[2]
    leaves = np.full(len(streams), ABSENT, np.int32)
    absent = np.full(len(streams), ABSENT, np.int32)
    weights, hands = np.empty(max(widest, size)), np.empty(2, np.int64)
    for tree in range(len(streams)):
        for seat in range(2):
            for h in range(size):
                weights[h] = nodes.reach[tree, seat, h]
            hands[seat] = _draw(weights, size, _uniform(streams, tree))
        node = tree
        while nodes.last[node] > 0:
            mover, first, last = nodes.player[node], nodes.first[node], nodes.last[node]
            for edge in range(first, last):
                if mover == CHANCE:
                    child = edges.child[edge]
                    fits = nodes.possible[child, 0, hands[0]] and nodes.possible[child, 1, hands[1]]
                    weights[edge - first] = edges.chance[edge] * (fits + TINY)
                else:
                    weights[edge - first] = edges.policy_sum[edge, hands[mover]]
                if edges.child[edge] != ABSENT and nodes.is_whole[edges.child[edge]]:
                    weights[edge - first] = 0
            slot = _draw(weights, last - first, _uniform(streams, tree))
            if mover != CHANCE and (slot == ABSENT or _uniform(streams, tree) < 0.5):
                slot = _best_by_puct(nodes, edges, node, hands[mover], exploration)
            if slot == ABSENT:
                break
            edge = first + slot
            if mover != CHANCE:
                edges.visits[edge, hands[mover]] += 1
                hands[mover] = edges.target[edge, hands[mover]]
            if edges.child[edge] == ABSENT:
                absent[tree] = edge
                break
            node = edges.child[edge]
        if nodes.last[node] == 0 and nodes.player[node] != TERMINAL:
            leaves[tree] = node
    return leaves, absent


@kernel
def sample_queries(
    leaves: Ints,
    trees: Ints,
    beliefs: Doubles,
    streams: Array,
    seen: Doubles,
    due: Doubles,
    kept_nodes: Ints,
    kept_beliefs: Doubles,
) -> None:
    """Reservoir sampling: each of a tree's slots ends with a uniform draw from all its queries."""
    for row, tree in enumerate(trees):
        seen[tree] += 1
        for slot in range(due.shape[1]):
            if seen[tree] > due[tree, slot]:
                due[tree, slot] = seen[tree] / _uniform(streams, tree)
                kept_nodes[tree, slot] = leaves[row]
                for seat in range(2):
                    for h in range(beliefs.shape[2]):
                        kept_beliefs[tree, slot, seat, h] = beliefs[row, seat, h]
