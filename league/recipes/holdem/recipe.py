"""Student of Games' method for hold'em, where deals are sampled and hands are read in groups."""

from typing import TYPE_CHECKING, cast

import numpy as np

from league.nets.backend import Tensors
from league.recipes.holdem.local_best_response import measure_lower_bound
from league.recipes.holdem.samples import deal_samples, search_samples
from league.recipes.student_of_games.large_selfplay import LargeSelfPlay
from league.recipes.student_of_games.recipe import StudentOfGames, policy_loss
from league.recipes.student_of_games.samples import TABLE
from league.recipes.student_of_games.searched_rules import searched_rules
from league.search.gtcfr.beliefs import Roots, Solution
from league.search.gtcfr.following import carried
from league.storage.league_file import League
from league.team.resolving_team import ResolvingTeam
from league.training.method import Columns
from league_envs.core.game import CHANCE
from league_envs.core.table import sample_rows
from league_envs.games.holdem.betting import BOARD, DEAL
from league_envs.games.holdem.cards import CARD_BITS
from league_envs.games.holdem.searched import SearchedHoldem

if TYPE_CHECKING:
    from torch import Tensor, nn

_HUBER_WIDTH = 1.0  # in stakes. It is wide, since a sampled deal is right only in the mean.
_YARDSTICK_HANDS, _YARDSTICK_SIMULATIONS = 16, 16


class HoldemSelfPlay(LargeSelfPlay):
    _rules: SearchedHoldem

    def _samples_of(self, roots: Roots, solution: Solution) -> Columns:
        return search_samples(self._rules, roots, solution)

    def _solve(self, queries: Roots) -> None:
        """A query before a deal is solved after one that is drawn at random."""
        rules, dealt = self._rules, queries.take(np.arange(len(queries.states)))
        deals = np.flatnonzero(rules.player(queries.states) == CHANCE)
        while len(rows := np.flatnonzero(rules.player(dealt.states) == CHANCE)):
            cards = sample_rows(dealt.states[rows, BOARD, None] & CARD_BITS == 0, self._rng)
            dealt.put(rows, carried(rules, dealt.take(rows), (DEAL + cards).astype(np.int32)))
        solution, _ = self._search(dealt, self._config.sound.recursive_queries)
        if len(deals):
            solved = solution._replace(worth=solution.worth[deals], policy=solution.policy[deals])
            self._samples.append(
                deal_samples(rules, queries.take(deals), dealt.take(deals), solved)
            )


class HoldemRecipe(StudentOfGames):
    def network(self) -> "nn.Module":
        from league.recipes.holdem.network import HoldemNet

        config = self._config
        rules = cast(SearchedHoldem, searched_rules(config))
        return HoldemNet(rules, config.network, config.population.members)

    def self_play(self, rng: np.random.Generator) -> HoldemSelfPlay:
        return HoldemSelfPlay(self._config, rng)

    def encode(self, samples: Columns) -> Columns:
        return {}

    def losses(self, network: "nn.Module", batches: dict[str, Tensors]) -> "dict[str, Tensor]":
        """The error over a group's hands is that of their mean, plus that of the line's slope."""
        import torch

        batch = {name: column.float() for name, column in batches[TABLE].items()}
        inputs = (batch[name] for name in ("features", "member", "shares", "centres"))
        level, slope, logits = network(*inputs)
        errors = torch.nn.functional.huber_loss(
            level + slope * batch["lead"], batch["worth"], reduction="none", delta=_HUBER_WIDTH
        )
        variance = batch["lead_variance"] + 1e-4
        errors = errors + variance * (slope - batch["covariance"] / variance).square() / 2
        value = (errors * batch["weight"]).sum() / (batch["weight"].sum() + 1e-9)
        return {
            "value": self._config.learner.value_weight * value,
            "policy": policy_loss(logits, batch["policy"]),
        }

    def yardstick(self, league: League) -> dict[str, float]:
        bound = measure_lower_bound(
            ResolvingTeam(league), (0, 0), _YARDSTICK_SIMULATIONS, _YARDSTICK_HANDS
        )
        return {"mbb_against_lbr": -bound.mbb_per_hand.value}
