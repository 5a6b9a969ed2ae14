"""One regret update over a forest: ranges go down, values come up."""

import numpy as np

from league.search.gtcfr.forest import ABSENT, Edges, Nodes
from league_base.arrays import Doubles, Floats, Ints
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD

# Every move keeps about this share of its prior, so that no node's range is ever empty.
TREMBLE = 1e-9
TINY = 1e-150
LEAST_PRIOR = 1e-4
PRIOR_UPDATES = 6.0  # A prior's regrets weigh no more than so many updates.
Index = np.uint32  # Numba tests a signed index for wrapping round, at every use.


@kernel
def start_policies(nodes: Nodes, edges: Edges, opened: Ints, logits: Floats, weight: float) -> None:
    """Set the priors of nodes just opened, which are also their first policies.

    Regrets start in proportion to the prior, so that the first updates move away from it gently.
    """
    action, prior = edges.action, edges.prior
    for row, node in enumerate(opened):
        first, last = nodes.first[node], nodes.last[node]
        first_regret = weight * nodes.stake[node] * nodes.reach[node, 1 - nodes.player[node]].sum()
        for private in range(prior.shape[1]):
            top, total = -np.inf, TINY
            for edge in range(first, last):
                if action[edge, private] != PAD:
                    top = max(top, logits[row, private, action[edge, private]])
            for edge in range(first, last):
                if action[edge, private] != PAD:
                    odds = np.exp(logits[row, private, action[edge, private]] - top)
                    prior[edge, private] = max(odds, LEAST_PRIOR)
                    total += prior[edge, private]
            for edge in range(first, last):
                prior[edge, private] /= total
                edges.policy[edge, private] = prior[edge, private]
                edges.regret[edge, private] = first_regret * prior[edge, private]


@kernel
def limit_priors(nodes: Nodes, edges: Edges, opened: Ints) -> None:
    """Scale the first regrets of new nodes down to the gaps between each private state's moves.

    Those can be tiny beside the stake, as before an all-in, and would never outweigh the prior.
    """
    prior, regret, children = edges.prior, edges.regret, edges.child
    for node in opened:
        mover, first, last = nodes.player[node], nodes.first[node], nodes.last[node]
        if (children[first:last] == ABSENT).any():
            continue
        for h in range(prior.shape[1]):
            low, high = np.inf, -np.inf
            for edge in range(first, last):
                if prior[edge, h] > 0:
                    cfv = nodes.cfv[children[edge], mover, edges.target[edge, h]]
                    low, high = min(low, cfv), max(high, cfv)
            most = PRIOR_UPDATES * max(high - low, 0.0)
            for edge in range(first, last):
                regret[edge, h] = min(regret[edge, h], most * prior[edge, h])


@kernel(fastmath=True)
def spread_reach(nodes: Nodes, edges: Edges, count: int, secret: bool) -> None:
    """Carry the roots' reach down to every node under the current policies."""
    reach, possible, policy, target = nodes.reach, nodes.possible, edges.policy, edges.target
    players, firsts, lasts, children = nodes.player, nodes.first, nodes.last, edges.child
    size = reach.shape[2]
    for node in range(count):
        mover, other, previous = players[node] & 1, ~players[node] & 1, ABSENT
        for edge in range(Index(firsts[node]), Index(lasts[node])):
            if children[edge] == ABSENT:
                continue
            child = Index(children[edge])
            if players[node] == CHANCE:
                for h in range(size):
                    reach[child, 0, h] = reach[node, 0, h] * possible[child, 0, h]
                    reach[child, 1, h] = reach[node, 1, h] * possible[child, 1, h]
            elif not secret:
                for h in range(size):
                    reach[child, mover, h] = reach[node, mover, h] * policy[edge, h]
                    reach[child, other, h] = reach[node, other, h]
            else:
                for h in range(size if children[edge] != previous else 0):
                    reach[child, mover, h] = 0.0
                    reach[child, other, h] = reach[node, other, h]
                for h in range(size):
                    after = Index(target[edge, h])
                    reach[child, mover, after] += reach[node, mover, h] * policy[edge, h]
            previous = children[edge]


@kernel(fastmath=True)
def gather_values(nodes: Nodes, edges: Edges, count: int, secret: bool) -> None:
    """Back the cfvs of leaves and endings up to the roots, under the current policies."""
    cfv, policy, target, chance = nodes.cfv, edges.policy, edges.target, edges.chance
    players, firsts, lasts, children = nodes.player, nodes.first, nodes.last, edges.child
    size = cfv.shape[2]
    for done in range(count):
        node = Index(count - 1 - done)
        mover, other, previous = players[node] & 1, ~players[node] & 1, ABSENT
        for h in range(size if lasts[node] else 0):
            cfv[node, 0, h] = cfv[node, 1, h] = 0.0
        for edge in range(Index(firsts[node]), Index(lasts[node])):
            if children[edge] == ABSENT:
                continue
            child = Index(children[edge])
            if players[node] == CHANCE:
                for h in range(size):
                    cfv[node, mover, h] += chance[edge] * cfv[child, mover, h]
            elif secret:
                for h in range(size):
                    after = Index(target[edge, h])
                    cfv[node, mover, h] += policy[edge, h] * cfv[child, mover, after]
            else:
                for h in range(size):
                    cfv[node, mover, h] += policy[edge, h] * cfv[child, mover, h]
            share = chance[edge] if players[node] == CHANCE else 1.0
            for h in range(size if children[edge] != previous else 0):
                cfv[node, other, h] += share * cfv[child, other, h]
            previous = children[edge]


@kernel(fastmath=True)
def match_regrets(
    nodes: Nodes, edges: Edges, count: int, secret: bool, weight: float, optimism: float
) -> None:
    """Add the policies to their averages, then move them by predictive regret matching+."""
    reach, cfv, children, target = nodes.reach, nodes.cfv, edges.child, edges.target
    policy, policy_sum, regret, prior = edges.policy, edges.policy_sum, edges.regret, edges.prior
    players, firsts, lasts, size = nodes.player, nodes.first, nodes.last, cfv.shape[2]
    gains, totals = np.empty(size), np.empty(size)
    for node in range(count):
        if lasts[node] == 0 or players[node] == CHANCE:
            continue
        mover, first, last = players[node] & 1, Index(firsts[node]), Index(lasts[node])
        floor = TINY
        for h in range(size):
            floor += TREMBLE * reach[node, mover ^ 1, h]
            totals[h] = 0.0
        for edge in range(first, last):
            if children[edge] == ABSENT:
                continue
            child = Index(children[edge])
            if secret:
                for h in range(size):
                    gains[h] = cfv[child, mover, Index(target[edge, h])] - cfv[node, mover, h]
            else:
                for h in range(size):
                    gains[h] = cfv[child, mover, h] - cfv[node, mover, h]
            for h in range(size):
                policy_sum[edge, h] += weight * (reach[node, mover, h] + TINY) * policy[edge, h]
            for h in range(size):
                gain = gains[h] if prior[edge, h] > 0 else 0.0
                kept = regret[edge, h] = max(regret[edge, h] + gain, 0.0)
                urge = policy[edge, h] = max(kept + optimism * gain, 0.0) + floor * prior[edge, h]
                totals[h] += urge
        for h in range(size):
            totals[h] = 1.0 / totals[h] if totals[h] > 0 else 1.0
        for edge in range(first, last):
            for h in range(size):
                policy[edge, h] *= totals[h]


@kernel(fastmath=True)
def add_weighted(sums: Doubles, values: Doubles, weight: float) -> None:
    """Only the first rows of `values` have sums."""
    flat_sums, flat_values = sums.reshape(-1), values.reshape(-1)
    for at in range(len(flat_sums)):
        flat_sums[at] += weight * flat_values[at]


@kernel(fastmath=True)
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


@kernel(fastmath=True)
def reuse_answers(nodes: Nodes, leaves: Ints, tolerance: float) -> Ints:
    """Value the leaves whose beliefs have moved by less than `tolerance`, and return the rest."""
    reach, size = nodes.reach, nodes.reach.shape[2]
    changed, count, mass = np.empty_like(leaves), 0, np.empty(2)
    for node in leaves:
        distance = 0.0
        for seat in range(2):
            total = moved = known = 0.0
            for h in range(size):
                total += reach[node, seat, h]
                known += nodes.asked[node, seat, h]
            mass[seat], scale = total, 1.0 / (total + TINY)
            for h in range(size):
                moved += abs(scale * reach[node, seat, h] - nodes.asked[node, seat, h])
            distance = max(distance, moved / 2 if known else 2.0)
        if distance >= tolerance:
            changed[count] = node
            count += 1
            continue
        for seat in range(2):
            for h in range(size):
                nodes.cfv[node, seat, h] = nodes.answer[node, seat, h] * mass[1 - seat]
    return changed[:count]


@kernel(fastmath=True)
def store_evs(nodes: Nodes, leaves: Ints, evs: Doubles, compatible: Doubles, mass: Doubles) -> None:
    """Turn `evs` into cfvs: in place for normalised ranges, and in `nodes` for the real ones."""
    for row, node in enumerate(leaves):
        for seat in range(2):
            intrinsic, opposing = nodes.intrinsic[node] * (1 - 2 * seat), mass[row, 1 - seat]
            for h in range(evs.shape[2]):
                evs[row, seat, h] = (evs[row, seat, h] + intrinsic) * compatible[row, seat, h]
                nodes.cfv[node, seat, h] = evs[row, seat, h] * opposing
