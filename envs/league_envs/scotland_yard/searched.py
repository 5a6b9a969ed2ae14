"""Scotland Yard on a large map, as search sees it."""

import numpy as np

from league_envs.arrays import Bools, Floats, Ints, State, States
from league_envs.game import CHANCE, PAD
from league_envs.hidden_game import Moves
from league_envs.scotland_yard import outlook
from league_envs.scotland_yard.game import ScotlandYard
from league_envs.scotland_yard.rules import CAUGHT, PASS, STATIONS, TURN
from league_envs.searched import SearchedGame

FORCED, DOUBLE, RIDE = range(3)  # The actions. RIDE + n is the nth ride from the mover's station.


class SearchedScotlandYard(SearchedGame, ScotlandYard):
    searches_at_once, max_simulations = 32, 512

    def __init__(self, game: ScotlandYard) -> None:
        super().__init__(**game.options)
        self.whole, self.atlas, layout = game, outlook.atlas_of(game), self.layout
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
        moves = self.whole.moves(states)
        rows = np.repeat(np.arange(len(states)), np.diff(moves.first))
        turns = states[rows, TURN]
        here = np.where(turns == 0, moves.private, states[rows, STATIONS + turns - 1])
        return moves._replace(action=self._numbers[here, moves.action])

    def real_actions(self, state: State, private: int) -> Ints:
        moves, real = (
            self.whole.moves(state[None]),
            np.full(self.num_private_actions, PAD, np.int32),
        )
        own = moves.action[moves.private == private]
        real[self._numbers[state[STATIONS + state[TURN] - 1] if state[TURN] else private, own]] = (
            own
        )
        return real

    def needs_search(self, states: States, seats: Ints) -> Bools:
        """The detectives hide nothing, so their moves tell Mr X nothing."""
        players = self.player(states)
        return (players != CHANCE) & ((players == 0) | (seats == 1))

    def observe(self, states: States) -> Floats:
        return outlook.public_features(self.layout, self.atlas.fixed, states)
