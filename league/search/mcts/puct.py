"""Choosing an edge by PUCT."""

import numpy as np

from league.search.mcts.tree import NO_NODE
from league_envs._util.arrays import Array, Record
from league_envs._util.jit import kernel
from league_envs.core.game import CHANCE

_ONE = np.float32(1)


@kernel(inline="always")
def sign_of(player: int) -> np.float32:
    """Turns player 0's value into `player`'s."""
    return np.float32(1 - 2 * player)


@kernel(inline="always")
def is_lost(edge: Record, sign: np.float32) -> bool:
    return bool(edge["proof"] > 0 and sign * edge["value"] <= -1)


@kernel(inline="always", fastmath=True)
def choose_edge(
    node: Record, edges: Array, searcher: int, exploration: np.float32, penalty: np.float32
) -> int:
    """The edge to follow, never a proven loss. Pending simulations count as losses."""
    best, best_score = NO_NODE, np.float32(-1e9)
    sign = sign_of(node["player"])
    # The in-tree opponent minimises the searcher's intrinsic return.
    bonus_sign = _ONE if node["player"] == searcher else -_ONE
    unvisited = sign * node["value"] + bonus_sign * node["bonus"] - penalty
    weight = exploration * np.sqrt(np.float32(node["visits"]))
    for index in range(node["first"], node["first"] + node["count"]):
        edge = edges[np.uint32(index)]
        visits, pending = np.float32(edge["visits"]), np.float32(edge["pending"])
        if node["player"] == CHANCE:
            # Visits follow the probabilities, with no random draw.
            score = edge["prior"] / (np.float32(0.5) + visits + pending)
        elif edge["banned"] or is_lost(edge, sign):
            continue
        else:
            worth = sign * edge["value"] + bonus_sign * edge["bonus"] if visits else unvisited
            if pending:
                worth = (worth * visits - pending) / (visits + pending)
            score = worth + weight * edge["prior"] / (_ONE + visits + pending)
        if score > best_score:
            best, best_score = index, score
    if node["parent"] == NO_NODE and edges[best]["proof"]:
        return _untried_or(best, node, edges)
    return best


@kernel
def _untried_or(proven: int, root: Record, edges: Array) -> int:
    """A proven draw with a high prior would take every visit, and hide the moves that win."""
    best, best_prior = proven, np.float32(0)
    for index in range(root["first"], root["first"] + root["count"]):
        edge = edges[index]
        if not (edge["visits"] or edge["pending"] or edge["banned"]) and edge["prior"] > best_prior:
            best, best_prior = index, edge["prior"]
    return best
