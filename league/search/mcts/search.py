"""Many trees grown together. Python is crossed once per batch of leaves."""

from collections.abc import Callable

import numpy as np

from league.search.config import SearchConfig, TreeConfig
from league.search.deadline import check_deadline
from league.search.mcts import backup, gumbel, reuse, rounds
from league.search.mcts.evaluator import (
    Evaluation as Evaluation,
    Evaluator,
    StagedEvaluator,
    first_values,
)
from league.search.mcts.lines import trace
from league.search.mcts.roots import Roots
from league.search.mcts.rounds import LEAF_ACTION, LEAF_PARENT, LEAF_TREE, WAITING
from league.search.mcts.tree import EDGE, NO_NODE, NODE, TREE, constants_of
from league_base.arrays import Array, Bools, Floats, Ints, States
from league_envs.core.game import CHANCE, PAD, Game

MAX_LEAVES = 64
_MOST_RESERVED = 1 << 18  # Nodes. A proof or a deadline may leave most of a budget unspent.

# (states just reached, searchers, latents) -> [B] the reward if the searcher made that move.
Reward = Callable[[States, Ints, Ints], Floats]


class Search:
    """One tree per root, each with its own latent. No tree is affected by the others.

    `max_leaves` lets a tree put several leaves in one batch, with virtual losses. `jitter` gives
    each tree a seed (0 for none) for noise on all of its priors. `strengths` weighs each tree's
    intrinsic `reward` against the game's outcome.
    """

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
        self._constants = constants_of(config, discount)
        self._max_leaves = min(max_leaves, MAX_LEAVES)
        self._nodes = np.empty(0, NODE)
        self._edges = np.empty(0, EDGE)
        self._states = np.empty((0, game.state_width), np.int64)
        self._memos = np.empty((0, 0), np.float32)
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
        self._latents, self._searchers = latents, self._game.player(roots)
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

    def inherit(self, earlier: "Search", trees: Ints) -> None:
        """Before any run: take over what these [B] earlier trees hold below each root.

        They must have had the same evaluator and latent. NO_NODE stands for no tree.
        """
        count, old = len(trees), (earlier._nodes, earlier._edges)
        found = reuse.find_nodes(*old, earlier._states, trees, self._states[:count])
        found[self._trees["strength"] != 0] = NO_NODE  # Its returns were another searcher's.
        if (found == NO_NODE).all():
            return
        # Two games with one history take over the same tree, so the copies may outgrow the whole.
        is_found = found != NO_NODE
        copies = int(np.bincount(trees[is_found]).max())
        most_nodes = copies * earlier._node_count
        if not self._game.has_chance:  # Then every node has had a visit of its own.
            most_nodes = min(most_nodes, int(earlier._nodes["visits"][found[is_found]].sum()))
        self._make_room_for_nodes(most_nodes)
        self._make_room_for_edges(
            min(copies * earlier._edge_count, most_nodes * self._game.max_legal)
        )
        sources = np.empty(count + most_nodes, np.int32)
        self._node_count, self._edge_count = reuse.graft(
            *old, found, self._nodes, self._edges, self._edge_count, sources
        )
        kept = slice(count, self._node_count)
        earlier._states.take(sources[kept], axis=0, out=self._states[kept], mode="clip")
        earlier._memos.take(sources[kept], axis=0, out=self._memos[kept], mode="clip")
        backup.mark_solved(self._trees, self._nodes, self._edges)

    @property
    def spent(self) -> Array:
        """[B] simulations so far. A tree stops early once its root is proven."""
        return self._trees["spent"].copy()

    @property
    def bytes_used(self) -> int:
        node_bytes = NODE.itemsize + 8 * self._game.state_width + 4 * self._memos.shape[1]
        return self._node_count * node_bytes + self._edge_count * EDGE.itemsize

    def run(self, simulations: int | Array) -> None:
        """Spend this many more simulations on each tree."""
        self._run(simulations, 0, 0.0)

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
        values = first_values(self._game, self._evaluate, states, self._latents[trees])
        return values * (1 - 2 * self._searchers[trees]).astype(np.float32) + 0

    def line(self, tree: int, slot: int) -> list[int]:
        """The expected play that starts with this root move."""
        actions = self.lines(np.array([tree]), np.array([slot]))[0]
        return actions[actions != PAD].tolist()

    def lines(self, trees: Array, slots: Array) -> Ints:
        """[K, any] the same for K root moves, each row ending in PAD."""
        return trace(self._nodes, self._edges, self._nodes["first"][trees] + slots)

    def _root_edges(self) -> tuple[Array, Bools]:
        roots, slots = self._nodes[: len(self._trees)], np.arange(self.width)
        is_legal = slots < roots["count"][:, None]
        return roots["first"][:, None] + slots * is_legal, is_legal

    def _run(self, simulations: int | Array, considered: int, value_scale: float) -> None:
        self._trees["budget"] = self._trees["spent"] + simulations
        wanted = int((self._trees["budget"] - self._trees["spent"]).sum())
        self._make_room_for_nodes(min(wanted, _MOST_RESERVED))  # Growing later would copy them.
        leaves, gumbel_settings = self._leaves, (considered, value_scale)
        while True:
            check_deadline()
            forest = self._trees, self._nodes, self._edges
            count, waiting = rounds.descend(
                *forest, self._noise, leaves, self._max_leaves, *gumbel_settings, self._constants
            )
            if not count:
                return
            if waiting and isinstance(self._evaluate, StagedEvaluator):
                owners, parents = leaves[: LEAF_PARENT + 1].take(leaves[WAITING, :waiting], axis=1)
                self._expand_later(self._evaluate, owners, parents)
                rounds.finish_descents(self._nodes, self._edges, leaves, waiting, self._constants)
            parents = self._states.take(leaves[LEAF_PARENT, :count], axis=0)
            self._attach(self._game.step(parents, leaves[LEAF_ACTION, :count]))

    def _attach(self, states: States) -> None:
        game, count = self._game, len(states)
        first, trees = self._node_count, self._leaves[LEAF_TREE, :count]
        latents, legal = self._latents.take(trees), None
        self._make_room_for_nodes(count)
        self._states[first : first + count] = states
        if isinstance(self._evaluate, StagedEvaluator):
            values, intrinsic_values, weights, memo = self._evaluate.appraise(states, latents)
            if memo.shape[1] != self._memos.shape[1]:
                self._memos = np.empty((len(self._nodes), memo.shape[1]), np.float32)
            self._memos[first : first + count] = memo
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
        logits = evaluator.logits(states, legal, self._memos.take(nodes, axis=0))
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
        if self._node_count + more > len(self._nodes):
            self._nodes, self._states, self._memos = (
                _enlarged(array, self._node_count, more)
                for array in (self._nodes, self._states, self._memos)
            )

    def _make_room_for_edges(self, more: int) -> None:
        if self._edge_count + more > len(self._edges):
            self._edges = _enlarged(self._edges, self._edge_count, more)


def _enlarged(array: Array, used: int, extra: int) -> Array:
    larger = np.empty((3 * used + extra, *array.shape[1:]), array.dtype)
    # As bytes: NumPy copies records field by field, many times slower.
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
    return larger
