"""Seating members, and frozen snapshots of them, in new self-play games."""

import numpy as np

from league.nets.weights import Weights
from league.population.config import PopulationConfig
from league.population.matchmaker import draw_pairs
from league.training.rollouts import ActorParameters
from league_base.arrays import Array


class Pairing:
    """Member M + i is member i of `snapshot`.

    Games against a snapshot start in cohorts. So most batches need one network only, and the
    snapshot can change between cohorts without changing during any game.
    """

    def __init__(self, config: PopulationConfig, games: int, rng: np.random.Generator) -> None:
        self._config, self._rng = config, rng
        self.members = np.zeros((games, 2), np.int32)  # by game and seat
        self.snapshot: Weights | None = None
        self._owed = 0.0  # games against a snapshot that the share calls for
        self._cohort_left = 0

    def seat(self, games: Array, parameters: ActorParameters) -> None:
        count = self._config.members
        pairs, seats = draw_pairs(parameters.odds, len(games), self._rng)
        self.members[games] = pairs
        if parameters.snapshot is None:
            return
        self._owed += self._config.snapshot_share * len(games)
        is_idle = not self._cohort_left and self.members.max() < count
        if is_idle and self._owed >= max(1, len(self.members) // 4):
            self.snapshot, self._cohort_left = parameters.snapshot, int(self._owed)
            self._owed -= self._cohort_left
        frozen = min(self._cohort_left, len(games))
        self.members[games[:frozen], 1 - seats[:frozen]] += count
        self._cohort_left -= frozen
