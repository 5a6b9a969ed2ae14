"""Choosing an edge by PUCT."""

import numpy as np

from league.search.mcts.tree import NO_NODE
from league_base.arrays import Array, Record
from league_base.jit import kernel
from league_envs.core.game import CHANCE

_ZERO, _ONE = np.float32(0), np.float32(1)
_GROWTH_VISITS = np.float32(200)


@kernel(inline="always")
def sign_of(player: int) -> np.float32:
    """Turns player 0's value into `player`'s."""
    return np.float32(1 - 2 * player)


@kernel(inline="always")
def is_lost(edge: Record, sign: np.float32) -> bool:
    return bool(edge["proof"] > 0 and sign * edge["value"] <= -1)


@kernel(fastmath=True)
def choose_edge(node: Record, edges: Array, searcher: int, constants: Record) -> int:
    """The edge to follow, never a proven loss. Pending simulations count as losses."""
    if node["player"] == CHANCE:
        return _most_owed(node, edges)
    best, best_score, neglected, fewest = NO_NODE, np.float32(-1e9), NO_NODE, np.float32(1e9)
    sign = sign_of(node["player"])
    # The in-tree opponent minimises the searcher's intrinsic return.
    intrinsic_sign = _ONE if node["player"] == searcher else -_ONE
    unvisited = sign * node["value"] + intrinsic_sign * node["intrinsic"]
    unvisited -= constants["unvisited_penalty"]
    exploration_scale = _exploration(node, constants) * np.sqrt(node["weight"])
    untried = node["first"] + node["tried"]
    for index in range(node["first"], min(untried + 1, node["first"] + node["count"])):
        edge = edges[np.uint32(index)]
        if edge["banned"] or is_lost(edge, sign):
            continue
        visits, pending = np.float32(edge["visits"]), np.float32(edge["pending"])
        value = sign * edge["value"] + intrinsic_sign * edge["intrinsic"] if visits else unvisited
        if pending:
            value = (value * visits - pending) / (visits + pending)
        score = value + exploration_scale * edge["prior"] / (_ONE + edge["weight"] + pending)
        if score > best_score:
            best, best_score = index, score
        if visits + pending < fewest and not edge["proof"]:
            neglected, fewest = index, visits + pending
    if (fewest + _ONE) * node["count"] <= constants["forced_share"] * node["visits"]:
        best = neglected
    if best == untried:
        node["tried"] += 1
        bring_forward(node, edges)
    elif node["parent"] == NO_NODE and edges[best]["proof"]:
        return _untried_or(best, node, edges)
    return best


@kernel(inline="always", fastmath=True)
def bring_forward(node: Record, edges: Array) -> None:
    """Of the untried edges only the likeliest can be chosen, so it alone need be looked at."""
    start, end = node["first"] + node["tried"], node["first"] + node["count"]
    best = start
    for index in range(start + 1, end):
        if edges[np.uint32(index)]["prior"] > edges[np.uint32(best)]["prior"]:
            best = index
    if best != start:
        one, other = edges[np.uint32(start)], edges[np.uint32(best)]
        one["action"], other["action"] = other["action"], one["action"]
        one["prior"], other["prior"] = other["prior"], one["prior"]


@kernel(inline="always", fastmath=True)
def _exploration(node: Record, constants: Record) -> np.float32:
    exploration, visits = constants["exploration"], np.float32(node["visits"])
    if constants["exploration_growth"]:
        exploration *= _ONE + constants["exploration_growth"] * np.log(
            _ONE + visits / _GROWTH_VISITS
        )
    return exploration


@kernel(inline="always")
def is_settled(root: Record, edges: Array, left: int) -> bool:
    """Whether the favourite leads by more visits than are `left`, and no move looks better."""
    if root["visits"] <= left:
        return False
    sign, most, second = sign_of(root["player"]), np.int32(0), np.int32(0)
    favoured = best = np.float32(-2)
    for index in range(root["first"], root["first"] + root["count"]):
        edge = edges[np.uint32(index)]
        if edge["banned"] or not edge["visits"]:
            continue
        best, second = max(best, sign * edge["value"]), max(second, min(most, edge["visits"]))
        if edge["visits"] > most:
            most, favoured = edge["visits"], sign * edge["value"]
    return bool(most - second > left and favoured >= best)


@kernel
def _most_owed(node: Record, edges: Array) -> int:
    """A chance node's visits follow its probabilities, with no random draw."""
    best, best_score = NO_NODE, -_ONE
    for index in range(node["first"], node["first"] + node["count"]):
        edge = edges[index]
        score = edge["prior"] / (np.float32(0.5) + np.float32(edge["visits"] + edge["pending"]))
        if score > best_score:
            best, best_score = index, score
    return best


@kernel
def _untried_or(proven: int, root: Record, edges: Array) -> int:
    """A proven draw with a high prior would take every visit, and hide the moves that win."""
    best, best_prior = proven, _ZERO
    for index in range(root["first"], root["first"] + root["count"]):
        edge = edges[index]
        if not (edge["visits"] or edge["pending"] or edge["banned"]) and edge["prior"] > best_prior:
            best, best_prior = index, edge["prior"]
    return best
