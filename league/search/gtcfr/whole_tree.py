"""Small games with every public state in memory: best responses, equilibria and exact values."""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.evaluator import Queries
from league.search.gtcfr.forest import ABSENT, Edges, Forest, Nodes
from league.search.gtcfr.regrets import spread_reach
from league.search.gtcfr.search import GTCFR, Batch
from league_base.arrays import Doubles, Floats
from league_base.errors import InputError
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD
from league_envs.core.hidden_game import HiddenGame

MAX_CELLS = 1_000_000  # public states times private states


class PublicTree:
    """A policy over it is an [E, H] array: the probability of each move on each edge."""

    def __init__(self, game: HiddenGame) -> None:
        self.game = game
        self.forest = forest = Forest(game, game.initial())
        while len(leaves := forest.leaves()):
            self._require_room(int((game.legal(forest.nodes.state[leaves]) != PAD).sum()))
            edges = forest.open(leaves)
            self._require_room(0)  # A secret branch has several edges.
            forest.attach(edges)
        self.nodes, self.edges = forest.nodes, forest.edges

    def _require_room(self, more_edges: int) -> None:
        if (self.forest.num_edges + more_edges) * self.game.num_private > MAX_CELLS:
            raise InputError(
                f"{self.game.spec} is too large to hold whole: it passes the limit of "
                f"{MAX_CELLS:,} pairs of public and private states. Use a smaller game, or "
                "measure the league with league match"
            )

    def uniform(self) -> Doubles:
        is_move = self.edges.action[: self.forest.num_edges] != PAD
        return self.normalised(is_move.astype(np.float64))

    def normalised(self, weights: Doubles) -> Doubles:
        parents = self.edges.parent[: len(weights)]
        totals = np.zeros((self.forest.num_nodes, self.game.num_private))
        np.add.at(totals, parents, weights)
        return weights / np.where(totals > 0, totals, 1)[parents]

    def child(self, node: int, branch: int) -> int:
        edges = slice(self.nodes.first[node], self.nodes.last[node])
        return int(self.edges.child[edges][self.edges.branch[edges] == branch][0])

    def find(self, branches: Sequence[int]) -> int:
        """The node that `branches` lead to from the start."""
        return reduce(self.child, branches, 0)

    @cached_property
    def paths(self) -> list[tuple[int, ...]]:
        """[N] the branches that lead to each node."""
        paths: list[tuple[int, ...]] = [()] * self.forest.num_nodes
        for edge in range(self.forest.num_edges):
            before = paths[self.edges.parent[edge]]
            paths[self.edges.child[edge]] = (*before, int(self.edges.branch[edge]))
        return paths

    def reach(self, policy: Doubles) -> Doubles:
        """[N, 2, H]"""
        self.edges.policy[: len(policy)] = policy
        self.nodes.reach[0] = self.game.prior()
        spread_reach(self.nodes, self.edges, self.forest.num_nodes, self.game.secret_actions)
        return self.nodes.reach[: self.forest.num_nodes].copy()

    def cfv(self, policy: Doubles, respond: bool = False) -> Doubles:
        """[N, 2, H] under `policy`, or with each player's best response to it."""
        terminals, reach = self.forest.terminals(), self.reach(policy)
        states = self.nodes.state[terminals]
        self.nodes.cfv[terminals] = self.game.terminal_values(states, reach[terminals])
        _back_up(self.nodes, self.edges, self.forest.num_nodes, respond)
        return self.nodes.cfv[: self.forest.num_nodes].copy()

    def payoffs(self, policy: Doubles, respond: bool = False) -> Doubles:
        """[2] what each player expects."""
        prior = self.game.prior()
        deals = prior[0] @ self.game.compatible(self.game.initial(), prior[None])[0, 0]
        return (prior * self.cfv(policy, respond)[0]).sum(axis=1) / deals

    def exploitability(self, policy: Doubles) -> float:
        """Half of NashConv, in payoff units."""
        return float(self.payoffs(policy, respond=True).mean())


class ExactValues:
    """An evaluator that solves each subgame to its end. It proves a search without a network."""

    def __init__(self, game: HiddenGame, updates: int = 100) -> None:
        self.game, self.updates = game, updates

    def logits(self, queries: Queries) -> Floats:
        shape = len(queries.states), self.game.num_private, self.game.num_private_actions
        return np.zeros(shape, np.float32)

    def evs(self, queries: Queries) -> Doubles:
        return self.solve(Roots.known(queries.states, queries.beliefs)).solution().evs

    def solve(self, roots: Roots) -> Batch:
        batch = Batch(GTCFR(self.game, self, GTCFRConfig(prior_weight=0)), roots)
        while len(leaves := batch.forest.leaves()):
            batch.open(leaves, top_k=None)
        for _ in range(self.updates):
            batch.update()
        return batch


def equilibrium(tree: PublicTree, updates: int) -> Doubles:
    """A policy over `tree` from plain regret updates on the whole game."""
    batch = ExactValues(tree.game, updates).solve(Roots.fresh(tree.game, tree.game.initial()))
    return tree.normalised(batch.forest.edges.policy_sum[: tree.forest.num_edges])


@kernel
def _back_up(nodes: Nodes, edges: Edges, count: int, respond: bool) -> None:
    cfv = nodes.cfv
    for node in range(count - 1, -1, -1):
        mover, first, last = nodes.player[node], nodes.first[node], nodes.last[node]
        for seat in range(2 if last > 0 else 0):
            for h in range(cfv.shape[2]):
                total, best, previous = 0.0, -np.inf, ABSENT
                for edge in range(first, last):
                    child = edges.child[edge]
                    if mover == CHANCE:
                        total += edges.chance[edge] * cfv[child, seat, h]
                    elif mover != seat:
                        total += (child != previous) * cfv[child, seat, h]
                    elif edges.action[edge, h] != PAD:
                        after = cfv[child, seat, edges.target[edge, h]]
                        total += edges.policy[edge, h] * after
                        best = max(best, after)
                    previous = child
                cfv[node, seat, h] = best if respond and best > -np.inf else total
