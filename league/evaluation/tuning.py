"""Tuning play's search by games against its current settings. Optuna proposes the trials."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from league.agents.agent import Agent
from league.evaluation.books import Opening
from league.evaluation.matches.arena import Tally, play_games
from league.evaluation.matches.teams import LeaguePlayer
from league.population.league import League
from league.search.interface import Ranges
from league_base.errors import InputError, suggest
from league_base.settings import Settings

Values = dict[str, float]
PairScores = list[list[float]]


class Bout(NamedTuple):
    """A pair of games from each opening, between these settings and the league's own."""

    values: Values
    openings: Sequence[Opening]
    seed: int


@dataclass(frozen=True)
class Referee:
    """Plain data, so that it can travel to a cluster."""

    agent_of: Callable[[League], Agent]
    league: League
    simulations: int
    rule: str
    member: int | None

    def __call__(self, bout: Bout) -> PairScores:
        own, game, rng = self.agent_of(self.league), self.league.game, np.random.default_rng(0)
        players = [
            LeaguePlayer(agent, self.simulations, self.rule, self.member, rng)
            for agent in (own.with_search(bout.values), own)
        ]
        tally, pairs = Tally(game), len(bout.openings)
        for played in play_games(game, players, bout.openings, 2 * pairs, bout.seed):
            tally.add(played)
        return [tally.pair_scores(pair) for pair in range(pairs)]


class Trial(NamedTuple):
    values: Values
    score: float


def check_ranges(current: Settings, ranges: Mapping[str, tuple[float, float]]) -> Ranges:
    keys = [key for key, value in current if isinstance(value, float)]
    if not keys:
        raise InputError("this league's search has no setting to tune")
    if not ranges:
        raise InputError(f"name at least one setting to tune, out of {', '.join(keys)}")
    for key, (low, high) in ranges.items():
        if key not in keys:
            raise InputError(f"there is no setting '{key}' to tune. {suggest(key, keys)}")
        if not -np.inf < low < high < np.inf:
            raise InputError(f"the range of {key} is {low:g} to {high:g}; give the lower end first")
        for end in (low, high):
            current.parse({**current.model_dump(), key: end})
    return {key: (float(low), float(high)) for key, (low, high) in ranges.items()}


def run_trials(
    ranges: Ranges,
    score: Callable[[list[Values]], Iterable[float]],
    trials: int,
    at_once: int,
    seed: int,
) -> Iterator[Trial]:
    """`score` is given `at_once` trials together, so that it can spread them."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space: dict[str, BaseDistribution] = {
        key: FloatDistribution(*ends, log=ends[0] > 0) for key, ends in ranges.items()
    }
    # One trial says little, so a third of them explore at random.
    sampler = optuna.samplers.TPESampler(n_startup_trials=max(8, trials // 3), seed=seed % 2**32)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for first in range(0, trials, at_once):
        asked = [study.ask(space) for _ in range(min(at_once, trials - first))]
        values = [
            {key: _rounded(x, *ranges[key]) for key, x in trial.params.items()} for trial in asked
        ]
        for trial, own, result in zip(asked, values, score(values), strict=True):
            study.tell(trial, result)
            yield Trial(own, result)


def most_promising(ranges: Ranges, trials: Sequence[Trial]) -> Values:
    """The top score is mostly luck. This is the centre of the trials that a smooth fit prefers."""
    places = np.column_stack(
        [_in_unit([trial.values[key] for trial in trials], *ends) for key, ends in ranges.items()]
    )
    trend = ConstantKernel(1, (0.05, 20)) * RBF(np.full(len(ranges), 0.7), (0.3, 5))
    model = GaussianProcessRegressor(trend + WhiteKernel(0.5, (0.02, 1)), normalize_y=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(places, [trial.score for trial in trials])
    centre = places[np.argsort(-model.predict(places))[: 1 + len(trials) // 5]].mean(axis=0)
    return {
        key: _rounded(_from_unit(place, *ends), *ends)
        for place, (key, ends) in zip(centre, ranges.items(), strict=True)
    }


def _rounded(value: float, low: float, high: float) -> float:
    return min(max(float(f"{value:.3g}"), low), high)


def _from_unit(place: float, low: float, high: float) -> float:
    return low * (high / low) ** place if low > 0 else low + place * (high - low)


def _in_unit(values: list[float], low: float, high: float) -> np.ndarray:
    scaled = np.log([low, high, *values]) if low > 0 else np.array([low, high, *values])
    return (scaled[2:] - scaled[0]) / (scaled[1] - scaled[0])
