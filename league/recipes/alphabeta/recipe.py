"""The alpha-beta recipe, for games of perfect information that have one-state rules."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from league.agents.perfect.agent import SearchAgent
from league.nets.runtime.backend import Tensors
from league.population.league import League
from league.population.roles import MAIN
from league.recipes.alphabeta.config import DEFAULTS, AlphaBetaConfig
from league.recipes.alphabeta.searcher import AlphaBetaSearcher
from league.recipes.open_recipe import OpenRecipe
from league.search.alphabeta.workers import rules_of
from league.training.config import TrainConfig
from league.training.recipe import ResourceEstimate
from league.training.rollouts import SelfPlay
from league_base.errors import InputError
from league_base.simd import LANES

if TYPE_CHECKING:
    from torch import Tensor, nn

_MOST_WIDTH = 1024


class AlphaBeta(OpenRecipe):
    sections: ClassVar = {"alphabeta": AlphaBetaConfig}
    defaults = DEFAULTS

    def __init__(self, config: TrainConfig) -> None:
        super().__init__(config)
        rules_of(self.game)
        if config.network.width % LANES or config.network.width > _MOST_WIDTH:
            raise InputError(
                f"network.width is {config.network.width}; alpha-beta needs a multiple of {LANES}, "
                f"up to {_MOST_WIDTH}"
            )

    def network(self) -> "nn.Module":
        from league.nets.accumulator.module import AccumulatorModule

        shape = self.config.network.width, self.config.population.members
        return AccumulatorModule(rules_of(self.game), *shape)

    def resource_estimate(self) -> ResourceEstimate:
        from league.recipes.alphabeta.selfplay import TABLE_BYTES

        sample = 8 * rules_of(self.game).num_planes + 15 + 4 * self.config.population.members
        step = 8 * self.config.network.width
        return ResourceEstimate(False, sample, step, TABLE_BYTES)

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        from league.recipes.alphabeta.selfplay import AlphaBetaSelfPlay

        return AlphaBetaSelfPlay(self.config, self.book, rng)

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        from league.recipes.alphabeta.losses import accumulator_losses
        from league.recipes.open_selfplay import TABLE

        population, batch = self.config.population, batches[TABLE]
        roles = population.member_roles or (MAIN,) * population.members
        return accumulator_losses(network(batch), batch, roles, self.config.learner)

    def agent(self, league: League) -> SearchAgent:
        if any(part.recipe != league.config.recipe for part in league.parts):
            raise InputError("these leagues search in different ways, so they cannot be joined")
        return SearchAgent(league, AlphaBetaSearcher(league))
