"""Continual re-solving: each search starts from the range and values that the last one left.

The agent searches at every public state, whoever acts. A root holds all of its branches, so an
opposing move that the agent's last tree never reached is solved like any other.
"""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.search import GTCFR
from league.search.gtcfr.whole_tree import PublicTree
from league_envs.arrays import Array, Doubles
from league_envs.game import PAD
from league_envs.hidden_game import HiddenGame

MAX_BATCH_CELLS = 1 << 19  # searches times simulations times private states


class Request(NamedTuple):
    """All that decides a search. No private state is among it."""

    member: int
    seat: int
    branches: tuple[int, ...]  # the public history from the start


class Decision(NamedTuple):
    policy: Doubles  # [H, A]
    action_worth: Doubles  # [H, A]


def resolve(
    search: GTCFR, requests: Sequence[Request], simulations: int, seed: int = 0
) -> list[Decision]:
    """Replay each history by re-solving. Histories that begin alike share those searches."""
    game, size = search.game, batch_size(search.game, simulations)
    if len(requests) > size:
        chunks = (requests[at : at + size] for at in range(0, len(requests), size))
        return [found for chunk in chunks for found in resolve(search, chunk, simulations, seed)]
    decisions: dict[Request, Decision] = {}
    level = list(dict.fromkeys(request._replace(branches=()) for request in requests))
    roots = Roots.fresh(game, game.initial(len(level)), np.array([step.member for step in level]))
    for depth in count(1):
        solution = search.search(roots, simulations, seed)
        decisions.update(
            zip(level, map(Decision, solution.policy, solution.action_worth), strict=True)
        )
        rows = {step: row for row, step in enumerate(level)}
        deeper = (
            r._replace(branches=r.branches[:depth]) for r in requests if r.branches[depth - 1 :]
        )
        if not (level := list(dict.fromkeys(deeper))):
            break
        parents = np.array([rows[step._replace(branches=step.branches[:-1])] for step in level])
        branches, seats = np.array([(step.branches[-1], step.seat) for step in level]).T
        roots = solution.after(parents, branches, seats)
    return [decisions[request] for request in requests]


def batch_size(game: HiddenGame, simulations: int) -> int:
    """Enough searches to hide Python's cost, and few enough to bound memory."""
    return max(2, min(256, MAX_BATCH_CELLS // (simulations * game.num_private)))


def compose_policy(
    search: GTCFR, tree: PublicTree, members: Sequence[int], simulations: int, seed: int = 0
) -> Doubles:
    """[E, H] what `resolve` would play everywhere, with `members[p]` in seat p."""
    policy = tree.uniform()  # Forced moves need no search.
    roots = Roots.fresh(tree.game, tree.game.initial(2), np.array(members))
    pending = [(roots, np.zeros(2, int), np.arange(2))]
    will_choose = _will_choose(tree)
    limit = batch_size(tree.game, simulations)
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
        going = is_new & will_choose[children, seats[rows]]
        if going.any():
            rows, branches = rows[going], tree.edges.branch[edges[going]]
            roots = solution.after(rows, branches, seats[rows])
            pending.append((roots, children[going], seats[rows]))
    return policy


def _will_choose(tree: PublicTree) -> Array:
    """[N, 2] whether each player has a choice at or below each node."""
    shares, acts = tree.uniform(), np.zeros((tree.forest.num_nodes, 2), bool)
    choosing = tree.edges.parent[np.flatnonzero(((shares > 0) & (shares < 1)).any(axis=1))]
    acts[choosing, tree.nodes.player[choosing]] = True
    for edge in range(tree.forest.num_edges - 1, -1, -1):
        acts[tree.edges.parent[edge]] |= acts[tree.edges.child[edge]]
    return acts
