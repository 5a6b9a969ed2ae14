"""Whether a run still gains: each time that it has doubled, it plays itself at half the time."""

import logging
import math

import numpy as np

from league.evaluation.matches.elo import estimate_elo
from league.evaluation.snapshot_elo import play_pairs
from league.population.league import League
from league.storage.archive import DamagedFileError
from league.storage.series import Series
from league.training.recipe import Recipe
from league.training.run_elo import effort_for

_MEASURES = 12  # So many times the games of one measure of Elo, for an interval of about ±20.
_LEAST_SECONDS = 120
_MOST_SHARE = 0.05  # of the run's time
_LEAST_GAIN = 30  # Elo for a doubling
_log = logging.getLogger(__name__)


class PlateauWatch:
    def __init__(self, recipe: Recipe, series: Series) -> None:
        self._recipe, self._series = recipe, series
        self._before = max(series.seconds(), default=0.0)  # The seconds of earlier calls.
        self._due = max(_LEAST_SECONDS, 1.25 * self._before)

    def measure(self, league: League, seconds: float, cost: float) -> dict[str, float]:
        """`seconds` are of this call of `train`, and `cost` is what one measure of Elo took."""
        seconds += self._before
        if seconds < max(self._due, cost * _MEASURES / _MOST_SHARE):
            return {}
        earlier = [each for each in self._series.seconds() if seconds / 3 <= each <= seconds / 1.6]
        if not earlier:
            return {}
        self._due, then = 2 * seconds, min(earlier, key=lambda each: abs(each - seconds / 2))
        try:
            agents = self._recipe.agent(league), self._recipe.agent(self._series.league(then))
        except DamagedFileError:
            return {}
        (pairs, simulations), rng = effort_for(self._recipe), np.random.default_rng(league.games)
        scores = [s for _ in range(_MEASURES) for s in play_pairs(*agents, pairs, simulations, rng)]
        gain, low, high = (elo / math.log2(seconds / then) for elo in estimate_elo(scores))
        if high < _LEAST_GAIN:
            _log.warning(
                "The run has levelled off: doubling its time gave %+.0f Elo (%+.0f to %+.0f). "
                "Unless the game is solved, resume with twice the search.simulations; if that "
                "gains nothing either, start a new run with twice the network.width.",
                *(gain, low, high),
            )
        return {"strength/elo_per_doubling": gain}
