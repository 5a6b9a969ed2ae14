"""Stormy Fate: the smallest game in which a search that looks at the true state goes wrong."""

import numpy as np

from league_base.arrays import Doubles, Floats, Ints, State, States
from league_envs.core.game import PAD, TERMINAL
from league_envs.core.hidden_game import HiddenGame

_MOVES = ("land", "sea", "run", "fight")
_WEATHER = ("storm", "calm")

# A state is a node: the start, land, sea, then the four endings in the order of _PAYOFF.
_PLAYER = np.array([0, 1, 1] + [TERMINAL] * 4, dtype=np.int32)
_LEGAL = np.array([[0, 1], [2, 3], [2, 3]] + [[PAD, PAD]] * 4, dtype=np.int32)
_PAYOFF = np.array([[0, 0]] * 3 + [[9, 9], [-11, -11], [-1, 9], [-31, 19]], dtype=np.float64)
_LAST_MOVE = np.array([-1, 0, 1, 2, 3, 2, 3])


class StormyFate(HiddenGame):
    """Only the attacker knows the weather. It goes by land or sea; the defender runs or fights."""

    name = "stormy-fate"
    seat_names = "Attacker", "Defender"
    state_width = 1
    num_actions = 4
    max_legal = 2
    max_plies = 2
    max_payoff = 31.0
    num_private = 2
    observation_shape = (7,)
    occupancy_size = 4

    def __init__(self) -> None:
        super().__init__()

    def initial(self, count: int = 1) -> States:
        return np.zeros((count, 1), dtype=np.int64)

    def player(self, states: States) -> Ints:
        return _PLAYER[states[:, 0]]

    def legal(self, states: States) -> Ints:
        return _LEGAL[states[:, 0]]

    def step(self, states: States, branches: Ints) -> States:
        return 2 * states + 1 + branches[:, None] % 2

    def prior(self) -> Doubles:
        return np.array([[0.5, 0.5], [1.0, 0.0]])

    def terminal_values(self, states: States, reach: Doubles) -> Doubles:
        payoff = _PAYOFF[states[:, 0]]
        values = np.zeros_like(reach)
        values[:, 0] = payoff * reach[:, 1, :1]
        values[:, 1, 0] = -(payoff * reach[:, 0]).sum(axis=1)
        return values

    def observe(self, states: States) -> Floats:
        return (states == np.arange(7)).astype(np.float32)

    def occupancy(self, states: States, movers: Ints) -> Floats:
        return (_LAST_MOVE[states] == np.arange(4)).astype(np.float32)

    def format_move(self, state: State, branch: int) -> str:
        return _MOVES[branch]

    def format_private(self, player: int, private: int) -> str:
        return _WEATHER[private] if player == 0 else "none"

    def render(self, state: State) -> str:
        node = int(state[0])
        if node == 0:
            return "The attacker chooses a route."
        if node <= 2:
            return f"The attacker comes by {_MOVES[node - 1]}."
        route, reply = _MOVES[(node - 3) // 2], _MOVES[_LAST_MOVE[node]]
        return f"The attacker came by {route}, and the defender chose to {reply}."
