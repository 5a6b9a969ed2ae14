"""Student of Games for Scotland Yard on a large map. A small one needs nothing of its own."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from league.nets.runtime.backend import Columns, Tensors
from league.population.league import League
from league.recipes.scotland_yard.inference import ScotlandYardEvaluator
from league.recipes.scotland_yard.rounds import RoundsSearch
from league.recipes.student_of_games.recipe import StudentOfGames
from league.recipes.student_of_games.samples import TABLE
from league.training.recipe import ResourceEstimate
from league.training.rollouts import SelfPlay
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.searched import SearchedScotlandYard

if TYPE_CHECKING:
    from torch import Tensor, nn

    from league.evaluation.matches.players import Player

_YARDSTICK_GAMES, _YARDSTICK_SIMULATIONS, _YARDSTICK_PLAYOUTS = 24, 2, 100
_searched = cache(SearchedScotlandYard)


class ScotlandYardRecipe(StudentOfGames):
    has_static_step = False  # A batch has a row for each suspected station.
    evaluator_type, search_type = ScotlandYardEvaluator, RoundsSearch
    advice_simulations: ClassVar[Mapping[str, int]] = {"scotland-yard": 4}

    @classmethod
    def suits(cls, game: Game) -> bool:
        return isinstance(game, ScotlandYard) and game.is_large

    @classmethod
    def preset(cls, game: Game) -> str | None:
        return None if cls.suits(game) else "glasses"

    @classmethod
    def baseline(
        cls, game: Game, name: str, rng: np.random.Generator, **settings: Any
    ) -> "Player | None":
        from league.recipes.scotland_yard.baseline import DeterminisingPlayer

        return DeterminisingPlayer(game, rng, **settings) if name == "mcts" else None

    def searched_game(self) -> HiddenGame:
        if not isinstance(game := self.game, ScotlandYard):
            raise InputError(
                f"the recipe scotland-yard does not suit {game.spec}; leave the recipe out"
            )
        return _searched(game)

    def network(self) -> "nn.Module":
        from league.recipes.scotland_yard.network import ScotlandYardNet

        return ScotlandYardNet(*self._shape())

    def search_network(self) -> "nn.Module":
        from league.recipes.scotland_yard.network import SearchedScotlandYardNet

        return SearchedScotlandYardNet(*self._shape())

    def resource_estimate(self) -> ResourceEstimate:
        return ResourceEstimate(sample_bytes=4 * self.rules.num_private)

    def self_play(self, rng: np.random.Generator) -> SelfPlay:
        from league.recipes.scotland_yard.selfplay import ScotlandYardSelfPlay

        return ScotlandYardSelfPlay(self.config, self.rules, self.searcher, rng)

    def encode(self, samples: Columns) -> Columns:
        return {}

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        from league.recipes.scotland_yard.losses import station_losses

        return station_losses(self.rules, network, batches[TABLE], self.config.learner.value_weight)

    def yardstick(self, league: League) -> dict[str, float]:
        from league.recipes.scotland_yard.baseline import score_against_baseline

        budgets = _YARDSTICK_GAMES, _YARDSTICK_SIMULATIONS, _YARDSTICK_PLAYOUTS
        return {"score_against_mcts": score_against_baseline(self.agent(league), *budgets)}
