"""What the tests of search under hidden information share."""

from functools import cache

import numpy as np

from league.search.gtcfr.whole_tree import PublicTree
from league_envs.registry import make_game


class Ignorant:
    """An evaluator that calls every position even and every move as good as another."""

    def __init__(self, game):
        self.game = game

    def worth(self, queries):
        return np.zeros_like(queries.beliefs)

    def logits(self, queries):
        shape = len(queries.states), self.game.num_private, self.game.num_private_actions
        return np.zeros(shape, np.float32)


@cache
def public_tree(spec):
    return PublicTree(make_game(spec))


def random_policy(tree, seed=0):
    uniform = tree.uniform()
    return tree.normalised(uniform * np.random.default_rng(seed).random(uniform.shape))
