"""AlphaZero, for perfect information: tree search, and a policy and values to learn."""

from typing import TYPE_CHECKING

import numpy as np

from league.nets.joined import JoinedEvaluator, Part
from league.nets.network import Network
from league.nets.policy_value import network_for
from league.nets.runtime.backend import Columns, Tensors
from league.population.league import League
from league.recipes.alphazero.searcher import TreeAgent
from league.recipes.open_recipe import OpenRecipe
from league.recipes.registry import agents_of_parts
from league.training.config import TrainConfig
from league.training.recipe import ResourceEstimate
from league.training.rollouts import SelfPlay
from league_base.errors import InputError
from league_envs.core.game import PAD
from league_envs.core.hidden_game import HiddenGame

if TYPE_CHECKING:
    from torch import Tensor, nn


class AlphaZero(OpenRecipe):
    def __init__(self, config: TrainConfig) -> None:
        super().__init__(config)
        if isinstance(self.game, HiddenGame) or config.search.method == "gtcfr":
            raise InputError("alphazero needs perfect information, and gumbel or puct search")

    def network(self) -> "nn.Module":
        return self._network().module()

    def resource_estimate(self) -> ResourceEstimate:
        from league.search.mcts.tree import NODE

        config, network, game = self.config, self._network(), self.game
        state = game.initial()
        legal = np.ascontiguousarray(game.legal(state)[:, : config.replay.moves])
        encoded = sum(column.nbytes for column in network.encode(state, legal).values())
        sample = 8 * game.feature_width + 4 * legal.size + encoded
        tree = config.search.simulations * (state.nbytes + NODE.itemsize)
        passes = 1 if network.has_shared_pass else max(1, len(config.population.member_roles))
        step = passes * network.activation_bytes()
        return ResourceEstimate(network.searches_on_gpu, sample, step, tree)

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        from league.recipes.alphazero.selfplay import TreeSelfPlay

        return TreeSelfPlay(self.config, self.book, rng)

    def augment(self, samples: Columns, rng: np.random.Generator) -> Columns:
        game, legal = self.game, samples["legal"]
        if game.num_symmetries == 1:
            return samples
        symmetries = rng.integers(game.num_symmetries, size=len(legal), dtype=np.int32)
        images = game.action_images()[symmetries[:, None], legal]
        return samples | {
            "state": game.transform(samples["state"], symmetries),
            "legal": np.where(legal == PAD, PAD, images).astype(legal.dtype),
        }

    def encode(self, samples: Columns) -> Columns:
        return self._network().encode(samples["state"], samples["legal"].astype(np.int32))

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        from league.recipes.alphazero.losses import alphazero_losses
        from league.recipes.open_selfplay import TABLE

        return alphazero_losses(network, batches[TABLE], self.config)

    def calibrate(self, league: League) -> League | None:
        from league.recipes.alphazero.calibration import calibrate

        if league.games < self.config.population.calibration_positions:
            return None  # It would take longer than such a training did.
        return calibrate(self.agent(league), self.config)

    def agent(self, league: League) -> TreeAgent:
        if not league.parts:
            return TreeAgent(league)
        agents = agents_of_parts(league, TreeAgent)
        parts = [
            Part(agent.evaluator, agent.network.heads, agent.league.members) for agent in agents
        ]
        return TreeAgent(league, JoinedEvaluator(parts, league.config.network.draws))

    def _network(self) -> Network:
        config = self.config
        return network_for(self.game, config.network, config.population.members)
