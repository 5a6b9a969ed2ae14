"""Rounds of tree search that never leave compiled code: the rules, the network and the trees.

`Forest` takes the same steps from Python for any other game or network, with the same results.
"""

from typing import Any

import numpy as np

from league.nets.mixture import Mixture, log_mixture, weigh_opinions
from league.nets.sparse.inference import Layers, run_heads, score_moves
from league.search.mcts.rounds import (
    LEAF_ACTION,
    LEAF_PARENT,
    LEAF_TREE,
    WAITING,
    Growth,
    attach,
    descend,
    expand,
    finish_descents,
)
from league_base.arrays import Array, Floats, Ints
from league_base.jit import kernel
from league_envs.core.batch_rules import BatchRules

_U = np.uint64  # Unsigned indices spare Numba its test for negative ones.


@kernel
def grow(
    rules: BatchRules, game: Any, layers: Layers, mixture: Mixture, growth: Growth
) -> tuple[int, int, bool]:
    """With a `mixture` of no members, each tree hears its own.

    Returns the nodes and the edges in use, and whether the trees have spent their budgets.
    """
    trees, nodes, edges, states, embeddings, latents, leaves, noise, settings = growth[:9]
    plan, node_count, edge_count = growth.plan, growth.node_count, growth.edge_count
    no_rewards = np.zeros((plan.end_tree - plan.first_tree) * plan.max_leaves, np.float32)
    while node_count <= growth.most_nodes and edge_count <= growth.most_edges:
        count, waiting = descend(trees, nodes, edges, noise, leaves, plan, settings)
        if not count:
            return node_count, edge_count, True
        if waiting:
            owners = _entries(leaves[LEAF_TREE], leaves[WAITING, :waiting])
            parents = _entries(leaves[LEAF_PARENT], leaves[WAITING, :waiting])
            old = _rows(states, parents)
            legal = rules.legal(game, old)
            moves = rules.move_patterns(game, old, legal)
            logits = _logits(_rows(embeddings, parents), moves, legal, layers, mixture)
            edge_count = expand(
                trees, nodes, edges, edge_count, owners, parents, legal, logits, settings
            )
            finish_descents(nodes, edges, leaves, waiting, settings)
        old = _rows(states, leaves[LEAF_PARENT, :count])
        new = rules.step(game, old, leaves[LEAF_ACTION, :count])
        members = _entries(latents, leaves[LEAF_TREE, :count])
        values, intrinsic, weights, own = _value(
            rules.patterns(game, new), members, layers, mixture
        )
        _copy(new.reshape(-1), states[node_count:].reshape(-1))
        _copy(own.reshape(-1), embeddings[node_count:].reshape(-1))
        found = rules.player(game, new), rules.payoff(game, new), values, weights, intrinsic
        attach(trees, nodes, edges, node_count, leaves, *found, no_rewards, settings)
        node_count += count
    return node_count, edge_count, False


@kernel
def _value(
    patterns: Ints, members: Ints, layers: Layers, mixture: Mixture
) -> tuple[Floats, Floats, Floats, Floats]:
    count, team = len(members), mixture.value.shape[1]
    heard = np.empty((count, max(team, 1)), np.int32)
    for row in range(_U(count)):
        for k in range(_U(heard.shape[1])):
            heard[row, k] = k if team else members[row]
    hiddens, outputs = run_heads(patterns, heard, layers)
    values, intrinsic = np.empty(heard.shape, np.float32), np.empty((count, 2), np.float32)
    for row in range(_U(count)):
        intrinsic[row, 0], intrinsic[row, 1] = outputs[row, 0, 1], outputs[row, 0, 2]
        for k in range(_U(heard.shape[1])):
            values[row, k] = outputs[row, k, 0]
    if team:
        return weigh_opinions(values, hiddens, mixture)
    return values.reshape(count), intrinsic, np.ones(count, np.float32), hiddens.reshape(count, -1)


@kernel
def _logits(hiddens: Floats, moves: Ints, legal: Ints, layers: Layers, mixture: Mixture) -> Floats:
    is_team = mixture.value.shape[1] > 0
    logits = score_moves(hiddens, int(is_team), moves, legal, layers)
    if is_team:
        return log_mixture(logits, legal, hiddens[:, 0], mixture.policy)
    return logits.reshape(legal.shape)


@kernel
def _entries(values: Ints, places: Ints) -> Ints:
    taken = np.empty(len(places), np.int32)
    for at in range(_U(len(places))):
        taken[at] = values[_U(places[at])]
    return taken


@kernel
def _rows(table: Array, rows: Ints) -> Array:
    taken = np.empty((len(rows), table.shape[1]), table.dtype)
    for at in range(_U(len(rows))):
        _copy(table[_U(rows[at])], taken[at])
    return taken


@kernel(inline="always")
def _copy(source: Array, into: Array) -> None:
    """Numba's assignment to a slice is several times slower."""
    for at in range(_U(len(source))):
        into[at] = source[at]
