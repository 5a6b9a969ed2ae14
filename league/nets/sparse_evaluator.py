"""The sparse network as search's evaluator: all Numba, so asking for a move never loads torch."""

import numpy as np

from league.nets.config import NetworkConfig
from league.nets.sparse_kernels import hidden_and_values, move_logits
from league.nets.weights import Weights, check_shapes
from league.search.mcts.search import Evaluation
from league_envs.arrays import Floats, Ints, States
from league_envs.game import Game

_CACHE_LINE = 64


def sparse_shapes(game: Game, config: NetworkConfig, members: int) -> dict[str, tuple[int, ...]]:
    """A member's head is a shared part, which all games train, plus a part of its own."""
    width, head_width = config.width, config.head_width
    return {
        "embedding": (game.num_patterns, width),
        "latent": (members, width),
        "shared_head": (width, head_width),
        "own_head": (members, width, head_width),
        "head_bias": (members, head_width),
        "shared_outputs": (3, head_width),
        "own_outputs": (members, 3, head_width),
        "output_bias": (members, 3),
        "move_embedding": (game.num_move_patterns, head_width),
        "move_bias": (game.num_move_patterns,),
    }


class SparseEvaluator:
    def __init__(self, game: Game, config: NetworkConfig, members: int, weights: Weights) -> None:
        check_shapes(weights, sparse_shapes(game, config, members))
        self._game = game
        self._layers = [
            _aligned(weights["embedding"]),
            _aligned(weights["latent"]),
            _aligned(weights["shared_head"] + weights["own_head"]),
            _aligned(weights["head_bias"]),
            _aligned(weights["shared_outputs"] + weights["own_outputs"]),
            _aligned(weights["output_bias"]),
        ]
        self._move_table = _aligned(weights["move_embedding"])
        self._move_bias = _aligned(weights["move_bias"])

    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        patterns, moves = self._game.patterns(states), self._game.move_patterns(states, legal)
        hidden, values, bonuses = hidden_and_values(patterns, members, *self._layers)
        logits = move_logits(hidden, self._move_table, self._move_bias, moves, legal)
        return Evaluation(logits, values, bonuses)


def _aligned(array: Floats) -> Floats:
    """A writable copy that starts on a cache line, so that no vector load straddles two."""
    buffer = np.empty(array.size + _CACHE_LINE, np.float32)
    start = -buffer.ctypes.data % _CACHE_LINE // buffer.itemsize
    copy = buffer[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy
