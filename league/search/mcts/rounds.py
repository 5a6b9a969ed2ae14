"""The two halves of a round: descend every tree to new leaves, then attach them and back up."""

import numpy as np

from league.search.mcts.gumbel import halve, next_in_race
from league.search.mcts.puct import choose_edge, sign_of
from league.search.mcts.tree import INTRINSIC_DISCOUNT, NO_NODE
from league_envs._util.arrays import Array, Floats, Ints, Record
from league_envs._util.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL

# Rows of the array in which `descend` lists its leaves.
LEAF_TREE, LEAF_PARENT, LEAF_EDGE, LEAF_ACTION = range(4)
# A tree takes one more leaf a round for each this many visits, so young trees stay exact.
_VISITS_PER_LEAF = 32
_JITTER_LOGITS = 0.5
_MIN_PRIOR = 1e-12


@kernel
def descend(
    trees: Array,
    nodes: Array,
    edges: Array,
    noise: Floats,
    leaves: Ints,
    max_leaves: int,
    exploration: float,
    penalty: float,
    considered: int,
    value_scale: float,
    discount: float,
) -> int:
    """List up to `max_leaves` new leaves per tree and return their number; 0 when all are done.

    `considered` is 0 for a PUCT root. A simulation that meets a proven edge is backed up at once.
    """
    found = 0
    for index in range(len(trees)):
        tree, root = trees[index], nodes[index]
        wanted, taken = min(max_leaves, 1 + root["visits"] // _VISITS_PER_LEAF), 0
        while taken < wanted and tree["spent"] < tree["budget"] and not tree["is_solved"]:
            node, edge = index, NO_NODE
            if considered:
                if tree["phase_left"] <= 0:
                    halve(tree, root, edges, noise[index], considered, value_scale)
                tree["phase_left"] -= 1
                edge = next_in_race(root, edges, noise[index])
            while True:
                if edge == NO_NODE:
                    edge = choose_edge(
                        nodes[node],
                        edges,
                        root["player"],
                        np.float32(exploration),
                        np.float32(penalty),
                    )
                edges[edge]["pending"] += 1
                if edges[edge]["proof"] or edges[edge]["child"] == NO_NODE:
                    break
                node, edge = edges[edge]["child"], NO_NODE
            if edges[edge]["proof"]:
                _back_up(nodes, edges, node, edge, edges[edge]["value"], np.float32(0), discount)
            elif edges[edge]["pending"] > 1:
                _withdraw(nodes, edges, node, edge)  # This round has that leaf already.
                break
            else:
                leaves[LEAF_TREE, found], leaves[LEAF_PARENT, found] = index, node
                leaves[LEAF_EDGE, found], leaves[LEAF_ACTION, found] = edge, edges[edge]["action"]
                found, taken = found + 1, taken + 1
            tree["spent"] += 1
    return found


@kernel
def attach(
    trees: Array,
    nodes: Array,
    edges: Array,
    first_node: int,
    first_edge: int,
    leaves: Ints,
    players: Ints,
    payoffs: Floats,
    legal: Ints,
    logits: Floats,
    values: Floats,
    intrinsic_values: Floats,
    rewards: Floats,
    temperature: float,
    discount: float,
) -> int:
    """Make a node of each leaf, back its value up, and return the number of edges now in use.

    For a chance state, `logits` holds the probabilities.
    """
    for leaf in range(len(players)):
        index, parent, edge = (
            leaves[LEAF_TREE, leaf],
            leaves[LEAF_PARENT, leaf],
            leaves[LEAF_EDGE, leaf],
        )
        tree, node, player = trees[index], nodes[first_node + leaf], players[leaf]
        searcher = player if parent == NO_NODE else nodes[index]["player"]
        value = sign_of(player) * values[leaf]
        bonus = tree["strength"] * intrinsic_values[leaf, int(player != searcher)]
        if player < 0:
            value, bonus = payoffs[leaf], np.float32(0)
        node["parent"], node["edge"], node["player"] = parent, edge, player
        node["visits"], node["value"], node["bonus"] = player != CHANCE, value, bonus
        node["first"], node["count"] = first_edge, 0
        if player != TERMINAL:
            _add_edges(tree, node, edges, legal[leaf], logits[leaf], temperature)
            first_edge += node["count"]
        if parent == NO_NODE:
            continue
        edges[edge]["child"] = first_node + leaf
        if nodes[parent]["player"] == searcher:
            edges[edge]["reward"] = tree["strength"] * rewards[leaf]
        if player == CHANCE:  # It has no value of its own: the next round passes through it.
            _withdraw(nodes, edges, parent, edge)
            tree["spent"] -= 1
            continue
        _back_up(nodes, edges, parent, edge, value, bonus, discount)
        if player == TERMINAL:
            tree["is_solved"] |= _prove(nodes, edges, parent, edge, value)
    return first_edge


@kernel
def mark_solved(trees: Array, nodes: Array, edges: Array) -> None:
    for index in range(len(trees)):
        trees[index]["is_solved"] = _exact_result(nodes[index], edges)[1] > 0


@kernel(inline="always", fastmath=True)
def _add_edges(
    tree: Record, node: Record, edges: Array, legal: Ints, logits: Floats, temperature: float
) -> None:
    first, count, top = node["first"], 0, np.float32(-1e30)
    while count < len(legal) and legal[count] != PAD:
        if tree["jitter"] and node["player"] != CHANCE:
            logits[count] += _JITTER_LOGITS * _next_noise(tree)
        top = max(top, logits[count])
        count += 1
    total, sharpness = np.float32(0), np.float32(1 / temperature)
    for slot in range(count):
        if node["player"] != CHANCE:
            logits[slot] = np.exp((logits[slot] - top) * sharpness)
        total += logits[slot]
    for slot in range(count):
        edge = edges[np.uint32(first + slot)]
        edge["action"], edge["child"] = legal[slot], NO_NODE
        edge["prior"] = max(logits[slot] / total, np.float32(_MIN_PRIOR))
        edge["visits"] = edge["proof"] = edge["pending"] = 0
        edge["value"] = edge["bonus"] = edge["reward"] = 0
        edge["banned"] = False
    node["count"] = count


@kernel
def _next_noise(tree: Record) -> float:
    """Uniform, with mean 0 and variance 1, from Knuth's 64-bit linear congruential generator."""
    state = tree["jitter"] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    tree["jitter"] = state | np.uint64(1)
    return ((state >> np.uint64(40)) / 2**24 - 0.5) * 12**0.5


@kernel(inline="always", fastmath=True)
def _back_up(
    nodes: Array,
    edges: Array,
    parent: int,
    last: int,
    value: np.float32,
    bonus: np.float32,
    discount: float,
) -> None:
    while parent != NO_NODE:
        node, edge = nodes[np.uint32(parent)], edges[np.uint32(last)]
        bonus = edge["reward"] + np.float32(INTRINSIC_DISCOUNT) * bonus
        edge["pending"] -= 1
        edge["visits"] += 1
        if not edge["proof"]:
            edge["value"] += (value - edge["value"]) / np.float32(edge["visits"])
        edge["bonus"] += (bonus - edge["bonus"]) / np.float32(edge["visits"])
        value *= np.float32(discount)
        node["visits"] += 1
        node["value"] += (value - node["value"]) / np.float32(node["visits"])
        node["bonus"] += (bonus - node["bonus"]) / np.float32(node["visits"])
        parent, last = node["parent"], node["edge"]


@kernel
def _withdraw(nodes: Array, edges: Array, parent: int, last: int) -> None:
    while parent != NO_NODE:
        edges[last]["pending"] -= 1
        parent, last = nodes[parent]["parent"], nodes[parent]["edge"]


@kernel
def _prove(nodes: Array, edges: Array, parent: int, last: int, result: np.float32) -> bool:
    """Carry an exact result as far up as it decides matters. True if it decides the root."""
    plies = 1
    while parent != NO_NODE:
        edges[last]["value"], edges[last]["proof"] = result, plies
        result, plies = _exact_result(nodes[parent], edges)
        if not plies:
            return False
        parent, last, plies = nodes[parent]["parent"], nodes[parent]["edge"], plies + 1
    return True


@kernel
def _exact_result(node: Record, edges: Array) -> tuple[np.float32, int]:
    """A node's result and the plies to it, which are 0 while it is open."""
    sign = sign_of(node["player"])
    best, mean, longest, quickest_win, is_open = -1.0, 0.0, 0, 0, False
    for edge in edges[node["first"] : node["first"] + node["count"]]:
        if edge["banned"]:
            continue
        if not edge["proof"]:
            is_open = True
            continue
        best, mean = max(best, sign * edge["value"]), mean + edge["prior"] * edge["value"]
        longest = max(longest, edge["proof"])
        if sign * edge["value"] >= 1 and not 0 < quickest_win < edge["proof"]:
            quickest_win = edge["proof"]
    if node["player"] == CHANCE:
        return np.float32(mean), 0 if is_open else longest
    return np.float32(sign * best), quickest_win if quickest_win or is_open else longest
