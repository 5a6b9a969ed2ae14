"""Gumbel AlphaZero's root: sequential halving, and the improved policy (Danihelka et al., 2022)."""

import numpy as np

from league.search.mcts.puct import is_lost, sign_of
from league.search.mcts.tree import NO_NODE
from league_base.arrays import Array, Floats, Record
from league_base.jit import kernel

OUT = np.float32(-1e9)  # The noise of a move that has left the race.
_VISIT_OFFSET = 50


def logit_scale(most_visits: Array, value_scale: float) -> Array:
    """σ's slope: the logits that one unit of value is worth."""
    return (_VISIT_OFFSET + most_visits) * value_scale


@kernel
def improve_logits(root: Record, edges: Array, value_scale: float, logits: Floats) -> None:
    """Write logit + σ(q) for each root move; one that was never visited gets a blend for q."""
    own = edges[root["first"] : root["first"] + root["count"]]
    sign = sign_of(root["player"])
    most, prior_sum, value_sum = 0, 1e-30, 0.0
    for edge in own:
        if edge["visits"] and not is_lost(edge, sign):
            most = max(most, edge["visits"])
            prior_sum += edge["prior"]
            value_sum += edge["prior"] * (sign * edge["value"] + edge["intrinsic"])
    blend = (sign * root["value"] + root["intrinsic"] + most * value_sum / prior_sum) / (1 + most)
    for slot, edge in enumerate(own):
        value = sign * edge["value"] + edge["intrinsic"] if edge["visits"] else blend
        logits[slot] = np.log(edge["prior"]) + (_VISIT_OFFSET + most) * value_scale * value
        if edge["banned"] or is_lost(edge, sign):
            logits[slot] = OUT


@kernel
def halve(
    tree: Record, root: Record, edges: Array, noise: Floats, considered: int, value_scale: float
) -> None:
    """Start the next phase: keep the better half of the moves in the race."""
    count = root["count"]
    entrants = min(considered, count)
    keep = max(2, tree["survivors"] // 2) if tree["survivors"] else entrants
    scores = np.empty(count, np.float32)
    improve_logits(root, edges, value_scale, scores)
    scores += noise[:count]
    for _ in range(min(keep, count)):
        scores[np.argmax(scores)] = -np.inf
    for slot in range(count):
        if scores[slot] != -np.inf:
            noise[slot] = OUT
    phases = max(1, int(np.ceil(np.log2(entrants))))
    tree["survivors"] = keep
    tree["phase_left"] = keep * max(1, tree["budget"] // (phases * keep))


@kernel(inline="always")
def next_in_race(root: Record, edges: Array, noise: Floats) -> int:
    """The least visited move of the race, or NO_NODE if all of them are proven losses."""
    best, fewest, sign = NO_NODE, 1 << 30, sign_of(root["player"])
    for slot in range(root["count"]):
        edge = edges[root["first"] + slot]
        visits = edge["visits"] + edge["pending"]
        if noise[slot] != OUT and visits < fewest and not (edge["banned"] or is_lost(edge, sign)):
            best, fewest = root["first"] + slot, visits
    return best


@kernel
def improved_logits(nodes: Array, edges: Array, noise: Floats, value_scale: float) -> Floats:
    """[B, W] for every root."""
    logits = np.full(noise.shape, OUT, np.float32)
    for tree in range(len(noise)):
        improve_logits(nodes[tree], edges, value_scale, logits[tree])
    return logits
