"""Hold'em: depth-limited solving, with a network for what follows the first two rounds."""

import math
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from league.agents.poker.counter_selector import CounterSelector, check_kinds
from league.agents.poker.counters import CountersConfig
from league.nets.config import NetworkConfig
from league.nets.joined import JoinedCounterfactuals
from league.nets.runtime.backend import Tensors
from league.nets.weights import Weights
from league.population.league import League
from league.recipes.holdem.agent import HoldemAgent
from league.recipes.holdem.inference import HoldemEvaluator, count_prices
from league.recipes.registry import agents_of_parts
from league.recipes.student_of_games.recipe import StudentOfGames
from league.recipes.student_of_games.samples import TABLE
from league.training.config import TrainConfig
from league.training.recipe import Exploit, Recipe, ResourceEstimate
from league.training.rollouts import SelfPlay
from league_base.errors import InputError
from league_base.settings import Settings
from league_envs.core.game import Game
from league_envs.games.holdem.betting import ROUNDS
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.searched import SearchedHoldem

if TYPE_CHECKING:
    from torch import Tensor, nn

    from league.evaluation.matches.players import Player

USUAL_HANDS, MAX_HANDS = 200, 1_000_000
_YARDSTICK_HANDS, _YARDSTICK_SIMULATIONS = 8, 32
_searched = cache(SearchedHoldem)


class HoldemRecipe(Recipe):
    sections: ClassVar[Mapping[str, type[Settings]]] = {
        **StudentOfGames.sections,
        "holdem": HoldemConfig,
    }
    evaluator_type = HoldemEvaluator
    is_tabular = False

    def __init__(self, config: TrainConfig) -> None:
        if config.self_play.book:
            raise InputError("hold'em plays every hand from the start; leave out self_play.book")
        check_kinds(config.section("counters", CountersConfig).kinds, config.population.members)
        count_prices(config.network)
        super().__init__(config)

    @classmethod
    def baseline(
        cls, game: Game, name: str, rng: np.random.Generator, **settings: Any
    ) -> "Player | None":
        from league.recipes.holdem.players import RandomBettor

        return RandomBettor(rng) if name == "random" else None

    @property
    def rules(self) -> Any:
        """The game as search sees it, with the league's diversity features."""
        if not isinstance(game := self.game, Holdem):
            raise InputError(f"the recipe holdem does not suit {game.spec}; leave the recipe out")
        return self.config.with_diversity(
            _searched(game, self.config.section("holdem", HoldemConfig))
        )

    def evaluator(self, *networks: Weights) -> HoldemEvaluator:
        return self.evaluator_type(*self._shape(), *networks)

    def agent(self, league: League) -> HoldemAgent:
        if league.parts:
            parts = [agent.networks[0][0] for agent in agents_of_parts(league, HoldemAgent)]
        else:
            parts = [self.evaluator(league.weights)]
        sizes = [part.population.members for part in league.parts or [league.config]]
        networks = [(part, n) for part, size in zip(parts, sizes, strict=True) for n in range(size)]
        counters = self.config.section("counters", CountersConfig)
        selector = CounterSelector(
            league, self.rules, JoinedCounterfactuals(parts, sizes), counters
        )
        return HoldemAgent(league, self.rules, networks, selector if selector.kinds else None)

    def network(self) -> "nn.Module":
        from league.recipes.holdem.network import HoldemNet

        return HoldemNet(*self._shape())

    def search_network(self) -> "nn.Module":
        from league.recipes.holdem.network import SearchedHoldemNet

        return SearchedHoldemNet(*self._shape())

    def resource_estimate(self) -> ResourceEstimate:
        rules = self.rules
        each = 28 + 2 * rules.num_private_actions + 8 * count_prices(self.config.network)
        return ResourceEstimate(sample_bytes=rules.config.groups * each)

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        from league.recipes.holdem.selfplay import HoldemSelfPlay

        return HoldemSelfPlay(self.config, self.rules, self.evaluator, rng)

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        from league.recipes.holdem.losses import holdem_losses

        return holdem_losses(network, batches[TABLE], self.config.learner.value_weight)

    def yardstick(self, league: League) -> dict[str, float]:
        from league.recipes.holdem.local_best_response import Responder, measure_lower_bound

        budget = _YARDSTICK_SIMULATIONS, _YARDSTICK_HANDS
        bound = measure_lower_bound(self.agent(league), (0, 0), *budget, Responder())
        return {
            "mbb_against_lbr": -bound.mbb_per_hand.value,
            "raw_mbb_against_lbr": -bound.raw_mbb_per_hand.value,
        }

    def exploit(self, league: League, asked: Exploit) -> Any:
        """A lower bound, by local best response. The seed deals the cards."""
        from league.recipes.holdem.local_best_response import Responder, measure_lower_bound
        from league.solvers.spot.spot import parse_sizes

        if not 0 <= (wait := asked.wait or 0) < len(ROUNDS):
            raise InputError(f"wait is {wait}; give 0 to {len(ROUNDS) - 1} rounds")
        sizes = parse_sizes(asked.bets or ("none" if asked.wait is None else "1,allin"), "bets")
        responder = Responder([*sizes.shares, *[math.inf] * sizes.all_in], wait)
        if not 2 <= (hands := USUAL_HANDS if asked.hands is None else asked.hands) <= MAX_HANDS:
            raise InputError(f"hands is {hands}; give 2 to {MAX_HANDS:,}")
        agent = self.agent(league)
        budget = agent.check_simulations(asked.simulations)
        members = agent.select(asked.rule, asked.member)
        return measure_lower_bound(
            agent, members, budget, hands, responder, asked.seed, asked.on_hand
        )

    def _shape(self) -> tuple[Any, NetworkConfig, int]:
        return self.rules, self.config.network, self.config.population.members
