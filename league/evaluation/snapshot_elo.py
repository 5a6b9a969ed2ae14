"""Elo against a run's own earlier snapshots: a yardstick that does not saturate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from league.agents.agent import Agent
from league.evaluation.matches import openings
from league.evaluation.matches.elo import estimate_elo
from league.nets.weights import Weights
from league.population.league import League
from league_envs.core.table import open_table

_OUTGROWN_ELO = 120  # About two points in three.
_OPENING_PLIES, _MAX_PLIES = 4, 200


class Anchor(NamedTuple):
    """The snapshot against which the league is rated."""

    weights: Weights
    learner_steps: int
    elo: float

    @classmethod
    def of(cls, league: League, elo: float) -> "Anchor":
        weights = {name: np.array(array) for name, array in league.weights.items()}
        return cls(weights, league.learner_steps, elo)


class SnapshotElo:
    """A chain of anchors, each rated against the one before.

    When one measure shows that the anchor is outgrown, the next measure's league replaces it. The
    link is thus not the lucky result that called for it, and a run that stalls does not drift up.
    """

    def __init__(
        self, agent_of: Callable[[League], Agent], anchor: Anchor, pairs: int, simulations: int
    ) -> None:
        self._agent_of, self._pairs, self._simulations = agent_of, pairs, simulations
        self.anchor = anchor
        self._is_outgrown = anchor.learner_steps == 0

    def measure(self, league: League) -> float:
        if league.learner_steps == self.anchor.learner_steps:
            return self.anchor.elo
        earlier = self._agent_of(replace(league, weights=self.anchor.weights))
        rng = np.random.default_rng(league.learner_steps)
        scores = play_pairs(self._agent_of(league), earlier, self._pairs, self._simulations, rng)
        lead = estimate_elo(scores).value
        elo = self.anchor.elo + lead
        if self._is_outgrown:
            self.anchor, self._is_outgrown = Anchor.of(league, elo), False
        else:
            self._is_outgrown = lead >= _OUTGROWN_ELO
        return elo


def play_pairs(
    ours: Agent, theirs: Agent, pairs: int, simulations: int, rng: np.random.Generator
) -> list[list[float]]:
    """Member 0's scores from both seats of random openings. The two judge an unfinished game."""
    game = ours.game
    starts = openings.at_random(game, pairs, None, rng, fewest_plies=_OPENING_PLIES)
    states = np.repeat([game.replay(None, start.moves) for start in starts], 2, axis=0)
    table, seats = open_table(game, 2 * pairs, rng, lambda _: states), np.arange(2 * pairs) % 2
    choosers = [partial(a.choose, simulations=simulations, member=0) for a in (ours, theirs)]
    opinions = np.zeros((2, 2 * pairs))  # Each side's latest value, from our side.
    for _ in range(_MAX_PLIES // 2):
        for side, choose in enumerate(choosers):
            if len(rows := np.flatnonzero(table.player() == seats ^ side)):
                chosen = choose(table.states[rows])[0]
                opinions[side, rows] = chosen.values * (1 - 2 * side)
                table.play(chosen.actions, rows)
        if (table.player() < 0).all():
            break
    payoffs = np.where(table.player() < 0, table.payoff() * (1 - 2 * seats), opinions.mean(axis=0))
    return (0.5 + payoffs / (2 * game.max_payoff)).reshape(pairs, 2).tolist()
