"""Carrying what earlier trees know of a position into the new tree that has it as its root."""

import numpy as np

from league.search.mcts.tree import NO_NODE
from league_base.arrays import Array, Ints, State, States
from league_base.jit import kernel

_MAX_PLIES = 4  # A new root is looked for this far below the old one.


@kernel
def find_nodes(nodes: Array, edges: Array, states: States, trees: Ints, wanted: States) -> Ints:
    """[B] the most visited node of each old tree that has the wanted state, or NO_NODE.

    A state holds all that the rules remember, so everything below such a node is still true.
    """
    found = np.full(len(trees), NO_NODE, np.int32)
    for row in range(len(trees)):
        frontier, most = [(np.int32(trees[row]), 0)], 1
        while trees[row] != NO_NODE and frontier:
            index, plies = frontier.pop()
            node = nodes[index]
            if node["count"] <= 0 or node["visits"] <= most:
                continue
            if _is_same(states[index], wanted[row]):
                found[row], most = index, node["visits"]
            elif plies < _MAX_PLIES:
                for edge in edges[node["first"] : node["first"] + node["tried"]]:
                    if edge["child"] != NO_NODE:
                        frontier.append((edge["child"], plies + 1))
    return found


@kernel(inline="always")
def _is_same(one: State, other: State) -> bool:
    for column in range(len(one)):  # noqa: SIM110
        if one[column] != other[column]:
            return False
    return True


@kernel
def graft(
    old_nodes: Array,
    old_edges: Array,
    found: Ints,
    nodes: Array,
    edges: Array,
    edge_count: int,
    sources: Ints,
) -> tuple[int, int]:
    """Copy what lies below the `found` nodes to fresh roots, which keep their priors and bans.

    `sources` gets the old number of each new node. Returns the nodes and edges now in use.
    """
    count = len(found)
    for tree in range(len(found)):
        if found[tree] == NO_NODE:
            continue
        root, old, start = nodes[tree], old_nodes[found[tree]], count
        root["visits"], root["weight"] = old["visits"], old["weight"]
        root["value"] = old["value"]
        for index in range(root["first"], root["first"] + root["count"]):
            for at in range(old["first"], old["first"] + old["tried"]):
                if old_edges[at]["action"] == edges[index]["action"] and not edges[index]["banned"]:
                    prior = edges[index]["prior"]
                    edges[index] = old_edges[at]
                    edges[index]["prior"] = prior
                    count = _adopt(old_nodes, nodes, edges, tree, index, count, sources)
        while start < count:
            node, first = nodes[start], nodes[start]["first"]
            node["first"] = edge_count
            for slot in range(node["count"]):
                edges[edge_count] = old_edges[first + slot]
                count = _adopt(old_nodes, nodes, edges, start, edge_count, count, sources)
                edge_count += 1
            start += 1
    return count, edge_count


def adopt_in_place(nodes: Array, edges: Array, found: Ints, roots: Array) -> None:
    """The same with no copy, for fresh `roots` whose edges are among the old ones already.

    It is no kernel, since it serves a short clock, which could not wait for one to load.
    """
    for tree in np.flatnonzero(found != NO_NODE):
        root, old = roots[tree], nodes[found[tree]]
        for field in "visits", "weight", "value":
            root[field] = old[field]
        own = edges[root["first"] : root["first"] + root["count"]]
        tried = edges[old["first"] : old["first"] + old["tried"]]
        is_same = (own["action"][:, None] == tried["action"]) & ~own["banned"][:, None]
        (slots, sources), priors = np.nonzero(is_same), own["prior"].copy()
        own[slots] = tried[sources]
        own["prior"] = priors
        slots = np.flatnonzero(own["child"] != NO_NODE)
        nodes["parent"][own["child"][slots]] = tree
        nodes["edge"][own["child"][slots]] = root["first"] + slots
    nodes[: len(roots)] = roots


@kernel(inline="always")
def _adopt(
    old_nodes: Array, nodes: Array, edges: Array, parent: int, edge: int, count: int, sources: Ints
) -> int:
    child = edges[edge]["child"]
    if child == NO_NODE:
        return count
    nodes[count], sources[count], edges[edge]["child"] = old_nodes[child], child, count
    nodes[count]["parent"], nodes[count]["edge"] = parent, edge
    return count + 1
