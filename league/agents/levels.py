"""Levels of play: a smaller search, and a share of moves that are chosen carelessly."""

from math import ceil
from typing import NamedTuple

import numpy as np

from league.agents.advice import Advice
from league.agents.requests import SearchJob
from league_base.arrays import Array
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame

_AS_GOOD = 0.04  # A careful move is drawn among those this close to the best in value.


class Level(NamedTuple):
    number: int
    effort: float | None  # The most that it searches, in default budgets.
    carelessness: float  # The share of its moves that are drawn by their values alone.
    temperature: float  # Of that draw: a move that is worse by this is e times rarer.

    @staticmethod
    def of(number: int) -> "Level":
        if number not in range(1, len(LEVELS) + 1):
            raise InputError(f"the level is {number}; give 1 (weakest) to {len(LEVELS)}")
        return LEVELS[number - 1]

    @property
    def is_full(self) -> bool:
        return self.effort is None

    def limit(self, simulations: float, default: int) -> float:
        """The budget at this level. `default` is the agent's."""
        return simulations if self.effort is None else min(simulations, ceil(self.effort * default))

    def choose(self, values: Array, shares: Array, best: int, rng: np.random.Generator) -> int:
        """An index into the moves' own `values`, in [-1, 1], and their `shares` of the search."""
        if self.is_full:
            return best
        values = np.asarray(values, np.float64)
        if rng.random() < self.carelessness:
            weights = np.exp((values - values.max()) / self.temperature)
        else:
            weights = np.asarray(shares, np.float64) * (values >= values[best] - _AS_GOOD)
        return int(rng.choice(len(weights), p=weights / weights.sum())) if weights.any() else best


LEVELS = (
    Level(1, 1 / 75, 0.97, 10.0),
    Level(2, 1 / 75, 0.80, 2.0),
    Level(3, 1 / 75, 0.62, 1.0),
    Level(4, 1 / 50, 0.45, 0.7),
    Level(5, 1 / 40, 0.30, 0.5),
    Level(6, 1 / 25, 0.18, 0.4),
    Level(7, 1 / 15, 0.09, 0.3),
    Level(8, 1 / 8, 0.03, 0.2),
    Level(9, 1 / 3, 0.0, 0.2),
    Level(10, None, 0.0, 0.2),
)


def move_at_level(advice: Advice, job: SearchJob, game: Game) -> str:
    """The candidate that the job's level plays."""
    level, candidates = Level.of(job.level or len(LEVELS)), advice.candidates
    branches = job.position.branches
    entropy = None if job.seed is None else [job.seed, level.number, len(branches), *branches]
    values = np.array([candidate.value for candidate in candidates]) / game.max_payoff
    best = [candidate.move for candidate in candidates].index(advice.move)
    shares = np.array([candidate.probability for candidate in candidates])
    if isinstance(game, HiddenGame):  # A mixed strategy has varied its move already.
        shares = np.arange(len(candidates)) == best
    return candidates[level.choose(values, shares, best, np.random.default_rng(entropy))].move
