"""Re-solving for a restricted Nash response (Johanson, Zinkevich and Bowling 2007).

A coin that the searcher cannot see says whether its opponent is free, or must follow a model. That
is another zero-sum game with the same public tree, so continual re-solving holds as it is: the
gadget guards against the free opponent, and the model's reach is added to that one's everywhere.
The network values a leaf as if the opponent were free from there on. Actions must be public.
"""

from typing import Protocol

import numpy as np

from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.gadget import build_gadget
from league.search.gtcfr.search import GTCFR, Batch
from league_base.arrays import Array, Doubles, Ints, States
from league_envs.core.game import CHANCE

# The rows of `Roots.modelled`. A deal changes neither, but for the hands that it rules out.
SHARE = 0  # of each private state's belief that follows the model; 0 in the searcher's own seat
RANGES = 1  # both ranges as the model sees them


class Model(Protocol):
    def policies(self, states: States, ranges: Doubles) -> tuple[Doubles, Doubles]:
        """[B, H, A] how the model plays, and the play by which it updates either range."""


class RestrictedGTCFR(GTCFR):
    """Searches with member 0's network, against an opponent who follows `model` with `chance`."""

    def __init__(self, plain: GTCFR, model: Model, chance: float) -> None:
        super().__init__(plain.game, plain.evaluator, plain.config)
        self.model, self.chance, self.spent = model, chance, plain.spent

    def start(self, members: Array, seats: Array) -> Roots:
        roots = super().start(np.zeros_like(members), seats)
        modelled = np.stack([np.zeros_like(roots.beliefs), roots.beliefs], axis=1)
        modelled[np.arange(len(seats)), SHARE, 1 - seats] = self.chance
        return roots._replace(modelled=modelled)

    def batch(self, roots: Roots, seeds: Array | int, queries: int) -> Batch:
        return _RestrictedBatch(self, roots, seeds, queries)


class _RestrictedBatch(Batch):
    def __init__(
        self, owner: RestrictedGTCFR, roots: Roots, seeds: Array | int, queries: int
    ) -> None:
        self.model = owner.model
        # For each node, [N, 2, H]
        self.fixed, self.ranges = (
            roots.beliefs * roots.modelled[:, SHARE],
            roots.modelled[:, RANGES],
        )
        self.free = np.maximum(roots.beliefs - self.fixed, 0)
        super().__init__(owner, roots, seeds, queries)
        unbound = roots._replace(beliefs=self.free)
        self.gadget = build_gadget(self.game, unbound, self.config.gadget_share)

    def open(self, leaves: Ints, top_k: int | None) -> None:
        """With every move, since the model may make any."""
        super().open(leaves, None)
        forest, known = self.forest, len(self.fixed)
        nodes, edges = forest.nodes, forest.edges_of(leaves)
        edges = edges[np.argsort(forest.edges.child[edges])]
        parents = forest.edges.parent[edges]
        possible = nodes.possible[known : forest.num_nodes]
        fixed, ranges = self.fixed[parents] * possible, self.ranges[parents] * possible
        if len(moves := np.flatnonzero(nodes.player[parents] != CHANCE)):
            deciding, rows = np.unique(parents[moves], return_inverse=True)
            played, expected = self.model.policies(nodes.state[deciding], self.ranges[deciding])
            movers, actions = nodes.player[parents[moves]], forest.edges.action[edges[moves]].max(1)
            fixed[moves, movers] *= played[rows, :, actions]
            ranges[moves, movers] *= expected[rows, :, actions]
        self.fixed = np.concatenate([self.fixed, fixed])
        self.ranges = np.concatenate([self.ranges, ranges])

    def spread(self) -> None:
        reach = self.forest.nodes.reach
        reach[: len(self.free)] = self.free
        super().spread()
        reach[: len(self.fixed)] += self.fixed

    def solution(self) -> Solution:
        solution, count = super().solution(), self.forest.num_trees
        children = slice(count, len(self.reach_sum))
        # The searcher's own range adds up to 1 in every update.
        weight = self.reach_sum[0, max(self.roots.seats[0], 0)].sum()
        share = weight * self.fixed[children] / np.maximum(self.reach_sum[children], 1e-300)
        modelled = np.stack([np.minimum(share, 1), self.ranges[children]], axis=1)
        return solution._replace(children=solution.children._replace(modelled=modelled))
