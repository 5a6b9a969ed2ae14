"""The searched moves of games in play, and the training targets that they become."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.recipes.value_targets import NEAR_LAMBDA, value_targets
from league.search.mcts.tree import INTRINSIC_DISCOUNT
from league_base.arrays import Array, Floats
from league_base.jit import kernel

_SAMPLE_COLUMNS = ("state", "member", "legal", "policy", "own_policy")


class Trajectories:
    """Columns [games, plies, ...]. Besides a sample's own, each move has these:

    `player`; `is_learned`; player 0's `value` of the state and `move_value` of the move played,
    both by search; `is_exact` if `value` is proven; `rewards` [2] under each seat's incentive.
    """

    def __init__(self, games: int, has_roles: bool = False, has_draws: bool = False) -> None:
        self._has_roles, self._has_draws = has_roles, has_draws
        self._columns: Columns = {}
        self._lengths = np.zeros(games, np.int64)

    def add(self, games: Array, moves: Columns) -> None:
        plies = self._lengths[games]
        for name, values in moves.items():
            if name not in self._columns:
                shape = (len(self._lengths), 16, *values.shape[1:])
                self._columns[name] = np.zeros(shape, values.dtype)
            column = self._columns[name]
            if plies.max() >= column.shape[1]:
                column = self._columns[name] = np.hstack([column, np.zeros_like(column)])
            column[games, plies] = values
        self._lengths[games] += 1

    def finish(self, games: Array, outcomes: Floats, td_lambda: float, discount: float) -> Columns:
        """The samples of these games, which then start again. Outcomes are player 0's."""
        if not self._columns:
            return {}
        lengths = self._lengths[games]
        self._lengths[games] = 0
        rows, plies = np.nonzero(np.arange(lengths.max()) < lengths[:, None])
        moves = {name: column[games[rows], plies] for name, column in self._columns.items()}
        samples = {name: moves[name] for name in _SAMPLE_COLUMNS if name in moves}
        found = moves["value"], moves["move_value"], moves["is_exact"]
        horizons = {"value": td_lambda} | ({"near_value": NEAR_LAMBDA} if self._has_roles else {})
        for name, horizon in horizons.items():
            values = value_targets(lengths, outcomes, *found, horizon, discount)
            samples[name] = np.where(moves["player"] == 0, values, 0 - values)
        if self._has_draws:  # A game that was cut is as much a draw as its value is level.
            samples["draw"] = np.maximum(1 - 2 * np.abs(outcomes), 0).astype(np.float16)[rows]
        samples["bonus"] = intrinsic_targets(lengths, moves["player"], moves["rewards"])
        return {name: column[moves["is_learned"]] for name, column in samples.items()}


@kernel
def intrinsic_targets(lengths: Array, players: Array, rewards: Floats) -> Floats:
    """[N, 2] under the mover's incentive: the return of its own moves, and of its opponent's."""
    targets, end = np.empty((len(players), 2), np.float32), 0
    for game in range(len(lengths)):
        end += lengths[game]
        returns = np.zeros((2, 2))  # [whose incentive, whose moves]
        for at in range(end - 1, end - 1 - lengths[game], -1):
            mover = players[at]
            for seat in range(2):
                returns[seat, 0] *= INTRINSIC_DISCOUNT
                returns[seat, 1] *= INTRINSIC_DISCOUNT
                returns[seat, mover] += rewards[at, seat]
            targets[at, 0], targets[at, 1] = returns[mover, mover], returns[mover, 1 - mover]
    return targets
