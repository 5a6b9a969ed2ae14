"""The sparse network as search's evaluator: all Numba, so asking for a move never loads torch."""

from typing import Any

import numpy as np

from league.nets.all_heads import AllHeads, Opinions
from league.nets.config import NetworkConfig
from league.nets.lanes import in_lanes, zeros_in_lanes
from league.nets.network import NumbaEvaluator
from league.nets.sparse.inference import quantise, run_heads, score_moves
from league.nets.weights import Weights, check_shapes
from league.search.mcts.evaluator import StagedEvaluator, Valuation
from league_base.arrays import Floats, Ints, States
from league_base.simd import LANES
from league_envs.core.game import Game


def sparse_shapes(game: Game, config: NetworkConfig, members: int) -> dict[str, tuple[int, ...]]:
    """A member's head is a shared part, which all games train, plus a part of its own."""
    width, head_width, outputs = config.width, config.head_width, config.head_outputs
    return {
        "embedding": (game.num_patterns, width),
        "latent": (members, width),
        "shared_head": (width, head_width),
        "own_head": (members, width, head_width),
        "head_bias": (members, head_width),
        "shared_outputs": (outputs, head_width),
        "own_outputs": (members, outputs, head_width),
        "output_bias": (members, outputs),
        "move_embedding": (game.num_move_patterns, head_width),
        "move_bias": (game.num_move_patterns,),
    }


class SparseEvaluator(StagedEvaluator, AllHeads, NumbaEvaluator):
    def __init__(self, game: Game, config: NetworkConfig, members: int, weights: Weights) -> None:
        self._game, self._config, self._members = game, config, members
        self.load(weights)

    def load(self, weights: Weights) -> None:
        config = self._config
        check_shapes(weights, sparse_shapes(self._game, config, self._members))
        embedding = np.ascontiguousarray(weights["embedding"]).view()
        embedding.flags.writeable = False  # As it is over Ray, so that one compilation serves.
        whole = zeros_in_lanes(embedding.shape, np.int16)
        head = weights["shared_head"] + weights["own_head"]
        self._layers: list[Any] = [
            np.float32(quantise(embedding, whole)),
            whole,
            in_lanes(weights["latent"]),
            in_lanes(np.pad(head, ((0, 0), (0, -config.width % LANES), (0, 0)))),
            in_lanes(weights["head_bias"]),
            in_lanes(weights["shared_outputs"] + weights["own_outputs"]),
            weights["output_bias"].copy(),
        ]
        self._move_layers = in_lanes(weights["move_embedding"]), weights["move_bias"].copy()

    def value(self, states: States, latents: Ints) -> Valuation:
        hiddens, outputs = self._run_heads(states, latents[:, None])
        values, intrinsic_values = np.tanh(outputs[:, 0, 0]), outputs[:, 0, 1:3].copy()
        return Valuation(values, intrinsic_values, np.ones_like(values), hiddens[:, 0])

    def logits(self, states: States, legal: Ints, embedding: Floats) -> Floats:
        return self.policies(states, legal, embedding[:, None])[:, 0]

    def opinions(self, states: States, members: Ints) -> Opinions:
        hiddens, outputs = self._run_heads(states, members[None].repeat(len(states), axis=0))
        return Opinions(np.tanh(outputs[:, :, 0]), outputs[:, :, 3:], hiddens)

    def policies(self, states: States, legal: Ints, embeddings: Floats) -> Floats:
        moves = self._game.move_patterns(states, legal)
        return score_moves(np.ascontiguousarray(embeddings), moves, legal, *self._move_layers)

    def _run_heads(self, states: States, members: Ints) -> tuple[Floats, Floats]:
        return run_heads(self._game.patterns(states), np.ascontiguousarray(members), *self._layers)
