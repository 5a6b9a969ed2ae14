"""Student of Games: GT-CFR, and counterfactual values and policies to learn."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from league.agents.poker.counter_selector import CounterSelector, check_kinds
from league.agents.poker.counters import CountersConfig
from league.agents.resolving.agent import ResolvingAgent
from league.nets.config import NetworkConfig
from league.nets.counterfactual.inference import CounterfactualEvaluator
from league.nets.joined import JoinedCounterfactuals
from league.nets.runtime.backend import Columns, Tensors
from league.nets.weights import Weights
from league.population.league import League
from league.recipes.registry import agents_of_parts
from league.recipes.student_of_games.config import StudentOfGamesConfig
from league.recipes.student_of_games.samples import TABLE
from league.search.gtcfr.evaluator import Evaluator
from league.search.gtcfr.search import GTCFR
from league.training.config import TrainConfig
from league.training.recipe import Exploit, Recipe, ResourceEstimate
from league.training.rollouts import SelfPlay
from league_base.arrays import Doubles
from league_base.errors import InputError
from league_base.settings import Settings
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.open_game import with_private_states

if TYPE_CHECKING:
    from torch import Tensor, nn


class StudentOfGames(Recipe):
    sections: ClassVar[Mapping[str, type[Settings]]] = {
        "sound": StudentOfGamesConfig,
        "counters": CountersConfig,
    }
    evaluator_type: ClassVar[Callable[..., Evaluator]] = CounterfactualEvaluator
    search_type: ClassVar[type[GTCFR]] = GTCFR
    # About 0.3 CPU seconds, by game. The others take that long at the league's own budget.
    advice_simulations: ClassVar[Mapping[str, int]] = {
        "kuhn": 3000,
        "stormy-fate": 3000,
        "leduc": 700,
    }

    def __init__(self, config: TrainConfig) -> None:
        if config.self_play.book:
            raise InputError("gtcfr plays every game from the start; leave out self_play.book")
        check_kinds(config.section("counters", CountersConfig).kinds, config.population.members)
        super().__init__(config)

    @property
    def rules(self) -> Any:
        """`searched_game`, with the league's diversity features."""
        return self.config.with_diversity(self.searched_game())

    def searched_game(self) -> HiddenGame:
        """The game as search sees it, which for a large game is not quite the game."""
        return with_private_states(self.game)

    def evaluator(self, *networks: Weights) -> Evaluator:
        return type(self).evaluator_type(*self._shape(), *networks)

    def searcher(self, tilts: Doubles, *networks: Weights) -> GTCFR:
        return self.search_type(self.rules, self.evaluator(*networks), self.config.gtcfr, tilts)

    def network(self) -> "nn.Module":
        from league.nets.counterfactual.module import CounterfactualNet

        return CounterfactualNet(*self._shape())

    def resource_estimate(self) -> ResourceEstimate:
        rules = self.searched_game()
        return ResourceEstimate(
            sample_bytes=rules.num_private * (26 + 2 * rules.num_private_actions)
        )

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        from league.recipes.student_of_games.selfplay import ResolvingSelfPlay

        return ResolvingSelfPlay(self.config, self.rules, self.searcher, rng)

    def encode(self, samples: Columns) -> Columns:
        states = samples["state"]
        return {"features": self.game.observe(states).reshape(len(states), -1)}

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        from league.recipes.student_of_games.losses import counterfactual_losses

        return counterfactual_losses(network, batches[TABLE], self.config.learner.value_weight)

    def agent(self, league: League) -> ResolvingAgent:
        if league.parts:
            parts = [agent.search.evaluator for agent in agents_of_parts(league, ResolvingAgent)]
            sizes = [part.population.members for part in league.parts]
            evaluator: Evaluator = JoinedCounterfactuals(parts, sizes)
        else:
            evaluator = self.evaluator(league.weights)
        rules, counters = self.rules, self.config.section("counters", CountersConfig)
        search = self.search_type(rules, evaluator, self.config.gtcfr)
        budget = self.advice_simulations.get(self.game.name, 0)
        if rules.fold_action is None:
            return ResolvingAgent(league, search, budget)
        selector = CounterSelector(league, rules, evaluator, counters)
        return ResolvingAgent(league, search, budget, selector if selector.kinds else None)

    def yardstick(self, league: League) -> dict[str, float]:
        from league.recipes.student_of_games.exploitability import measure_exploitability

        if not isinstance(self.game, HiddenGame):
            return super().yardstick(league)
        return measure_exploitability(self.agent(league))

    def exploit(self, league: League, asked: Exploit) -> Any:
        from league.recipes.student_of_games.exploitability import exploit_mixed

        if not isinstance(self.game, HiddenGame):
            return super().exploit(league, asked)
        self._require_exact(asked)
        return exploit_mixed(
            self.agent(league), asked.simulations, asked.rule, asked.member, asked.seed
        )

    def _shape(self) -> tuple[Any, NetworkConfig, int]:
        return self.rules, self.config.network, self.config.population.members
