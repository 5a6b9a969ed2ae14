"""Many trees grown together. Python is crossed once per batch of leaves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from league.search.config import SearchConfig
from league.search.mcts import gumbel, rounds
from league.search.mcts.lines import trace
from league.search.mcts.roots import Roots
from league.search.mcts.rounds import LEAF_ACTION, LEAF_PARENT, LEAF_TREE
from league.search.mcts.tree import EDGE, NO_NODE, NODE, TREE
from league_envs._util.arrays import Array, Bools, Floats, Ints, States
from league_envs.core.game import CHANCE, PAD, Game

MAX_LEAVES = 64


class Evaluation(NamedTuple):
    logits: Floats  # [B, L]; search overwrites them.
    values: Floats  # [B] for the side to move, in [-1, 1]
    intrinsic_values: (
        Floats  # [B, 2] the member's intrinsic return if it is to move, and if it is not
    )


# (states, legal, latents). Rows with no legal move are terminal, and their outputs are ignored.
Evaluator = Callable[[States, Ints, Ints], Evaluation]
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
        config: SearchConfig,
        *,
        reward: Reward | None = None,
        max_leaves: int = 1,
        jitter: Array | None = None,
        strengths: Floats | None = None,
    ) -> None:
        self._game, self._evaluate, self._config, self._reward = game, evaluate, config, reward
        self._max_leaves = min(max_leaves, MAX_LEAVES)
        self._nodes = np.empty(0, NODE)
        self._edges = np.empty(0, EDGE)
        self._states = np.empty((0, game.state_width), np.int64)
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
        self._considered = self._node_count = self._edge_count = 0
        self._leaves = np.full((4, count * self._max_leaves), NO_NODE, np.int32)
        self._leaves[LEAF_TREE, :count] = np.arange(count)
        self._attach(roots)
        self.width = int(self._nodes["count"][:count].max())  # W: the most moves at one root
        self._noise = np.zeros((count, self.width), np.float32)

    @property
    def spent(self) -> Array:
        """[B] simulations so far. A tree stops early once its root is proven."""
        return self._trees["spent"].copy()

    @property
    def bytes_used(self) -> int:
        node_bytes = NODE.itemsize + 8 * self._game.state_width
        return self._node_count * node_bytes + self._edge_count * EDGE.itemsize

    def run(self, simulations: int | Array) -> None:
        """Spend this many more simulations on each tree."""
        config = self._config
        self._trees["budget"] = self._trees["spent"] + simulations
        while count := rounds.descend(
            self._trees,
            self._nodes,
            self._edges,
            self._noise,
            self._leaves,
            self._max_leaves,
            config.exploration,
            config.unvisited_penalty,
            self._considered,
            config.value_scale,
            config.discount,
        ):
            parents = self._states.take(self._leaves[LEAF_PARENT, :count], axis=0)
            self._attach(self._game.step(parents, self._leaves[LEAF_ACTION, :count]))

    def run_gumbel(self, simulations: int | Array, noise: Floats) -> tuple[Array, Floats]:
        """Search fresh roots by sequential halving. Returns the slots to play and the policies."""
        self._noise[:], self._considered = noise, self._config.considered
        self.run(simulations)
        self._considered = 0
        logits = gumbel.improved_logits(
            self._nodes, self._edges, self._noise, self._config.value_scale
        )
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
        rounds.mark_solved(self._trees, self._nodes, self._edges)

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

    def _attach(self, states: States) -> None:
        game, count = self._game, len(states)
        self._make_room(count)
        self._states[self._node_count : self._node_count + count] = states
        trees = self._leaves[LEAF_TREE, :count]
        latents, players, legal = self._latents.take(trees), game.player(states), game.legal(states)
        logits, values, intrinsic_values = self._evaluate(states, legal, latents)
        if game.has_chance and (is_chance := players == CHANCE).any():
            logits[is_chance] = game.chance(states[is_chance])
        if self._reward is None:
            rewards = np.zeros(count, np.float32)
        else:
            rewards = self._reward(states, self._searchers.take(trees), latents)
        self._edge_count = rounds.attach(
            self._trees,
            self._nodes,
            self._edges,
            self._node_count,
            self._edge_count,
            self._leaves,
            players,
            game.payoff(states) / np.float32(game.max_payoff),
            legal,
            logits,
            values,
            intrinsic_values,
            rewards,
            self._config.prior_temperature,
            self._config.discount,
        )
        self._node_count += count

    def _make_room(self, leaves: int) -> None:
        if self._node_count + leaves > len(self._nodes):
            self._nodes = _enlarged(self._nodes, self._node_count, leaves)
            self._states = _enlarged(self._states, self._node_count, leaves)
        if self._edge_count + leaves * self._game.max_legal > len(self._edges):
            self._edges = _enlarged(self._edges, self._edge_count, leaves * self._game.max_legal)


def _enlarged(array: Array, used: int, extra: int) -> Array:
    larger = np.empty((2 * used + 16 * extra, *array.shape[1:]), array.dtype)
    # As bytes: NumPy copies records field by field, many times slower.
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
    return larger
