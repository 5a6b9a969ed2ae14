"""A game of perfect information, seen as the hidden-information game with one private state."""

from functools import cache

import numpy as np

from league_base.arrays import Bools, Doubles, Floats, Ints, State, States
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame


class OpenGame(HiddenGame):
    name = "open"
    num_private = 1

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.rules = game
        self.state_width, self.num_actions = game.state_width, game.num_actions
        self.max_legal, self.max_plies = game.max_legal, game.max_plies
        self.max_payoff, self.occupancy_size = game.max_payoff, game.occupancy_size
        self.observation_shape = game.observation_shape

    @property
    def spec(self) -> str:
        return self.rules.spec

    @property
    def feature_width(self) -> int:
        return self.rules.feature_width

    def initial(self, count: int = 1) -> States:
        return self.rules.initial(count)

    def player(self, states: States) -> Ints:
        return self.rules.player(states)

    def legal(self, states: States) -> Ints:
        return self.rules.legal(states)

    def step(self, states: States, branches: Ints) -> States:
        return self.rules.step(states, branches)

    def chance(self, states: States) -> Floats:
        return self.rules.chance(states)

    def prior(self) -> Doubles:
        return np.ones((2, 1))

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        return self.rules.payoff(states)[:, None, None] * reach[:, ::-1] * [[1.0], [-1.0]]

    def needs_search(self, states: States, seats: Ints, branches: Ints) -> Bools:
        """There is nothing to carry over, so only the mover searches."""
        return self.player(states) == seats

    def observe(self, states: States) -> Floats:
        return self.rules.observe(states)

    def occupancy(self, states: States, movers: Ints) -> Floats:
        return self.rules.occupancy(states, movers)

    def format_move(self, state: State, branch: int) -> str:
        return self.rules.format_move(state, branch)

    def format_private(self, player: int, private: int) -> str:
        return "none"

    def render(self, state: State) -> str:
        return self.rules.render(state)


@cache
def with_private_states(game: Game) -> HiddenGame:
    return game if isinstance(game, HiddenGame) else OpenGame(game)
