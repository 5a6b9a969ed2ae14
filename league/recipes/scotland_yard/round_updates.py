"""The updates of a search by rounds, over the hidden player's possible private states only.

Axes: L leaves, S slots (a leaf with one such state), M flows (from a root's state into a slot).
Indices are unsigned, which spares Numba a test at every use.
"""

from typing import NamedTuple

import numpy as np

from league.search.gtcfr.regrets import TINY, TREMBLE
from league_base.arrays import Array, Doubles, Ints
from league_base.jit import kernel


class Slots(NamedTuple):
    first: Array  # [L + 1] leaf l owns slots first[l]:first[l + 1]
    private: Array
    reach_sum: Doubles
    aimless: Doubles  # the belief at the first update, before anyone has learned anything
    asked: Doubles  # the belief with which `evs` were found
    evs: Doubles  # the hidden player's, with the tilt


class Flows(NamedTuple):
    """Those of one root and private state lie side by side."""

    root: Array
    private: Array
    slot: Array
    policy: Doubles
    policy_sum: Doubles
    regret: Doubles


@kernel(fastmath=True)
def add_reach(flows: Flows, slots: Slots, reach: Doubles, weight: float) -> None:
    """Add the current policy and the roots' `reach` to the averages."""
    root, private, slot, policy, policy_sum, _ = flows
    for m in range(len(root)):
        flow = weight * (reach[root[m], 0, private[m]] + 1e-100) * policy[m]
        policy_sum[m] += flow
        slots.reach_sum[slot[m]] += flow


@kernel(fastmath=True)
def drifted(slots: Slots, doubt: float, tolerance: float, size: int) -> tuple[Ints, Doubles]:
    """The leaves whose average belief has moved by over `tolerance`, and their [., 2, H] beliefs.

    A share `doubt` of each belief is the aimless one. The slots take these as asked.
    """
    first, private, reach_sum, aimless, asked, _ = slots
    leaves, count = np.empty(len(first) - 1, np.int32), 0
    for leaf in range(len(leaves)):
        total = moved = 0.0
        for s in range(first[leaf], first[leaf + 1]):
            total += reach_sum[s]
        scale = (1 - doubt) / total
        for s in range(first[leaf], first[leaf + 1]):
            moved += abs(scale * reach_sum[s] + doubt * aimless[s] - asked[s])
        if moved > 2 * tolerance + 1e-12:
            for s in range(first[leaf], first[leaf + 1]):
                asked[s] = scale * reach_sum[s] + doubt * aimless[s]
            leaves[count] = leaf
            count += 1
    beliefs = np.zeros((count, 2, size))
    for row in range(count):
        beliefs[row, 1, 0] = 1.0
        for s in range(first[leaves[row]], first[leaves[row] + 1]):
            beliefs[row, 0, private[s]] = asked[s]
    return leaves[:count], beliefs


@kernel
def store_evs(slots: Slots, leaves: Ints, evs: Doubles) -> None:
    for row, leaf in enumerate(leaves):
        for s in range(slots.first[leaf], slots.first[leaf + 1]):
            slots.evs[s] = evs[row, slots.private[s]]


@kernel(fastmath=True)
def hide(flows: Flows, first: Array, evs: Doubles, cfv: Doubles, optimism: float) -> None:
    """Predictive regret matching+. Each private state chooses among flows first[i]:first[i + 1]."""
    root, private, slot, policy, _, regret = flows
    for state in range(len(first) - 1):
        low, high, expected, total = first[state], first[state + 1], 0.0, TINY
        for m in range(low, high):
            expected += policy[m] * evs[slot[m]]
        cfv[root[low], 0, private[low]] = expected
        for m in range(low, high):
            gain = evs[slot[m]] - expected
            regret[m] = max(regret[m] + gain, 0.0)
            policy[m] = max(regret[m] + optimism * gain, 0.0) + TREMBLE * TREMBLE
            total += policy[m]
        for m in range(low, high):
            policy[m] /= total


@kernel(fastmath=True)
def seek(slots: Slots, first: Array, reach: Doubles, cfv: Doubles) -> Ints:
    """[B] each root's best reply to `reach`, among its leaves first[b]:first[b + 1]."""
    starts, private, evs = slots.first, slots.private, slots.evs
    chosen = first[:-1].copy()
    for root in range(len(chosen)):
        least = 1e300
        for leaf in range(first[root], first[root + 1]):
            given = 0.0
            for s in range(starts[leaf], starts[leaf + 1]):
                given += reach[root, 0, private[s]] * evs[s]
            if given < least:
                chosen[root], least = leaf, given
        for s in range(starts[chosen[root]], starts[chosen[root] + 1]):
            cfv[root, 0, private[s]] = evs[s]
    return chosen
