"""The public trees of a whole batch of searches, as one pool of arrays.

A parent always precedes its children, so one sweep each way updates every tree. An edge holds one
move for each private state. Where actions are public there is one edge for each branch; where they
are secret, several edges lead to the same child, and they lie side by side.
"""

from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from league_base.arrays import Array, Bools, Doubles, Floats, Ints, States
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.searched import SearchedGame

ABSENT = -1


class Nodes(NamedTuple):
    state: States
    player: Ints
    tree: Ints  # the search that owns it; node b is the root of search b
    first: Ints  # it owns edges first:last, and a leaf owns none
    last: Ints
    is_whole: Bools  # whether nothing more can be added below it
    intrinsic: Doubles  # player 0's tilt, summed from the root
    stake: Doubles  # the game's `at_stake`
    features: Floats  # [N, any]
    possible: Bools  # [N, 2, H]
    reach: Doubles  # [N, 2, H]
    cfv: Doubles  # [N, 2, H]
    asked: Floats  # [N, 2, H] the beliefs with which a leaf was last evaluated
    answer: Doubles  # [N, 2, H] its cfvs then, for each unit of opposing reach


class Edges(NamedTuple):
    parent: Ints
    branch: Ints
    child: Ints  # ABSENT until the tree holds it
    chance: Doubles
    action: Ints  # [E, H], PAD where the private state has no move on this edge
    target: Ints  # [E, H] the mover's next private state
    prior: Doubles  # [E, H], positive exactly where there is a move
    policy: Doubles  # [E, H]
    policy_sum: Doubles  # [E, H]
    regret: Doubles  # [E, H]
    visits: Ints  # [E, H]


class _Layout(NamedTuple):
    row: Array  # [E] which of the opened states, ascending
    branch: Array
    chance: Array
    action: Array
    target: Array


Table = TypeVar("Table", Nodes, Edges)


class Forest:
    def __init__(self, game: HiddenGame, roots: States, tilts: Doubles | None = None) -> None:
        """`tilts` [B, D] pays each mover for the diversity features of the state it reaches."""
        self.game, self.tilts = game, tilts
        self.num_trees = len(roots)
        self.num_nodes = self.num_edges = 0
        self.nodes, self.edges = _empty_tables(game)
        self._add_nodes(roots, np.arange(len(roots)))

    def leaves(self) -> Ints:
        """Nodes where the game goes on and the tree does not."""
        nodes, count = self.nodes, self.num_nodes
        is_leaf = (nodes.last[:count] == 0) & (nodes.player[:count] != TERMINAL)
        return np.flatnonzero(is_leaf).astype(np.int32)

    def terminals(self) -> Ints:
        return np.flatnonzero(self.nodes.player[: self.num_nodes] == TERMINAL).astype(np.int32)

    def open(self, leaves: Ints) -> Ints:
        """Give leaves their edges, with no children yet. Returns the new edges."""
        start = self.num_edges
        is_secret = (self.nodes.player[leaves] != CHANCE) & self.game.secret_actions
        for group, lay_out in (leaves[~is_secret], self._public), (leaves[is_secret], self._secret):
            if len(group):
                self._add_edges(group, lay_out(group))
        return np.arange(start, self.num_edges, dtype=np.int32)

    def attach(self, edges: Ints) -> None:
        """Add the children of `edges`. Edges that share a child must come together."""
        parent, branch = self.edges.parent[edges], self.edges.branch[edges]
        is_new = np.ones(len(edges), dtype=bool)
        is_new[1:] = (parent[1:] != parent[:-1]) | (branch[1:] != branch[:-1])
        self.edges.child[edges] = self.num_nodes + np.cumsum(is_new) - 1
        parent, nodes = parent[is_new], self.nodes
        states = self.game.step(nodes.state[parent], branch[is_new])
        added = self._add_nodes(states, nodes.tree[parent])
        if self.tilts is not None:
            movers = nodes.player[parent]
            features = self.game.occupancy(states, np.maximum(movers, 0))
            gain = np.einsum("bd,bd->b", features, self.tilts[nodes.tree[parent]])
            sign = np.where(movers == CHANCE, 0, 1 - 2 * movers)
            self.nodes.intrinsic[added] = nodes.intrinsic[parent] + sign * gain

    def edges_of(self, nodes: Array) -> Ints:
        """The edges of `nodes`, in their order."""
        first, last = self.nodes.first[nodes], self.nodes.last[nodes]
        counts = last - first
        offsets = np.repeat(first - (np.cumsum(counts) - counts), counts)
        return (offsets + np.arange(counts.sum())).astype(np.int32)

    def by_action(self, nodes: Array, per_edge: Doubles) -> Doubles:
        """[B, H, A] from an [E, H] column of the edges. Chance nodes get zeros."""
        rows = np.repeat(np.arange(len(nodes)), self.nodes.last[nodes] - self.nodes.first[nodes])
        edges = self.edges_of(nodes)
        actions = self.edges.action[edges]
        edge, private = np.nonzero(actions != PAD)
        dense = np.zeros((len(nodes), self.game.num_private, self.game.num_private_actions))
        dense[rows[edge], private, actions[edge, private]] = per_edge[edges[edge], private]
        return dense

    def _add_nodes(self, states: States, trees: Array) -> slice:
        added = slice(self.num_nodes, self.num_nodes + len(states))
        self.num_nodes = added.stop
        self.nodes = nodes = _with_room(self.nodes, added.stop)
        nodes.state[added] = states
        nodes.player[added] = self.game.player(states)
        nodes.tree[added] = trees
        if isinstance(self.game, SearchedGame):
            nodes.is_whole[added] = nodes.player[added] == CHANCE
        nodes.stake[added] = self.game.at_stake(states)
        nodes.features[added] = self.game.observe(states).reshape(len(states), -1)
        nodes.possible[added] = self.game.possible(states)
        return added

    def _add_edges(self, parents: Ints, layout: _Layout) -> None:
        added = slice(self.num_edges, self.num_edges + len(layout.row))
        self.num_edges = added.stop
        self.edges = edges = _with_room(self.edges, added.stop)
        bounds = added.start + np.searchsorted(layout.row, np.arange(len(parents) + 1))
        self.nodes.first[parents], self.nodes.last[parents] = bounds[:-1], bounds[1:]
        edges.parent[added] = parents[layout.row]
        edges.child[added] = ABSENT
        edges.branch[added], edges.chance[added] = layout.branch, layout.chance
        edges.action[added], edges.target[added] = layout.action, layout.target

    def _public(self, leaves: Ints) -> _Layout:
        game, states, players = self.game, self.nodes.state[leaves], self.nodes.player[leaves]
        legal = game.legal(states)
        row, slot = np.nonzero(legal != PAD)
        is_chance = players == CHANCE
        chance = np.zeros(legal.shape)
        if is_chance.any():
            chance[is_chance] = game.chance(states[is_chance])
        moves = self.nodes.possible[leaves, players] & ~is_chance[:, None]
        numbers = game.action_numbers(states, legal)
        action = np.where(moves[row], numbers[row, slot, None], PAD)
        targets = np.arange(game.num_private)
        return _Layout(row, legal[row, slot], chance[row, slot], action, targets)

    def _secret(self, leaves: Ints) -> _Layout:
        """A private state's nth move into a branch goes on that branch's nth edge."""
        moves, private_count = self.game.moves(self.nodes.state[leaves]), self.game.num_private
        fork = np.repeat(np.arange(len(leaves)), np.diff(moves.first)) * self.game.num_actions
        fork += moves.branch
        group = fork * private_count + moves.private
        order = np.argsort(group, kind="stable")
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
        depth = rank.max() + 1
        keys, edge = np.unique(fork * depth + rank, return_inverse=True)
        action = np.full((len(keys), private_count), PAD)
        target = np.zeros_like(action)
        action[edge, moves.private], target[edge, moves.private] = moves.action, moves.next_private
        row, branch = np.divmod(keys // depth, self.game.num_actions)
        return _Layout(row, branch, np.zeros(len(keys)), action, target)


def _empty_tables(game: HiddenGame) -> tuple[Nodes, Edges]:
    def column(dtype: type, *shape: int) -> Array:
        return np.zeros((0, *shape), dtype)

    private = game.num_private
    nodes = Nodes(
        state=column(np.int64, game.state_width),
        player=column(np.int32),
        tree=column(np.int32),
        first=column(np.int32),
        last=column(np.int32),
        is_whole=column(np.bool_),
        intrinsic=column(np.float64),
        stake=column(np.float64),
        features=column(np.float32, int(np.prod(game.observation_shape))),
        possible=column(np.bool_, 2, private),
        reach=column(np.float64, 2, private),
        cfv=column(np.float64, 2, private),
        asked=column(np.float32, 2, private),
        answer=column(np.float64, 2, private),
    )
    edges = Edges(
        parent=column(np.int32),
        branch=column(np.int32),
        child=column(np.int32),
        chance=column(np.float64),
        action=column(np.int32, private),
        target=column(np.int32, private),
        prior=column(np.float64, private),
        policy=column(np.float64, private),
        policy_sum=column(np.float64, private),
        regret=column(np.float64, private),
        visits=column(np.int32, private),
    )
    return nodes, edges


def _with_room(table: Table, rows: int) -> Table:
    held = len(table[0])
    if rows <= held:
        return table
    return type(table)(*map(partial(_extended, rows=max(rows, 3 * held)), table))


def _extended(column: Array, rows: int) -> Array:
    larger = np.zeros((rows, *column.shape[1:]), column.dtype)
    larger[: len(column)] = column
    return larger
