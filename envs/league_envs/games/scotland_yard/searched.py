"""Scotland Yard on a large map, as search sees it."""

import numpy as np

from league_base.arrays import Array, Bools, Floats, Ints, State, States
from league_envs.core.game import PAD
from league_envs.core.hidden_game import Moves
from league_envs.core.searched import SearchedGame
from league_envs.games.scotland_yard import features
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.rules import CAUGHT, PASS, STATIONS, TURN

FORCED, DOUBLE, RIDE = range(3)  # The actions. RIDE + n is the nth ride from the mover's station.


class SearchedScotlandYard(SearchedGame, ScotlandYard):
    searches_at_once, max_simulations = 32, 512

    def __init__(self, game: ScotlandYard) -> None:
        super().__init__(**game.options)
        self.whole, self.atlas, layout = game, features.atlas_of(game), self.layout
        self.observation_shape = self.observe(self.initial()).shape[1:]
        origin = np.repeat(np.arange(layout.stations), np.diff(layout.first))
        self._actions = RIDE + int(np.diff(layout.first).max())
        self._numbers = np.full((layout.stations, layout.deals), DOUBLE, np.int32)
        self._numbers[:, [CAUGHT, PASS]] = FORCED
        rides = layout.rides + layout.ticket * layout.stations + layout.destination
        self._numbers[origin, rides] = RIDE + np.arange(len(origin)) - layout.first[origin]

    @property
    def num_private_actions(self) -> int:
        return self._actions

    def moves(self, states: States) -> Moves:
        moves, numbers = self._weighed_moves(states)
        return moves._replace(action=numbers)

    def real_actions(self, state: State, private: int) -> Ints:
        moves, numbers = self._weighed_moves(state[None])
        real, is_own = np.full(self._actions, PAD, np.int32), moves.private == private
        real[numbers[is_own]] = moves.action[is_own]
        return real

    def _weighed_moves(self, states: States) -> tuple[Moves, Ints]:
        """Where Mr X surfaces, a ticket hides nothing, so each ride takes the commonest."""
        moves = self.whole.moves(states)
        rows = np.repeat(np.arange(len(states)), np.diff(moves.first))
        turns = states[rows, TURN]
        here = np.where(turns == 0, moves.private, states[rows, STATIONS + turns - 1])
        numbers, is_open = self._numbers[here, moves.action], self._surfaces(turns, moves.branch)
        if not is_open.any():
            return moves, numbers
        is_kept, open_rides = ~is_open, np.flatnonzero(is_open)
        trips = (rows * self.num_private + moves.private) * self.num_private + moves.next_private
        is_kept[open_rides[np.unique(trips[open_rides], return_index=True)[1]]] = True
        first = np.searchsorted(rows[is_kept], np.arange(len(states) + 1)).astype(np.int32)
        return Moves(first, *(column[is_kept] for column in moves[1:])), numbers[is_kept]

    def _surfaces(self, turns: Array, branches: Ints) -> Bools:
        return (turns == 0) & (branches >= self.layout.rides) & (branches < self.layout.double)

    def needs_search(self, states: States, seats: Ints, branches: Ints) -> Bools:
        """The detectives' moves tell Mr X nothing, and when he surfaces all is known."""
        players = self.player(states)
        is_secret = (players == 0) & ~self._surfaces(states[:, TURN], branches)
        return is_secret | ((players == 1) & (seats == 1))

    def observe(self, states: States) -> Floats:
        return features.public_features(self.layout, self.atlas.fixed, states)
