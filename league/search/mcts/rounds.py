"""The parts of a round: descend every tree to new leaves, give nodes their edges, attach leaves."""

from typing import NamedTuple

import numpy as np

from league.search.mcts.backup import back_up, prove, withdraw
from league.search.mcts.gumbel import halve, next_in_race
from league.search.mcts.puct import bring_forward, choose_edge, is_settled, sign_of
from league.search.mcts.softmax import softmax
from league.search.mcts.tree import EXPANDING, NO_NODE, UNEXPANDED
from league_base.arrays import Array, Floats, Ints, Record, States
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL

# Rows of the array in which `descend` lists its leaves. The last lists those among them whose
# parent has no edges yet.
LEAF_TREE, LEAF_PARENT, LEAF_EDGE, LEAF_ACTION, WAITING = range(5)
_JITTER_LOGITS = 0.5
_MIN_PRIOR = 1e-12


class Plan(NamedTuple):
    """Of each round."""

    first_tree: int
    end_tree: int
    max_leaves: int  # for one tree
    considered: int  # Gumbel's; 0 for a PUCT root.
    value_scale: float


class Growth(NamedTuple):
    """A forest, as compiled rounds take it. None begins above `most_nodes` or `most_edges`."""

    trees: Array
    nodes: Array
    edges: Array
    states: States
    embeddings: Floats
    latents: Ints
    leaves: Ints
    noise: Floats
    settings: Array
    plan: Plan
    node_count: int
    edge_count: int
    most_nodes: int
    most_edges: int


@kernel
def descend(
    trees: Array,
    nodes: Array,
    edges: Array,
    noise: Floats,
    leaves: Ints,
    plan: Plan,
    settings: Array,
) -> tuple[int, int]:
    """List new leaves. Returns their number, and how many wait.

    A simulation that meets a proven edge is backed up at once.
    """
    first_tree, end_tree, max_leaves, considered, value_scale = plan
    found, waiting, constants = 0, 0, settings[0]
    for index in range(first_tree, end_tree):
        tree, root = trees[index], nodes[index]
        if tree["may_settle"] and is_settled(root, edges, tree["budget"] - tree["spent"]):
            tree["budget"] = tree["spent"]
        # A young tree takes few leaves a round, as each would have changed the choice of the next.
        wanted, taken = min(max_leaves, 1 + int(root["visits"] / constants["visits_per_leaf"])), 0
        while taken < wanted and tree["spent"] < tree["budget"] and not tree["is_solved"]:
            edge = NO_NODE
            if considered:
                if tree["phase_left"] <= 0:
                    halve(tree, root, edges, noise[index], considered, value_scale)
                tree["phase_left"] -= 1
                edge = next_in_race(root, edges, noise[index])
            node, edge = _walk(nodes, edges, index, edge, constants)
            if edge == NO_NODE:
                if nodes[node]["count"] == EXPANDING:
                    withdraw(nodes, edges, nodes[node]["parent"], nodes[node]["edge"])
                    break
                nodes[node]["count"], leaves[WAITING, waiting] = EXPANDING, found
                waiting += 1
            elif edges[edge]["proof"]:
                exact, zero, one = edges[edge]["value"], np.float32(0), np.float32(1)
                back_up(nodes, edges, node, edge, exact, one, zero, constants)
                tree["spent"] += 1
                continue
            elif edges[edge]["pending"] > 1:
                withdraw(nodes, edges, node, edge)  # This round has that leaf already.
                break
            else:
                leaves[LEAF_ACTION, found] = edges[edge]["action"]
            leaves[LEAF_TREE, found], leaves[LEAF_PARENT, found] = index, node
            leaves[LEAF_EDGE, found] = edge
            found, taken = found + 1, taken + 1
            tree["spent"] += 1
    return found, waiting


@kernel(inline="always")
def _walk(nodes: Array, edges: Array, root: int, edge: int, constants: Record) -> tuple[int, int]:
    """To an edge that is new or proven; or, with NO_NODE for the edge, to a node that has none."""
    node, searcher = root, nodes[root]["player"]
    while nodes[node]["count"] > 0:
        if edge == NO_NODE:
            edge = choose_edge(nodes[node], edges, searcher, constants)
        edges[edge]["pending"] += 1
        if edges[edge]["proof"] or edges[edge]["child"] == NO_NODE:
            break
        node, edge = edges[edge]["child"], NO_NODE
    return node, edge


@kernel
def finish_descents(
    nodes: Array, edges: Array, leaves: Ints, waiting: int, settings: Array
) -> None:
    """The leaves that waited for their parents' edges take one."""
    for leaf in leaves[WAITING, :waiting]:
        searcher = nodes[leaves[LEAF_TREE, leaf]]["player"]
        edge = choose_edge(nodes[leaves[LEAF_PARENT, leaf]], edges, searcher, settings[0])
        edges[edge]["pending"] += 1
        leaves[LEAF_EDGE, leaf], leaves[LEAF_ACTION, leaf] = edge, edges[edge]["action"]


@kernel
def attach(
    trees: Array,
    nodes: Array,
    edges: Array,
    first_node: int,
    leaves: Ints,
    players: Ints,
    payoffs: Floats,
    values: Floats,
    weights: Floats,
    intrinsic_values: Floats,
    rewards: Floats,
    settings: Array,
) -> None:
    """Make a node of each leaf, and back its value up."""
    for leaf in range(len(players)):
        index, parent = leaves[LEAF_TREE, leaf], leaves[LEAF_PARENT, leaf]
        tree, node, edge = trees[index], nodes[first_node + leaf], leaves[LEAF_EDGE, leaf]
        player = players[leaf]
        searcher = player if parent == NO_NODE else nodes[index]["player"]
        value, weight = sign_of(player) * values[leaf], weights[leaf]
        intrinsic = tree["strength"] * intrinsic_values[leaf, int(player != searcher)]
        if player < 0:
            value, weight, intrinsic = payoffs[leaf], np.float32(player != CHANCE), np.float32(0)
        node["parent"], node["edge"], node["player"] = parent, edge, player
        node["first"] = node["tried"] = 0
        node["count"] = 0 if player == TERMINAL else UNEXPANDED
        node["visits"], node["intrinsic"] = player != CHANCE, intrinsic
        node["value"] = node["own_value"] = value
        node["weight"] = node["own_weight"] = weight
        if parent == NO_NODE:
            continue
        edges[edge]["child"] = first_node + leaf
        if nodes[parent]["player"] == searcher:
            edges[edge]["reward"] = tree["strength"] * rewards[leaf]
        if player == CHANCE:  # It has no value of its own: the next round passes through it.
            withdraw(nodes, edges, parent, edge)
            tree["spent"] -= 1
            continue
        back_up(nodes, edges, parent, edge, value, weight, intrinsic, settings[0])
        if player == TERMINAL:
            tree["is_solved"] |= prove(nodes, edges, parent, edge, value)


@kernel(fastmath=True)
def expand(
    trees: Array,
    nodes: Array,
    edges: Array,
    first_edge: int,
    owners: Ints,
    chosen: Ints,
    legal: Ints,
    logits: Floats,
    settings: Array,
) -> int:
    """Give the `chosen` nodes their edges, and return the number of edges now in use.

    For a chance state, `logits` holds the probabilities.
    """
    for row in range(len(chosen)):
        node, temperature = nodes[chosen[row]], settings[0]["prior_temperature"]
        if node["player"] == TERMINAL:
            continue
        if node["parent"] == NO_NODE:
            temperature *= settings[0]["root_temperature"]
        node["first"] = first_edge
        _add_edges(trees[owners[row]], node, edges, legal[row], logits[row], temperature)
        first_edge += node["count"]
        if node["parent"] == NO_NODE or node["player"] == CHANCE:
            node["tried"] = node["count"]
        else:
            bring_forward(node, edges)
    return first_edge


@kernel(inline="always", fastmath=True)
def _add_edges(
    tree: Record, node: Record, edges: Array, legal: Ints, logits: Floats, temperature: float
) -> None:
    first, count = node["first"], 0
    while count < len(legal) and legal[count] != PAD:
        if tree["jitter"] and node["player"] != CHANCE:
            logits[count] += _JITTER_LOGITS * _next_noise(tree)
        count += 1
    if node["player"] != CHANCE:
        softmax(logits, count, np.float32(1 / temperature))
    for slot in range(count):
        edge = edges[np.uint32(first + slot)]
        edge["action"], edge["child"] = legal[slot], NO_NODE
        edge["prior"] = max(logits[slot], np.float32(_MIN_PRIOR))
        edge["visits"] = edge["proof"] = edge["pending"] = 0
        edge["weight"] = edge["value"] = edge["intrinsic"] = edge["reward"] = 0
        edge["banned"] = False
    node["count"] = count


@kernel
def _next_noise(tree: Record) -> float:
    """Uniform, with mean 0 and variance 1, from Knuth's 64-bit linear congruential generator."""
    state = tree["jitter"] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    tree["jitter"] = state | np.uint64(1)
    return ((state >> np.uint64(40)) / 2**24 - 0.5) * 12**0.5
