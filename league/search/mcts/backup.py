"""Carrying a leaf's value, and any exact result, up to the root."""

import numpy as np

from league.search.mcts.puct import is_lost, sign_of
from league.search.mcts.tree import INTRINSIC_DISCOUNT, NO_NODE
from league_base.arrays import Array, Record
from league_base.jit import kernel
from league_envs.core.game import CHANCE

_ZERO, _ONE = np.float32(0), np.float32(1)
_CAUTION = np.float32(0.15)  # About the error of one evaluation.


@kernel(fastmath=True)
def back_up(
    nodes: Array,
    edges: Array,
    parent: int,
    last: int,
    value: np.float32,
    weight: np.float32,
    intrinsic: np.float32,
    constants: Record,
) -> None:
    below = value
    while parent != NO_NODE:
        node, edge = nodes[np.uint32(parent)], edges[np.uint32(last)]
        intrinsic = edge["reward"] + np.float32(INTRINSIC_DISCOUNT) * intrinsic
        edge["pending"] -= 1
        edge["visits"] += 1
        edge["weight"] += weight
        if not edge["proof"]:
            edge["value"] = below
        edge["intrinsic"] += (intrinsic - edge["intrinsic"]) / np.float32(edge["visits"])
        value *= constants["discount"]
        node["visits"] += 1
        node["weight"] += weight
        node["intrinsic"] += (intrinsic - node["intrinsic"]) / np.float32(node["visits"])
        if constants["backup_sharpness"] and node["player"] != CHANCE:
            node["value"] = _value_of_good_moves(node, edges, constants)
        elif constants["backup_sharpness"]:
            node["value"] = constants["discount"] * _value_of_chance(node, edges)
        else:
            node["value"] += (value - node["value"]) * weight / node["weight"]
        below, parent, last = node["value"], node["parent"], node["edge"]


@kernel(inline="always", fastmath=True)
def _value_of_good_moves(node: Record, edges: Array, constants: Record) -> np.float32:
    """A mean in which a move counts for less, the further it falls below one known to be good.

    In a plain mean, every bad move that was tried would lower the value for good.
    """
    sign, start, end = sign_of(node["player"]), node["first"], node["first"] + node["tried"]
    assured = np.float32(-2)
    for index in range(start, end):
        edge = edges[np.uint32(index)]
        if edge["visits"] and not edge["banned"]:
            error = _ZERO if edge["proof"] else _CAUTION / np.sqrt(edge["weight"])
            assured = max(assured, sign * edge["value"] - error)
    sharpness = constants["backup_sharpness"]
    shortfall = sharpness * max(_ZERO, assured - sign * node["own_value"])
    weights = node["own_weight"] / (_ONE + shortfall * shortfall)
    total = weights * node["own_value"]
    for index in range(start, end):
        edge = edges[np.uint32(index)]
        if edge["visits"] and not (edge["banned"] or is_lost(edge, sign)):
            shortfall = sharpness * max(_ZERO, assured - sign * edge["value"])
            weight = edge["weight"] / (_ONE + shortfall * shortfall)
            weights += weight
            total += weight * constants["discount"] * edge["value"]
    return total / weights


@kernel
def _value_of_chance(node: Record, edges: Array) -> np.float32:
    total = weights = _ZERO
    for edge in edges[node["first"] : node["first"] + node["count"]]:
        if edge["visits"]:
            total, weights = total + edge["prior"] * edge["value"], weights + edge["prior"]
    return total / weights


@kernel
def withdraw(nodes: Array, edges: Array, parent: int, last: int) -> None:
    while parent != NO_NODE:
        edges[last]["pending"] -= 1
        parent, last = nodes[parent]["parent"], nodes[parent]["edge"]


@kernel
def prove(nodes: Array, edges: Array, parent: int, last: int, result: np.float32) -> bool:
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
def mark_solved(trees: Array, nodes: Array, edges: Array) -> None:
    for index in range(len(trees)):
        trees[index]["is_solved"] = _exact_result(nodes[index], edges)[1] > 0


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
