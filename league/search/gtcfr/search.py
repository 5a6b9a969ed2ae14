"""GT-CFR(s, c) over a batch of public belief states."""

from collections import Counter
from math import ceil
from typing import Self

import numpy as np

from league.search.deadline import check_deadline
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.evaluator import Evaluator, Queries
from league.search.gtcfr.forest import ABSENT, Forest
from league.search.gtcfr.gadget import build_gadget, enter, start_gadget, update_gadget
from league.search.gtcfr.regrets import (
    TINY,
    add_weighted,
    gather_values,
    limit_priors,
    match_regrets,
    normalise,
    reuse_answers,
    spread_reach,
    start_policies,
    store_evs,
)
from league.search.gtcfr.simulation import mark_whole, random_streams, sample_queries, simulate
from league_base.arrays import Array, Doubles, Ints
from league_envs.core.game import CHANCE
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.searched import SearchedGame


class GTCFR:
    """Searches for any member. `tilts` [M, D] are the members' rewards for diversity features."""

    def __init__(
        self,
        game: HiddenGame,
        evaluator: Evaluator,
        config: GTCFRConfig | None = None,
        tilts: Doubles | None = None,
    ) -> None:
        self.game, self.evaluator, self.tilts = game, evaluator, tilts
        self.config = config or GTCFRConfig()
        self.spent: Counter[str] = Counter()  # searches, regret_updates and evaluations so far

    def with_expansions(self, expansions_per_update: float) -> Self:
        """The same searcher with another c."""
        config = self.config.model_copy(update={"expansions_per_update": expansions_per_update})
        return type(self)(self.game, self.evaluator, config, self.tilts)

    def start(self, members: Array, seats: Array) -> Roots:
        """Where each member begins a game in its seat."""
        return Roots.fresh(self.game, self.game.initial(len(members)), members)

    def batch(self, roots: Roots, seeds: Array | int, queries: int) -> "Batch":
        return Batch(self, roots, seeds, queries)

    def search(
        self, roots: Roots, simulations: int, seeds: Array | int = 0, queries: int = 0
    ) -> Solution:
        """Each result depends on its own root and seed alone.

        `queries` is how many of each search's questions to the evaluator to keep.
        """
        game, count = self.game, len(roots.states)
        size = count
        if isinstance(game, SearchedGame):
            size = max(1, min(game.searches_at_once, game.max_simulations // simulations))
        if count > size:
            seeds = np.broadcast_to(seeds, count)
            parts = [slice(at, at + size) for at in range(0, count, size)]
            solved = [self.search(roots.take(p), simulations, seeds[p], queries) for p in parts]
            return Solution.join(solved)
        rate = self.config.expansions_per_update
        updates, expansions = ceil(round(1 / rate, 6)), ceil(rate)
        batch = self.batch(roots, seeds, queries)
        for done in range(0, simulations, expansions):
            for _ in range(updates):
                check_deadline()
                batch.update()
            if done + expansions < simulations:  # Nothing would look at the last round's nodes.
                for _ in range(expansions):
                    batch.expand()
        return batch.solution()


class Batch:
    """Searches in progress."""

    def __init__(
        self, owner: GTCFR, roots: Roots, seeds: Array | int = 0, queries: int = 0
    ) -> None:
        self.game, self.evaluator, self.config = owner.game, owner.evaluator, owner.config
        self.roots, self.spent, count = roots, owner.spent, len(roots.states)
        self.spent["searches"] += count
        tilts = None if owner.tilts is None else owner.tilts[roots.members].astype(np.float64)
        self.forest = forest = Forest(self.game, roots.states, tilts if np.any(tilts) else None)
        self.streams = random_streams(roots.states, np.broadcast_to(seeds, count).astype(np.int64))
        self.gadget = build_gadget(self.game, roots, self.config.gadget_share)
        forest.nodes.reach[:count] = roots.beliefs
        self.reservoir = _Reservoir(count, queries, self.game.num_private)
        self.updates = 0
        self.is_stale = True
        self.opened: list[Ints] = []  # the decisions that no update has seen
        self.tolerance = 1.0 if self.game.num_private == 1 else self.config.belief_tolerance
        self.open(np.arange(count, dtype=np.int32), top_k=None)
        # The roots and their children come first in the pool; only they need averages.
        self.reach_sum = np.zeros_like(forest.nodes.reach[: forest.num_nodes])
        self.cfv_sum = np.zeros_like(self.reach_sum)

    def update(self) -> None:
        forest, optimism = self.forest, self.config.optimism
        if self.is_stale:
            self._find_frontier()
        nodes = forest.nodes
        sweep = nodes, forest.edges, forest.num_nodes, self.game.secret_actions
        self.spread()
        self._value_terminals()
        self._value_leaves()
        self.updates += 1
        self.spent["regret_updates"] += forest.num_trees
        weight = float(self.updates) ** 3  # Early updates saw a smaller tree, and worse policies.
        gather_values(*sweep)
        while self.opened:
            limit_priors(nodes, forest.edges, self.opened.pop())
        if self.updates == 1:
            start_gadget(self.gadget, nodes.cfv)
        match_regrets(*sweep, weight, optimism)
        add_weighted(self.reach_sum, nodes.reach, weight)
        add_weighted(self.cfv_sum, nodes.cfv, weight)
        update_gadget(self.gadget, nodes.cfv, optimism)

    def spread(self) -> None:
        """Set every node's reach."""
        forest = self.forest
        enter(self.gadget, forest.nodes.reach)
        spread_reach(forest.nodes, forest.edges, forest.num_nodes, self.game.secret_actions)

    def expand(self) -> None:
        """One simulation in each tree, and the growth that it asks for."""
        forest, game = self.forest, self.game
        if self.is_stale:
            self._find_frontier()
        if forest.nodes.is_whole[: forest.num_trees].all():
            return
        widest = int((forest.nodes.last - forest.nodes.first).max())
        exploration = self.config.exploration
        leaves, edges = simulate(forest.nodes, forest.edges, self.streams, exploration, widest)
        if (edges != ABSENT).any():
            forest.attach(edges[edges != ABSENT])
            self.is_stale = True
        if (leaves != ABSENT).any():
            top_k = self.config.top_k or (1 if game.num_private == 1 else None)
            self.open(leaves[leaves != ABSENT], None if game.secret_actions else top_k)

    def open(self, leaves: Ints, top_k: int | None) -> None:
        forest = self.forest
        edges = forest.open(leaves)
        deciding = leaves[forest.nodes.player[leaves] != CHANCE]
        if len(deciding):
            logits = self.evaluator.logits(self._queries(deciding)[0])
            start_policies(forest.nodes, forest.edges, deciding, logits, self.config.prior_weight)
            self.opened.append(deciding)
            if top_k is not None:
                edges = np.setdiff1d(edges, self._prune(deciding, top_k), assume_unique=True)
        forest.attach(edges)
        self.is_stale = True

    def _prune(self, nodes: Ints, top_k: int) -> Ints:
        """The edges outside each node's `top_k` by prior. The rest share the whole policy."""
        table, edges = self.forest.edges, self.forest.edges_of(nodes)
        parents = table.parent[edges]
        reach = self.forest.nodes.reach[parents, self.forest.nodes.player[parents]] + TINY
        order = np.lexsort((-(table.prior[edges] * reach).sum(axis=1), parents))
        rank = np.arange(len(edges)) - np.searchsorted(parents[order], parents[order])
        pruned = edges[order[rank >= top_k]]
        table.policy[pruned] = 0
        starts = np.flatnonzero(np.diff(parents, prepend=ABSENT))
        totals = np.add.reduceat(table.policy[edges], starts) + TINY
        table.policy[edges] /= np.repeat(totals, np.diff(starts, append=len(edges)), axis=0)
        return pruned

    def _find_frontier(self) -> None:
        forest = self.forest
        self.leaves, self.terminals = forest.leaves(), forest.terminals()
        self.endings = forest.nodes.state[self.terminals]
        mark_whole(forest.nodes, forest.edges, forest.num_nodes)
        self.is_stale = False

    def _value_terminals(self) -> None:
        if len(self.terminals):
            nodes = self.forest.nodes
            reach = nodes.reach.take(self.terminals, axis=0)
            cfv = self.game.terminal_values(self.endings, reach)
            if self.forest.tilts is not None:
                cfv += self._intrinsic(self.terminals) * self.game.compatible(self.endings, reach)
            nodes.cfv[self.terminals] = cfv

    def _value_leaves(self) -> None:
        nodes, tolerance = self.forest.nodes, self.tolerance
        leaves = reuse_answers(nodes, self.leaves, tolerance) if tolerance else self.leaves
        if not len(leaves):
            return
        queries, mass = self._queries(leaves)
        self.spent["evaluations"] += len(leaves)
        self.reservoir.see(leaves, self.forest, queries.beliefs, self.streams)
        answers = np.array(self.evaluator.evs(queries), np.float64, order="C", copy=None)
        store_evs(nodes, leaves, answers, queries.compatible, mass)
        if tolerance:
            nodes.asked[leaves], nodes.answer[leaves] = queries.beliefs, answers

    def _queries(self, chosen: Ints) -> tuple[Queries, Doubles]:
        nodes = self.forest.nodes
        beliefs, mass = normalise(nodes, chosen)
        states, features = nodes.state.take(chosen, axis=0), nodes.features.take(chosen, axis=0)
        members = self.roots.members[nodes.tree[chosen]]
        compatible = self.game.compatible(states, beliefs)
        players, stakes = nodes.player[chosen], nodes.stake[chosen]
        return Queries(states, players, features, stakes, members, beliefs, compatible), mass

    def _intrinsic(self, chosen: Array | slice) -> Doubles:
        return self.forest.nodes.intrinsic[chosen, None, None] * np.array([[1.0], [-1.0]])

    def average_policy(self, nodes: Array) -> Doubles:
        """[B, H, A]"""
        sums = self.forest.by_action(nodes, self.forest.edges.policy_sum)
        totals = sums.sum(axis=2, keepdims=True)
        return sums / np.where(totals > 0, totals, 1)

    def solution(self) -> Solution:
        forest, top, count = self.forest, len(self.cfv_sum), self.forest.num_trees
        nodes, edges, roots = forest.nodes, forest.edges, np.arange(count)
        states = nodes.state[:top]
        compatible = self.game.compatible(states, self.reach_sum)
        # Card removal subtracts, so a compatible reach this small is only rounding error.
        least = TINY + 1e-10 * self.reach_sum.sum(axis=2, keepdims=True)[:, ::-1]
        evs = self.cfv_sum / np.maximum(compatible, least)
        own = forest.edges_of(roots)
        movers = nodes.player[edges.parent[own], None]
        per_edge = np.zeros((own.max() + 1, self.game.num_private))
        per_edge[own] = evs[edges.child[own, None], movers, edges.target[own]]
        evs -= self._intrinsic(slice(top)) * nodes.possible[:top]
        reach = self.reach_sum + TINY * nodes.possible[:top]
        beliefs = reach / reach.sum(axis=2, keepdims=True)
        child_index = np.full((count, self.game.num_actions), ABSENT, np.int32)
        child_index[edges.parent[own], edges.branch[own]] = edges.child[own] - count
        members = self.roots.members[nodes.tree[count:top]]
        return Solution(
            policy=self.average_policy(roots),
            beliefs=beliefs[:count],
            evs=evs[:count],
            action_values=forest.by_action(roots, per_edge),
            children=Roots.known(states[count:].copy(), beliefs[count:], members)._replace(
                evs=evs[count:]
            ),
            child_index=child_index,
            queries=self.reservoir.sample(forest, self.roots.members),
        )


class _Reservoir:
    def __init__(self, trees: int, slots: int, private: int) -> None:
        self.seen, self.due = np.zeros(trees), np.zeros((trees, slots))
        self.nodes = np.full((trees, slots), ABSENT, np.int32)
        self.beliefs = np.zeros((trees, slots, 2, private))

    def see(self, leaves: Ints, forest: Forest, beliefs: Doubles, streams: Array) -> None:
        if self.due.size:
            trees = forest.nodes.tree[leaves]
            kept = self.nodes, self.beliefs
            sample_queries(leaves, trees, beliefs, streams, self.seen, self.due, *kept)

    def sample(self, forest: Forest, members: Ints) -> Roots:
        tree, slot = np.nonzero(self.nodes != ABSENT)
        states = forest.nodes.state[self.nodes[tree, slot]]
        return Roots.known(states, self.beliefs[tree, slot], members[tree])
