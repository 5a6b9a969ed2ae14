"""The sparse network as search's evaluator: all Numba, so asking for a move never loads torch."""

import numpy as np

from league.nets.all_heads import AllHeads, Opinions
from league.nets.config import NetworkConfig
from league.nets.lanes import in_lanes, zeros_in_lanes
from league.nets.mixture import Mixture
from league.nets.network import NumbaEvaluator
from league.nets.sparse.inference import Layers, quantise, run_heads, score_moves
from league.nets.sparse.rounds import grow
from league.nets.weights import Weights, check_shapes
from league.search.mcts.evaluator import CompiledRounds, StagedEvaluator, Valuation
from league_base.arrays import Array, Floats, Ints, States
from league_base.simd import LANES
from league_envs.core.game import Game

_NO_SHARES = np.empty((0, 0), np.float32)
_NOBODY = Mixture(np.empty(0, np.int32), _NO_SHARES, _NO_SHARES, _NO_SHARES.ravel(), np.float32(0))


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
        head = weights["shared_head"] + weights["own_head"]
        self._layers = Layers(
            *_quantised(weights["embedding"]),
            in_lanes(weights["latent"]),
            in_lanes(np.pad(head, ((0, 0), (0, -config.width % LANES), (0, 0)))),
            in_lanes(weights["head_bias"]),
            in_lanes(weights["shared_outputs"] + weights["own_outputs"]),
            weights["output_bias"].copy(),
            *_quantised(weights["move_embedding"]),
            weights["move_bias"].copy(),
        )

    def value(self, states: States, latents: Ints) -> Valuation:
        hiddens, outputs = self._run_heads(states, latents[:, None])
        values, intrinsic_values = outputs[:, 0, 0].copy(), outputs[:, 0, 1:3].copy()
        return Valuation(values, intrinsic_values, np.ones_like(values), hiddens[:, 0])

    def logits(self, states: States, legal: Ints, embedding: Floats) -> Floats:
        return self.policies(states, legal, embedding[:, None])[:, 0]

    def opinions(self, states: States, members: Ints) -> Opinions:
        hiddens, outputs = self._run_heads(states, members[None].repeat(len(states), axis=0))
        return Opinions(outputs[:, :, 0].copy(), outputs[:, :, 3:], hiddens)

    def policies(self, states: States, legal: Ints, embeddings: Floats) -> Floats:
        count, heads, width = embeddings.shape
        hiddens = np.ascontiguousarray(embeddings).reshape(count, heads * width)
        return score_moves(hiddens, 0, self._game.move_patterns(states, legal), legal, self._layers)

    def compiled_rounds(self) -> CompiledRounds | None:
        return self.compiled_team_rounds(_NOBODY)

    def compiled_team_rounds(self, mixture: Mixture) -> CompiledRounds | None:
        rules = self._game.batch_rules()
        return rules and (lambda growth: grow(*rules, self._layers, mixture, growth))

    def _run_heads(self, states: States, members: Ints) -> tuple[Floats, Floats]:
        return run_heads(self._game.patterns(states), np.ascontiguousarray(members), self._layers)


def _quantised(table: Floats) -> tuple[np.float32, Array]:
    table = np.ascontiguousarray(table).view()
    table.flags.writeable = False  # As it is over Ray, so that one compilation serves.
    whole = zeros_in_lanes(table.shape, np.int16)
    return np.float32(quantise(table, whole)), whole
