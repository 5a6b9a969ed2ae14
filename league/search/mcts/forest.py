"""Many trees grown together. Python is crossed once per batch of leaves, at most."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import inf

import numpy as np

from league.search.config import SearchConfig, TreeConfig
from league.search.deadline import check_deadline
from league.search.mcts import backup, gumbel, reuse, rounds
from league.search.mcts.evaluator import CompiledRounds, Evaluator, StagedEvaluator, values_of
from league.search.mcts.lines import trace
from league.search.mcts.rounds import LEAF_ACTION, LEAF_PARENT, LEAF_TREE, WAITING, Growth, Plan
from league.search.mcts.tree import EDGE, NO_NODE, NODE, TREE, constants_of
from league.search.roots import Roots
from league.search.values import first_values
from league_base.arrays import Array, Bools, Floats, Ints, States
from league_envs.core.game import CHANCE, PAD, Game

MAX_LEAVES = 64
_MOST_RESERVED = 1 << 18  # Nodes. A proof or a deadline may leave most of a budget unspent.
_NODES_BETWEEN_CHECKS = 512  # of the deadline, in compiled rounds
_TREES_TOGETHER = 64, 8  # there, with one leaf each or several, so that they stay in the cache
_SMALL_BYTES, _MOST_RESERVED_BYTES = 8 << 20, 2 << 30
_COPIED_BYTES_A_SECOND = 200e6  # On the slow side, since fresh pages must be cleared too.

# (states just reached, searchers, latents) -> [B] the reward if the searcher made that move.
Reward = Callable[[States, Ints, Ints], Floats]


class Forest:
    """One tree per root, each with its own latent. No tree is affected by the others.

    `max_leaves` lets a tree put several leaves in one batch, with virtual losses. `jitter` gives
    each tree a seed (0 for none) for noise on all of its priors. `strengths` weighs each tree's
    intrinsic `reward` against the game's outcome.
    """

    max_bytes = inf  # Once the trees fill this, a run returns early.

    def __init__(
        self,
        game: Game,
        roots: States,
        latents: Ints,
        evaluate: Evaluator,
        config: TreeConfig,
        *,
        discount: float = 1.0,
        reward: Reward | None = None,
        max_leaves: int = 1,
        jitter: Array | None = None,
        strengths: Floats | None = None,
    ) -> None:
        self._game, self._evaluate, self._reward = game, evaluate, reward
        staged = evaluate if isinstance(evaluate, StagedEvaluator) else None
        self._compiled = staged.compiled_rounds() if staged and not reward else None
        self._constants = constants_of(config, discount)
        self._max_leaves = min(max_leaves, MAX_LEAVES)
        self._nodes = np.empty(0, NODE)
        self._edges = np.empty(0, EDGE)
        self._states = np.empty((0, game.state_width), np.int64)
        self._embeddings = np.empty((0, 0), np.float32)
        self.restart(roots, latents, jitter, strengths)

    def restart(
        self,
        roots: States,
        latents: Ints,
        jitter: Array | None = None,
        strengths: Floats | None = None,
    ) -> None:
        """Begin anew from other roots, in the memory that the old trees used."""
        count = len(roots)
        self._latents, self._searchers = np.array(latents, np.int32), self._game.player(roots)
        self._trees = np.zeros(count, TREE)
        self._trees["jitter"] = 0 if jitter is None else jitter
        self._trees["strength"] = 0 if strengths is None else strengths
        self._node_count = self._edge_count = 0
        self._leaves = np.full((WAITING + 1, count * self._max_leaves), NO_NODE, np.int32)
        self._leaves[LEAF_TREE, :count] = numbers = np.arange(count, dtype=np.int32)
        self._attach(roots)
        if isinstance(self._evaluate, StagedEvaluator):
            self._expand_later(self._evaluate, numbers, numbers)
        self.width = int(self._nodes["count"][:count].max())  # W: the most moves at one root
        self._noise = np.zeros((count, self.width), np.float32)

    def inherit(self, earlier: "Forest", trees: Ints, seconds: float = inf) -> None:
        """Before any run: take over what these [B] earlier trees hold below each root.

        They must have had the same evaluator and latent. NO_NODE stands for no tree. If a copy
        would take too much of the search's `seconds`, the earlier trees are used where they lie.
        """
        count, old = len(trees), (earlier._nodes, earlier._edges)
        found = reuse.find_nodes(*old, earlier._states, trees, self._states[:count])
        found[self._trees["strength"] != 0] = NO_NODE  # Its returns were another searcher's.
        for tree in np.flatnonzero((found == trees) & (found != NO_NODE)).tolist():
            # Visits that a move got while its rivals were banned say nothing against them.
            if (earlier._edges_of(found[tree])["banned"] > self._edges_of(tree)["banned"]).any():
                found[tree] = NO_NODE
        if not (is_found := found != NO_NODE).any():
            return
        visits = int(earlier._nodes["visits"][found[is_found]].sum())
        is_crowded = earlier.bytes_used > self.max_bytes / 2  # Only a copy frees memory.
        if earlier.is_quick_to_copy(seconds * (4 if is_crowded else 1), visits):
            # Two games with one history take over one tree, so the copies may outgrow the whole.
            nodes = int(np.bincount(trees[is_found]).max()) * earlier._node_count
            # Without chance, every node has had a visit of its own.
            self._copy(earlier, found, nodes if self._game.has_chance else min(nodes, visits))
        elif np.array_equal(trees, np.arange(len(earlier._trees))):
            self._move_into(earlier, found)
        backup.mark_solved(self._trees, self._nodes, self._edges)

    def is_quick_to_copy(self, seconds: float, nodes: float = inf) -> bool:
        """Whether so many of its nodes cost little to a search that has these seconds."""
        size = self.bytes_used * min(1, nodes / self._node_count)
        return size / _COPIED_BYTES_A_SECOND <= max(0.005, seconds / 8)

    @property
    def spent(self) -> Array:
        """[B] simulations so far. A tree stops early once its root is proven."""
        return self._trees["spent"].copy()

    @property
    def is_solved(self) -> Bools:
        return self._trees["is_solved"].copy()

    @property
    def bytes_used(self) -> int:
        return self._node_count * self._node_bytes + self._edge_count * EDGE.itemsize

    @property
    def is_full(self) -> bool:
        return self.max_bytes < inf and self.bytes_used >= self.max_bytes

    @property
    def _node_bytes(self) -> int:
        return NODE.itemsize + 8 * self._game.state_width + 4 * self._embeddings.shape[1]

    def run(self, simulations: int | Array) -> None:
        """Spend this many more simulations on each tree."""
        self._run(simulations, 0, 0.0)

    @contextmanager
    def settling(self) -> Iterator[None]:
        """Meanwhile, a tree whose move is settled leaves the rest of its budget."""
        self._trees["may_settle"] = True
        try:
            yield
        finally:
            self._trees["may_settle"] = False

    def run_without(self, is_left_out: Bools, simulations: Array) -> None:
        """The same, with these root moves, [B, W], banned meanwhile."""
        is_allowed = self.roots().is_allowed
        self.restrict(is_allowed & ~is_left_out)
        try:
            self.run(simulations)
        finally:
            self.restrict(is_allowed)

    def run_gumbel(
        self, simulations: int | Array, noise: Floats, config: SearchConfig
    ) -> tuple[Array, Floats]:
        """Search fresh roots by sequential halving. Returns the slots to play and the policies."""
        self._noise[:] = noise
        self._run(simulations, config.considered, config.value_scale)
        logits = gumbel.improved_logits(self._nodes, self._edges, self._noise, config.value_scale)
        roots = self.roots()
        scores = logits.astype(np.float64) + np.maximum(self._noise, -1e4)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return roots.ranking(scores).argmax(axis=1), roots.policy(weights)

    def mix_priors(self, noise: Floats, share: float) -> None:
        """Blend unnormalised `noise` [B, W] into the roots' priors."""
        index, is_legal = self._root_edges()
        noise = noise * is_legal / ((noise * is_legal).sum(axis=1, keepdims=True) + 1e-30)
        priors = self._edges["prior"]
        priors[index[is_legal]] += share * (noise[is_legal] - priors[index[is_legal]])

    def restrict(self, is_allowed: Bools) -> None:
        """From now on search only these root moves, [B, W]. Each root must keep one."""
        index, is_legal = self._root_edges()
        self._edges["banned"][index[is_legal]] = ~is_allowed[is_legal]
        backup.mark_solved(self._trees, self._nodes, self._edges)

    def roots(self) -> Roots:
        index, is_legal = self._root_edges()
        edges = self._edges.take(index)
        signs = (1 - 2 * self._searchers[:, None]).astype(np.float32)
        overall = self._nodes["value"][: len(index), None]
        return Roots(
            actions=np.where(is_legal, edges["action"], PAD),
            is_allowed=is_legal & ~edges["banned"],
            prior=edges["prior"] * is_legal,
            visits=edges["visits"] * is_legal,
            values=np.where(edges["visits"] > 0, edges["value"], overall) * signs + 0,
            proof=edges["proof"] * is_legal,
        )

    def values_after(self, trees: Array, actions: Ints) -> Floats:
        """[K] for the root's mover, by one evaluation each. No tree is changed."""
        states = self._game.step(self._states[trees], actions)
        network = partial(values_of, self._game, self._evaluate)
        values = first_values(self._game, network, states, self._latents[trees])
        return values * (1 - 2 * self._searchers[trees]).astype(np.float32) + 0

    def lines(self, trees: Array, slots: Array) -> Ints:
        """[K, any] the expected play from K root moves, each row ending in PAD."""
        return trace(self._nodes, self._edges, self._nodes["first"][trees] + slots)

    def _edges_of(self, node: int) -> Array:
        first, count = self._nodes[["first", "count"]][node]
        return self._edges[first : first + count]

    def _copy(self, earlier: "Forest", found: Ints, most_nodes: int) -> None:
        copies = -(-most_nodes // earlier._node_count)
        self._make_room_for_nodes(most_nodes)
        self._make_room_for_edges(
            min(copies * earlier._edge_count, most_nodes * self._game.max_legal)
        )
        sources = np.empty(len(found) + most_nodes, np.int32)
        forests = earlier._nodes, earlier._edges, found, self._nodes, self._edges
        self._node_count, self._edge_count = reuse.graft(*forests, self._edge_count, sources)
        kept = slice(len(found), self._node_count)
        earlier._states.take(sources[kept], axis=0, out=self._states[kept], mode="clip")
        earlier._embeddings.take(sources[kept], axis=0, out=self._embeddings[kept], mode="clip")

    def _move_into(self, earlier: "Forest", found: Ints) -> None:
        """The new roots replace the old in its arrays. What they cannot reach stays as waste."""
        count, first, more = len(found), earlier._edge_count, self._edge_count
        earlier._make_room_for_edges(more)
        earlier._edges[first : first + more] = self._edges[:more]
        self._nodes["first"][:count] += first
        reuse.adopt_in_place(earlier._nodes, earlier._edges, found, self._nodes[:count])
        earlier._states[:count] = self._states[:count]
        earlier._embeddings[:count] = self._embeddings[:count]
        self._nodes, self._states = earlier._nodes, earlier._states
        self._edges, self._embeddings = earlier._edges, earlier._embeddings
        self._node_count, self._edge_count = earlier._node_count, first + more

    def _root_edges(self) -> tuple[Array, Bools]:
        roots, slots = self._nodes[: len(self._trees)], np.arange(self.width)
        is_legal = slots < roots["count"][:, None]
        return roots["first"][:, None] + slots * is_legal, is_legal

    def _run(self, simulations: int | Array, considered: int, value_scale: float) -> None:
        self._trees["budget"] = self._trees["spent"] + simulations
        wanted = int((self._trees["budget"] - self._trees["spent"]).sum())
        fitting = (self.max_bytes - self.bytes_used) / self._node_bytes
        reserved = int(min(wanted, fitting, _MOST_RESERVED)) + self._leaves.shape[1]
        self._make_room_for_nodes(reserved)  # Growing copies them.
        count = len(self._trees)
        plan = Plan(0, count, self._max_leaves, considered, float(value_scale))
        if not self._compiled:
            return self._run_rounds(plan)
        self._make_room_for_edges(reserved * self.width // 2)
        # Under a limit on memory they all grow together, or the first would take it all.
        group = count if self.max_bytes < inf else _TREES_TOGETHER[self._max_leaves > 1]
        for first in range(0, count, group):
            some = plan._replace(first_tree=first, end_tree=min(first + group, count))
            self._run_compiled(self._compiled, some)
        return None

    def _run_compiled(self, grow: CompiledRounds, plan: Plan) -> None:
        leaves = (plan.end_tree - plan.first_tree) * plan.max_leaves
        edges = leaves * self._game.max_legal
        while True:
            check_deadline()
            self._make_room_for_nodes(leaves)
            self._make_room_for_edges(edges)
            arrays = self._trees, self._nodes, self._edges, self._states, self._embeddings
            more = 0 if self.bytes_used > 0.9 * self.max_bytes else _NODES_BETWEEN_CHECKS
            most = min(self._node_count + more, len(self._nodes) - leaves), len(self._edges) - edges
            others = self._latents, self._leaves, self._noise, self._constants, plan
            growth = Growth(*arrays, *others, self._node_count, self._edge_count, *most)
            self._node_count, self._edge_count, is_spent = grow(growth)
            if is_spent or self.is_full:
                return

    def _run_rounds(self, plan: Plan) -> None:
        leaves = self._leaves
        while True:
            check_deadline()
            forest = self._trees, self._nodes, self._edges
            count, waiting = rounds.descend(*forest, self._noise, leaves, plan, self._constants)
            if not count:
                return
            if waiting and isinstance(self._evaluate, StagedEvaluator):
                owners, parents = leaves[: LEAF_PARENT + 1].take(leaves[WAITING, :waiting], axis=1)
                self._expand_later(self._evaluate, owners, parents)
                rounds.finish_descents(self._nodes, self._edges, leaves, waiting, self._constants)
            parents = self._states.take(leaves[LEAF_PARENT, :count], axis=0)
            self._attach(self._game.step(parents, leaves[LEAF_ACTION, :count]))
            if self.is_full:
                return

    def _attach(self, states: States) -> None:
        game, count = self._game, len(states)
        first, trees = self._node_count, self._leaves[LEAF_TREE, :count]
        latents, legal = self._latents.take(trees), None
        self._make_room_for_nodes(count)
        self._states[first : first + count] = states
        if isinstance(self._evaluate, StagedEvaluator):
            values, intrinsic_values, weights, embedding = self._evaluate.value(states, latents)
            if embedding.shape[1] != self._embeddings.shape[1]:
                self._embeddings = np.empty((len(self._nodes), embedding.shape[1]), np.float32)
            self._embeddings[first : first + count] = embedding
        else:
            legal, weights = game.legal(states), np.ones(count, np.float32)
            logits, values, intrinsic_values = self._evaluate(states, legal, latents)
        if self._reward is None:
            rewards = np.zeros(count, np.float32)
        else:
            rewards = self._reward(states, self._searchers.take(trees), latents)
        rounds.attach(
            self._trees,
            self._nodes,
            self._edges,
            first,
            self._leaves,
            game.player(states),
            game.payoff(states) / np.float32(game.max_payoff),
            values,
            weights,
            intrinsic_values,
            rewards,
            self._constants,
        )
        self._node_count += count
        if legal is not None:
            self._expand(trees, np.arange(first, first + count, dtype=np.int32), legal, logits)

    def _expand_later(self, evaluator: StagedEvaluator, trees: Ints, nodes: Ints) -> None:
        states = self._states.take(nodes, axis=0)
        legal = self._game.legal(states)
        logits = evaluator.logits(states, legal, self._embeddings.take(nodes, axis=0))
        self._expand(trees, nodes, legal, logits)

    def _expand(self, trees: Ints, nodes: Ints, legal: Ints, logits: Floats) -> None:
        if self._game.has_chance and (is_chance := self._nodes["player"][nodes] == CHANCE).any():
            logits[is_chance] = self._game.chance(self._states[nodes[is_chance]])
        self._make_room_for_edges(legal.size)
        forest = self._trees, self._nodes, self._edges
        self._edge_count = rounds.expand(
            *forest, self._edge_count, trees, nodes, legal, logits, self._constants
        )

    def _make_room_for_nodes(self, more: int) -> None:
        if (used := self._node_count) + more > len(self._nodes):
            rows = self._capacity(used, more, self._node_bytes)
            self._nodes, self._states, self._embeddings = (
                _enlarged(array, used, rows)
                for array in (self._nodes, self._states, self._embeddings)
            )

    def _make_room_for_edges(self, more: int) -> None:
        if (used := self._edge_count) + more > len(self._edges):
            self._edges = _enlarged(self._edges, used, self._capacity(used, more, EDGE.itemsize))

    def _capacity(self, used: int, more: int, row_bytes: int) -> int:
        """Under a limit it all is set aside early, since copying a large tree would stall a clock
        and double the memory. Pages cost nothing until they are written."""
        usual, most = 3 * used + more, int(min(self.max_bytes, _MOST_RESERVED_BYTES)) // row_bytes
        is_large = self.max_bytes < inf and usual * row_bytes > _SMALL_BYTES
        return most if is_large and most >= used + more else usual


def _enlarged(array: Array, used: int, rows: int) -> Array:
    larger = np.empty((rows, *array.shape[1:]), array.dtype)
    # As bytes: NumPy copies records field by field, many times slower.
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
    return larger
