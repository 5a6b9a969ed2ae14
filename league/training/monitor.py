"""Measuring a run as it goes, for MLflow and for the terminal."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from league.population.diversity import nearest_neighbours
from league.population.league import League
from league.storage.series import Series
from league.storage.store import Store
from league.tracking.tracker import Tracker
from league.training.plateau import PlateauWatch
from league.training.recipe import Recipe
from league.training.run_elo import RunElo
from league.training.runner import Runner

_MAX_YARDSTICK_SHARE = 0.03  # of the time
_MAX_TABLE_MEMBERS = 16  # A larger payoff table is kept in the league file alone.
_FULL_LEARNER = 0.9  # of its time
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Progress:
    seconds: float  # Of this invocation.
    games: int
    learner_steps: int
    simulations_per_second: float
    strength: dict[str, float]  # By the game's yardstick.
    distance: float  # From a member to its nearest neighbour, on average.


class Monitor:
    def __init__(
        self,
        recipe: Recipe,
        tracker: Tracker,
        interval: float,
        show: Callable[[Progress], None] | None,
        store: Store | None = None,
    ) -> None:
        self._recipe, self._tracker, self._interval, self._show = recipe, tracker, interval, show
        self._store = store
        self._elo: RunElo | None = None
        self._plateau: PlateauWatch | None = None
        self._last: tuple[float, dict[str, int]] | None = None
        self._full_measures = 0  # in a row
        self.due = 0.0  # in seconds of training
        self.strength: dict[str, float] = {}

    def measure(self, runner: Runner, seconds: float) -> None:
        league, metrics = runner.league(), runner.measures()
        counters, began = runner.counters, time.thread_time()
        self.strength = self._recipe.yardstick(league)
        if self._store and self._recipe.has_elo:
            self._elo = self._elo or RunElo(self._recipe, self._store, league)
            self.strength["elo"] = self._elo.measure(league)
        # The first measure also pays for compiling, and for making the yardstick.
        cost = time.thread_time() - began if self._last else 0
        self.due = seconds + max(self._interval, cost / _MAX_YARDSTICK_SHARE)
        if self._store and self._recipe.has_elo:
            self._plateau = self._plateau or PlateauWatch(self._recipe, Series(self._store))
            metrics |= self._plateau.measure(league, seconds, cost)
        metrics |= {f"strength/{name}": value for name, value in self.strength.items()}
        metrics |= {f"total/{name}": value for name, value in counters.items()}
        metrics |= self._rates(seconds, counters) | _team_metrics(league)
        self._watch_learner(metrics)
        self._tracker.log(league.learner_steps, metrics)
        if self._show:
            speed, distance = metrics.get("per_second/simulations", 0), metrics["distance/mean"]
            self._show(
                Progress(
                    seconds, league.games, league.learner_steps, speed, self.strength, distance
                )
            )

    def _watch_learner(self, metrics: dict[str, float]) -> None:
        busy, waiting = metrics.get("cluster/learner_busy", 0), metrics.get("cluster/backlog", 0)
        is_full = busy >= _FULL_LEARNER and waiting > metrics["cluster/workers"]
        self._full_measures = self._full_measures + 1 if is_full else 0
        if self._full_measures == 2:
            _log.warning(
                "The learner is the limit: it is %.0f%% busy, and the workers wait for it. Raise "
                "cluster.learner_cpus or give it a GPU; or, in a new run, lower learner.reuse or "
                "raise search.simulations.",
                100 * busy,
            )

    def _rates(self, seconds: float, counters: dict[str, int]) -> dict[str, float]:
        (then, before), self._last = self._last or (seconds, {}), (seconds, counters)
        if seconds <= then or any(counters[k] < v for k, v in before.items()):
            return {}  # Counters fall when a lost learner restarts from its checkpoint.
        return {f"per_second/{k}": (counters[k] - v) / (seconds - then) for k, v in before.items()}


def _team_metrics(league: League) -> dict[str, float]:
    _, distances = nearest_neighbours(league.standings["occupancy"])
    metrics = {f"distance/member_{member}": d for member, d in enumerate(distances.tolist())}
    if league.members <= _MAX_TABLE_MEMBERS:
        for first, second in np.argwhere(league.standings["payoff_games"] > 0).tolist():
            payoff = league.standings["payoffs"][first, second] * league.game.max_payoff
            metrics[f"payoff/{first}_against_{second}"] = float(payoff)
    return metrics | {"distance/mean": float(distances.mean())}
