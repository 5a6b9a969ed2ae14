"""One regret update over a forest: ranges go down, values come up."""

import numpy as np

from league.search.gtcfr.forest import ABSENT, Edges, Nodes
from league_envs.arrays import Doubles, Floats, Ints
from league_envs.game import CHANCE, PAD
from league_envs.jit import kernel

# Every move keeps about this share of its prior, so that no node's range is ever empty.
TREMBLE = 1e-9
TINY = 1e-150
LEAST_PRIOR = 1e-4


@kernel
def start_policies(nodes: Nodes, edges: Edges, opened: Ints, logits: Floats) -> None:
    """Set the priors of nodes just opened, which are also their first policies."""
    action, prior = edges.action, edges.prior
    for row, node in enumerate(opened):
        first, last = nodes.first[node], nodes.last[node]
        for private in range(prior.shape[1]):
            top, total = -np.inf, TINY
            for edge in range(first, last):
                if action[edge, private] != PAD:
                    top = max(top, logits[row, private, action[edge, private]])
            for edge in range(first, last):
                if action[edge, private] != PAD:
                    weight = np.exp(logits[row, private, action[edge, private]] - top)
                    prior[edge, private] = max(weight, LEAST_PRIOR)
                    total += prior[edge, private]
            for edge in range(first, last):
                prior[edge, private] /= total
                edges.policy[edge, private] = prior[edge, private]


@kernel(fastmath=True)
def spread_reach(nodes: Nodes, edges: Edges, count: int, secret: bool) -> None:
    """Carry the roots' reach down to every node under the current policies."""
    reach, possible, policy, target = nodes.reach, nodes.possible, edges.policy, edges.target
    size = reach.shape[2]
    for node in range(count):
        mover, previous = nodes.player[node], ABSENT
        for edge in range(nodes.first[node], nodes.last[node]):
            child = edges.child[edge]
            if child == ABSENT:
                continue
            if mover == CHANCE:
                for seat in range(2):
                    for h in range(size):
                        reach[child, seat, h] = reach[node, seat, h] * possible[child, seat, h]
            elif not secret:
                for h in range(size):
                    reach[child, mover, h] = reach[node, mover, h] * policy[edge, h]
                    reach[child, 1 - mover, h] = reach[node, 1 - mover, h]
            else:
                if child != previous:
                    for h in range(size):
                        reach[child, mover, h] = 0.0
                        reach[child, 1 - mover, h] = reach[node, 1 - mover, h]
                for h in range(size):
                    reach[child, mover, target[edge, h]] += reach[node, mover, h] * policy[edge, h]
            previous = child


@kernel(fastmath=True)
def gather_values(nodes: Nodes, edges: Edges, count: int, secret: bool) -> None:
    """Back the cfvs of leaves and endings up to the roots, under the current policies."""
    cfv, policy, target, size = nodes.cfv, edges.policy, edges.target, nodes.cfv.shape[2]
    for node in range(count - 1, -1, -1):
        mover, previous = nodes.player[node], ABSENT
        for h in range(size if nodes.last[node] else 0):
            cfv[node, 0, h] = cfv[node, 1, h] = 0.0
        for edge in range(nodes.first[node], nodes.last[node]):
            child = edges.child[edge]
            if child == ABSENT:
                continue
            if mover == CHANCE:
                for seat in range(2):
                    for h in range(size):
                        cfv[node, seat, h] += edges.chance[edge] * cfv[child, seat, h]
            else:
                for h in range(size):
                    after = target[edge, h] if secret else h
                    cfv[node, mover, h] += policy[edge, h] * cfv[child, mover, after]
                    cfv[node, 1 - mover, h] += (child != previous) * cfv[child, 1 - mover, h]
            previous = child


@kernel(fastmath=True)
def match_regrets(
    nodes: Nodes, edges: Edges, count: int, secret: bool, weight: float, optimism: float
) -> None:
    """Add the policies to their averages, then move them by predictive regret matching+."""
    reach, cfv, child_of, target = nodes.reach, nodes.cfv, edges.child, edges.target
    policy, policy_sum, regret, prior = edges.policy, edges.policy_sum, edges.regret, edges.prior
    size = cfv.shape[2]
    total = np.empty(size)
    for node in range(count):
        mover, first, last = nodes.player[node], nodes.first[node], nodes.last[node]
        if last == 0 or mover == CHANCE:
            continue
        floor = TINY
        for h in range(size):
            floor += TREMBLE * reach[node, 1 - mover, h]
            total[h] = 0.0
        for edge in range(first, last):
            child = child_of[edge]
            for h in range(0 if child == ABSENT else size):
                policy_sum[edge, h] += weight * (reach[node, mover, h] + TINY) * policy[edge, h]
                after = target[edge, h] if secret else h
                gain = (cfv[child, mover, after] - cfv[node, mover, h]) * (prior[edge, h] > 0)
                regret[edge, h] = max(regret[edge, h] + gain, 0.0)
                urge = max(regret[edge, h] + optimism * gain, 0.0) + floor * prior[edge, h]
                policy[edge, h] = urge
                total[h] += urge
        for h in range(size):
            total[h] = 1.0 / total[h] if total[h] > 0 else 0.0
        for edge in range(first, last):
            for h in range(size):
                policy[edge, h] *= total[h]


@kernel
def normalise(nodes: Nodes, chosen: Ints) -> tuple[Doubles, Doubles]:
    """The beliefs [B, 2, H] at `chosen` nodes, and the total reach [B, 2] of each player."""
    reach, size = nodes.reach, nodes.reach.shape[2]
    beliefs, mass = np.empty((len(chosen), 2, size)), np.empty((len(chosen), 2))
    for row, node in enumerate(chosen):
        for seat in range(2):
            total = padded = 0.0
            for h in range(size):
                total += reach[node, seat, h]
                beliefs[row, seat, h] = reach[node, seat, h] + TINY * nodes.possible[node, seat, h]
                padded += beliefs[row, seat, h]
            mass[row, seat], scale = total, 1.0 / padded
            for h in range(size):
                beliefs[row, seat, h] *= scale
    return beliefs, mass


@kernel
def store_worth(
    nodes: Nodes, leaves: Ints, worth: Doubles, compatible: Doubles, mass: Doubles
) -> None:
    """Turn the evaluator's answers, which assume normalised ranges, into cfvs."""
    for row, node in enumerate(leaves):
        for seat in range(2):
            bonus, opposing = nodes.bonus[node] * (1 - 2 * seat), mass[row, 1 - seat]
            for h in range(worth.shape[2]):
                payoff = worth[row, seat, h] + bonus
                nodes.cfv[node, seat, h] = payoff * compatible[row, seat, h] * opposing
