"""Student of Games for hold'em, where deals are sampled and hands are read in groups."""

import math
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from league.nets.runtime.backend import Columns, Tensors
from league.population.league import League
from league.recipes.holdem.inference import HoldemEvaluator
from league.recipes.student_of_games.recipe import StudentOfGames
from league.recipes.student_of_games.samples import TABLE
from league.training.recipe import Exploit, ResourceEstimate
from league.training.rollouts import SelfPlay
from league_base.errors import InputError
from league_base.settings import Settings
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.games.holdem.betting import ROUNDS
from league_envs.games.holdem.config import HoldemConfig
from league_envs.games.holdem.game import Holdem
from league_envs.games.holdem.searched import SearchedHoldem

if TYPE_CHECKING:
    from torch import Tensor, nn

    from league.evaluation.matches.players import Player

USUAL_HANDS, MAX_HANDS = 200, 1_000_000
_YARDSTICK_HANDS, _YARDSTICK_SIMULATIONS = 16, 16
_searched = cache(SearchedHoldem)


class HoldemRecipe(StudentOfGames):
    sections: ClassVar[Mapping[str, type[Settings]]] = {
        **StudentOfGames.sections,
        "holdem": HoldemConfig,
    }
    evaluator_type = HoldemEvaluator
    is_tabular = False

    @classmethod
    def baseline(
        cls, game: Game, name: str, rng: np.random.Generator, **settings: Any
    ) -> "Player | None":
        from league.recipes.holdem.players import RandomBettor

        return RandomBettor(rng) if name == "random" else None

    def searched_game(self) -> HiddenGame:
        if not isinstance(game := self.game, Holdem):
            raise InputError(f"the recipe holdem does not suit {game.spec}; leave the recipe out")
        return _searched(game, self.config.section("holdem", HoldemConfig))

    def network(self) -> "nn.Module":
        from league.recipes.holdem.network import HoldemNet

        return HoldemNet(*self._shape())

    def search_network(self) -> "nn.Module":
        from league.recipes.holdem.network import SearchedHoldemNet

        return SearchedHoldemNet(*self._shape())

    def resource_estimate(self) -> ResourceEstimate:
        rules = self.rules
        return ResourceEstimate(
            sample_bytes=rules.config.groups * (28 + 2 * rules.num_private_actions)
        )

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        from league.recipes.holdem.selfplay import HoldemSelfPlay

        return HoldemSelfPlay(self.config, self.rules, self.searcher, rng)

    def encode(self, samples: Columns) -> Columns:
        return {}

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
