"""Continual re-solving: each search starts from the range and values that the last one left.

The agent searches at every public state, whoever acts. A root holds all of its branches, so an
opposing move that the agent's last tree never reached is solved like any other.
"""

from collections.abc import Sequence

import numpy as np

from league.search.gtcfr.beliefs import NO_GADGET, Roots, Solution
from league.search.gtcfr.search import GTCFR
from league.search.gtcfr.whole_tree import PublicTree
from league_envs.arrays import Array, Doubles, States
from league_envs.game import PAD

MAX_BATCH_CELLS = 1 << 19  # searches times simulations times private states


def resolve(
    search: GTCFR,
    history: States,
    branches: Sequence[int],
    member: int,
    simulations: int,
    seed: int = 0,
) -> Solution:
    """The search at the last state of `history`, by the player to act there."""
    game = search.game
    if game.num_private == 1:
        return search.search(Roots.fresh(game, history[-1:], member), simulations, seed)
    seat = game.player(history[-1:])
    solution = search.search(Roots.fresh(game, history[:1], member), simulations, seed)
    for branch in branches:
        roots = solution.after(np.zeros(1, int), np.array([branch]), seat)
        solution = search.search(roots, simulations, seed)
    return solution


def compose_policy(
    search: GTCFR, tree: PublicTree, members: Sequence[int], simulations: int, seed: int = 0
) -> Doubles:
    """[E, H] what `resolve` would play everywhere, with `members[p]` in seat p."""
    policy = np.zeros((tree.forest.num_edges, tree.game.num_private))
    roots = Roots.fresh(tree.game, tree.game.initial(2), np.array(members))
    pending = [(roots, np.zeros(2, int), np.arange(2))]
    will_act = _will_act(tree)
    limit = max(2, min(256, MAX_BATCH_CELLS // (simulations * tree.game.num_private)))
    while pending:
        roots, nodes, seats = pending.pop()
        if len(nodes) > limit:
            parts = slice(limit), slice(limit, None)
            pending += [(roots.take(part), nodes[part], seats[part]) for part in parts]
            continue
        solution = search.search(roots, simulations, seed)
        edges = tree.forest.edges_of(nodes)
        rows = np.repeat(np.arange(len(nodes)), tree.nodes.last[nodes] - tree.nodes.first[nodes])
        is_own = tree.nodes.player[nodes[rows]] == seats[rows]
        actions = tree.edges.action[edges[is_own]]
        played = solution.policy[rows[is_own, None], np.arange(actions.shape[1]), actions]
        policy[edges[is_own]] = played * (actions != PAD)
        children = tree.edges.child[edges]
        is_new = (np.diff(children, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
        going = is_new & will_act[children, seats[rows]]
        if going.any():
            rows, branches = rows[going], tree.edges.branch[edges[going]]
            gadgets = seats[rows] if tree.game.num_private > 1 else NO_GADGET
            pending.append((solution.after(rows, branches, gadgets), children[going], seats[rows]))
    return policy


def _will_act(tree: PublicTree) -> Array:
    """[N, 2] whether each player has a turn at or below each node."""
    acts = tree.nodes.player[: tree.forest.num_nodes, None] == np.arange(2)
    for edge in range(tree.forest.num_edges - 1, -1, -1):
        acts[tree.edges.parent[edge]] |= acts[tree.edges.child[edge]]
    return acts
