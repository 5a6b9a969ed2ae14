"""Tic-tac-toe. Cells are numbered 1 to 9 in reading order."""

from typing import Any

import numpy as np

from league_base.arrays import Floats, Ints, State, States
from league_base.jit import kernel
from league_envs.core.game import PAD, TERMINAL, Game

# Columns of a state: each player's cells as bits, then who acts.
_PLAYER = 2
_LINES = np.array([0o700, 0o070, 0o007, 0o444, 0o222, 0o111, 0o421, 0o124])
_FULL = 0o777
_GRID = np.arange(9, dtype=np.int32).reshape(3, 3)
_IMAGES = np.stack([np.rot90(g, turns).ravel() for g in (_GRID, _GRID.T) for turns in range(4)])
# Corners, edges and the centre: what the symmetries cannot tell apart.
_ORBITS = np.array([[0, 2, 6, 8], [1, 3, 5, 7], [4, 4, 4, 4]])


class TicTacToe(Game):
    name = "tic-tac-toe"
    seat_names = "X", "O"
    state_width = 3
    num_actions = max_legal = max_plies = 9
    solvable_plies = range(1, 7)
    observation_shape = (2, 3, 3)
    num_symmetries = 8
    occupancy_size = 3

    def __init__(self) -> None:
        super().__init__()
        self._results: dict[bytes, float] = {}

    def initial(self, count: int = 1) -> States:
        return np.zeros((count, self.state_width), dtype=np.int64)

    def player(self, states: States) -> Ints:
        return states[:, _PLAYER].astype(np.int32)

    def legal(self, states: States) -> Ints:
        return _legal(states)

    def step(self, states: States, branches: Ints) -> States:
        return _step(states, branches)

    def payoff(self, states: States) -> Floats:
        return _payoff(states)

    def observe(self, states: States) -> Floats:
        cells = _cells(states)
        is_second = cells.sum(axis=(1, 2)) % 2 == 1
        cells[is_second] = cells[is_second, ::-1]
        return cells.reshape(-1, *self.observation_shape)

    @property
    def num_patterns(self) -> int:
        return len(_LINES) * 27

    def patterns(self, states: States) -> Ints:
        return _patterns(states)

    def transform(self, states: States, symmetries: Ints) -> States:
        images = states.copy()
        bits = _cells(states).astype(np.int64) << _IMAGES[symmetries][:, None, :]
        images[:, :_PLAYER] = bits.sum(axis=2)
        return images

    def action_images(self) -> Ints:
        return _IMAGES

    def occupancy(self, states: States, movers: Ints) -> Floats:
        own = _cells(states)[np.arange(len(states)), movers]
        return np.ascontiguousarray(own[:, _ORBITS].mean(axis=2))

    def solve_moves(self, state: State, effort: int) -> dict[int, float]:
        sign = 1 - 2 * int(state[_PLAYER])
        moves = self.legal_moves(state).values()
        return {move: sign * self._result(self.after(state, move)) for move in moves}

    def _result(self, state: State) -> float:
        """Player 0's payoff under perfect play."""
        key = state.tobytes()
        if key not in self._results:
            if state[_PLAYER] == TERMINAL:
                self._results[key] = float(self.payoff(state[None])[0])
            else:
                sign = 1 - 2 * int(state[_PLAYER])
                self._results[key] = sign * max(self.solve_moves(state, 0).values())
        return self._results[key]

    def format_move(self, state: State, branch: int) -> str:
        return str(branch + 1)

    def split_moves(self, text: str) -> list[str]:
        return list("".join(super().split_moves(text)))

    def view(self, state: State) -> dict[str, Any] | None:
        crosses, noughts = _cells(state[None])[0].reshape(2, 3, 3)
        marks = np.where(crosses, "X", np.where(noughts, "O", "."))
        return {"kind": "tic-tac-toe", "rows": list(map("".join, marks))}

    def render(self, state: State) -> str:
        crosses, noughts = _cells(state[None])[0]
        marks = ["X" if crosses[c] else "O" if noughts[c] else str(c + 1) for c in range(9)]
        return "\n".join(" ".join(marks[row : row + 3]) for row in (0, 3, 6))


def _cells(states: States) -> Floats:
    """[B, 2, 9] each player's marks."""
    return (states[:, :_PLAYER, None] >> np.arange(9) & 1).astype(np.float32, order="C")


@kernel
def _has_line(marks: int) -> bool:
    found = False
    for line in _LINES:
        found |= marks & line == line
    return found


@kernel
def _legal(states: States) -> Ints:
    legal = np.full((len(states), 9), PAD, np.int32)
    for row in range(len(states)):
        taken = _FULL if states[row, _PLAYER] == TERMINAL else states[row, 0] | states[row, 1]
        count = 0
        for cell in range(9):
            if not taken >> cell & 1:
                legal[row, count] = cell
                count += 1
    return legal


@kernel
def _step(states: States, branches: Ints) -> States:
    children = states.copy()
    for row in range(len(children)):
        child, mover = children[row], states[row, _PLAYER]
        child[mover] |= 1 << branches[row]
        is_over = _has_line(child[mover]) or child[0] | child[1] == _FULL
        child[_PLAYER] = TERMINAL if is_over else 1 - mover
    return children


@kernel
def _payoff(states: States) -> Floats:
    payoff = np.empty(len(states), np.float32)
    for row in range(len(states)):
        payoff[row] = int(_has_line(states[row, 0])) - int(_has_line(states[row, 1]))
    return payoff


@kernel
def _patterns(states: States) -> Ints:
    """One pattern per line: each of its cells empty, the mover's or the opponent's."""
    patterns = np.empty((len(states), len(_LINES)), np.int32)
    for row in range(len(states)):
        mover = states[row, _PLAYER] & 1
        for index, line in enumerate(_LINES):
            code = index
            for cell in range(9):
                if line >> cell & 1:
                    own, other = states[row, mover] >> cell & 1, states[row, 1 - mover] >> cell & 1
                    code = code * 3 + own + 2 * other
            patterns[row, index] = code
    return patterns
