"""Connect Four as a game. Moves are the columns 1 to 7, as in `4453`."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from league_base.arrays import Array, Floats, Ints, State, States
from league_envs.core.batch_rules import BatchRules
from league_envs.core.game import Game
from league_envs.core.state_rules import StateRules
from league_envs.games.connect_four import features, rules
from league_envs.games.connect_four.batch_rules import BATCH_RULES
from league_envs.games.connect_four.rules import CELLS, COLUMNS, PLAYER, PLY, ROWS
from league_envs.games.connect_four.solver import Solver
from league_envs.games.connect_four.state_rules import STATE_RULES

_per_thread = threading.local()


class ConnectFour(Game):
    name = "connect-four"
    seat_names = "Red", "Yellow"
    state_width = 4
    num_actions = max_legal = COLUMNS
    max_plies = CELLS
    solvable_plies = range(14, 27)
    observation_shape = (2, ROWS, COLUMNS)
    num_symmetries = 2
    occupancy_size = 4 * ROWS
    num_patterns = features.NUM_PATTERNS
    num_move_patterns = features.NUM_MOVE_PATTERNS

    def initial(self, count: int = 1) -> States:
        return np.zeros((count, self.state_width), dtype=np.int64)

    def player(self, states: States) -> Ints:
        return states[:, PLAYER].astype(np.int32)

    def legal(self, states: States) -> Ints:
        return rules.legal(states)

    def step(self, states: States, branches: Ints) -> States:
        return rules.step(states, branches)

    def payoff(self, states: States) -> Floats:
        return rules.payoff(states)

    def state_rules(self) -> StateRules:
        return STATE_RULES

    def batch_rules(self) -> tuple[BatchRules, None] | None:
        return (BATCH_RULES, None) if type(self) is ConnectFour else None

    def observe(self, states: States) -> Floats:
        return features.planes(states)

    def patterns(self, states: States) -> Ints:
        return features.patterns(states)

    def move_patterns(self, states: States, legal: Ints) -> Ints:
        return features.move_patterns(states, legal)

    def transform(self, states: States, symmetries: Ints) -> States:
        return rules.transform(states, symmetries)

    def action_images(self) -> Ints:
        columns = np.arange(COLUMNS, dtype=np.int32)
        return np.stack([columns, columns[::-1]])

    def occupancy(self, states: States, movers: Ints) -> Floats:
        return features.occupancy(states)

    def occupancy_map(self, features: Array) -> Array:
        return features.reshape(4, ROWS)[[0, 1, 2, 3, 2, 1, 0], ::-1].T[None]

    def solve_moves(self, state: State, effort: int) -> dict[int, float] | None:
        if not hasattr(_per_thread, "solver"):
            _per_thread.solver = Solver()
        return _per_thread.solver.results(state, effort)

    def format_move(self, state: State, branch: int) -> str:
        return str(branch + 1)

    def split_moves(self, text: str) -> list[str]:
        return list("".join(super().split_moves(text)))

    def join_moves(self, moves: Sequence[str]) -> str:
        return "".join(moves)

    def view(self, state: State) -> dict[str, Any] | None:
        return {"kind": "connect-four", "rows": self._rows(state)}

    def render(self, state: State) -> str:
        return "\n".join([*map(" ".join, self._rows(state)), "1 2 3 4 5 6 7"])

    def _rows(self, state: State) -> list[str]:
        own, other = self.observe(state[None])[0]
        crosses, noughts = (other, own) if state[PLY] % 2 else (own, other)
        return list(map("".join, np.where(crosses, "X", np.where(noughts, "O", "."))))
