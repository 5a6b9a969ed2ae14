"""What self-play has shown about the members: their occupancies and their payoff table."""

from typing import NamedTuple

import numpy as np

from league.population.config import PopulationConfig
from league_base.arrays import Array, Floats, Ints
from league_envs.core.game import Game


class Results(NamedTuple):
    """Finished games. Member M + i is a frozen snapshot of member i."""

    members: Ints  # [B, 2] by seat
    payoffs: Floats  # [B] player 0's
    occupancies: Floats  # [B, 2, D] the mean features of each seat's moves; NaN if it made none

    @staticmethod
    def none(game: Game) -> "Results":
        return Results(
            np.zeros((0, 2), np.int32),
            np.zeros(0, np.float32),
            np.zeros((0, 2, game.occupancy_size), np.float32),
        )

    @staticmethod
    def join(parts: "list[Results]") -> "Results":
        return Results(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class PayoffTable:
    """Plain means until `memory` games have been seen, and moving averages from then on."""

    def __init__(self, game: Game, config: PopulationConfig) -> None:
        self._memory, self._max_payoff, count = config.memory, game.max_payoff, config.members
        self.occupancy = np.zeros((count, game.occupancy_size))
        self.occupancy_games = np.zeros(count)
        self.payoffs = np.zeros((count, count))  # [seat 0, seat 1] for seat 0, in [-1, 1]
        self.payoff_games = np.zeros((count, count))

    def record(self, results: Results) -> None:
        count = len(self.occupancy)
        is_live = results.members < count
        has_moved = is_live & ~np.isnan(results.occupancies[:, :, 0])
        members, features = results.members[has_moved], results.occupancies[has_moved]
        self._blend(self.occupancy, self.occupancy_games, members, features)
        both_live = is_live.all(axis=1)
        pairs = results.members[both_live] @ np.array([count, 1])
        payoffs = results.payoffs[both_live, None] / self._max_payoff
        self._blend(self.payoffs.reshape(-1, 1), self.payoff_games.reshape(-1), pairs, payoffs)

    def arrays(self) -> dict[str, Array]:
        names = ("occupancy", "occupancy_games", "payoffs", "payoff_games")
        return {name: getattr(self, name).copy() for name in names}

    def restore(self, arrays: dict[str, Array]) -> None:
        for name in self.arrays():
            getattr(self, name)[...] = arrays[name]

    def _blend(self, means: Array, games: Array, rows: Array, values: Array) -> None:
        added, sums = np.bincount(rows, minlength=len(means)), np.zeros_like(means)
        for row in np.flatnonzero(added):  # Many times quicker than np.add.at on wide rows.
            sums[row] = values[rows == row].sum(axis=0, dtype=np.float64)
        games += added
        weight = np.maximum(np.minimum(games, self._memory), np.maximum(added, 1))
        means += (sums - added[:, None] * means) / weight[:, None]
