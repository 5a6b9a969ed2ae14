"""Hex in plain Python. X joins top to bottom, and O joins left to right."""

from league_envs import TERMINAL, Rules

NEIGHBOURS = (0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)


class Hex(Rules):
    """A state is the cells (0 empty, 1 X, 2 O), then the winner's mark, or 0."""

    values = range(3)

    def __init__(self, size: int = 5):
        self.size = size
        self.num_actions = self.max_plies = size * size

    def start(self):
        return (0,) * (self.size * self.size + 1)

    def player(self, state):
        return TERMINAL if state[-1] else state.count(1) - state.count(2)

    def legal(self, state):
        return [cell for cell, mark in enumerate(state[:-1]) if not mark]

    def step(self, state, move):
        cells, mover = list(state[:-1]), self.player(state)
        cells[move] = mover + 1
        group = [divmod(move, self.size)]
        for row, column in group:
            for r, c in ((row + down, column + right) for down, right in NEIGHBOURS):
                is_inside = 0 <= r < self.size and 0 <= c < self.size
                if is_inside and cells[r * self.size + c] == mover + 1 and (r, c) not in group:
                    group.append((r, c))
        has_won = len({place[mover] for place in group}) == self.size
        return (*cells, mover + 1 if has_won else 0)

    def payoff(self, state):
        return 1 if state[-1] == 1 else -1

    def symmetries(self):
        half_turn = list(reversed(range(self.num_actions)))
        return [([*half_turn, self.num_actions], half_turn)]

    def format_move(self, state, move):
        return f"{chr(ord('a') + move % self.size)}{move // self.size + 1}"

    def render(self, state):
        rows = [state[row * self.size :][: self.size] for row in range(self.size)]
        return "\n".join(" " * n + " ".join(".XO"[m] for m in row) for n, row in enumerate(rows))
