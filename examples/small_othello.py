"""Othello on 6 by 6, in plain Python.

league study examples/small_othello.py --out studies/othello
"""

from league_envs import TERMINAL, Rules

SIDE, CELLS, OVER = 6, 36, 2
STEPS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def ray(cell, down, right):
    places = ((cell // SIDE + down * n, cell % SIDE + right * n) for n in range(1, SIDE))
    return [row * SIDE + column for row, column in places if 0 <= row < SIDE and 0 <= column < SIDE]


RAYS = [[line for step in STEPS if len(line := ray(cell, *step)) > 1] for cell in range(CELLS)]


def flips(cells, cell, mark):
    found = []
    for line in RAYS[cell]:
        for length, other in enumerate(line):
            if cells[other] != 3 - mark:
                if cells[other] == mark:
                    found += line[:length]
                break
    return found


def moves(cells, mark):
    return (cell for cell in range(CELLS) if not cells[cell] and flips(cells, cell, mark))


class SmallOthello(Rules):
    """A state is the cells (0 empty, 1 Black, 2 White), then who is to move, or OVER."""

    values = range(3)
    num_actions = max_plies = CELLS
    seat_names = "Black", "White"

    def start(self):
        return (*({14: 2, 15: 1, 20: 1, 21: 2}.get(cell, 0) for cell in range(CELLS)), 0)

    def player(self, state):
        return TERMINAL if state[-1] == OVER else state[-1]

    def legal(self, state):
        return list(moves(state, state[-1] + 1))

    def step(self, state, move):
        *cells, mover = state
        for cell in move, *flips(cells, move, mover + 1):
            cells[cell] = mover + 1
        can_move = (
            seat for seat in (1 - mover, mover) if any(True for _ in moves(cells, seat + 1))
        )
        return (*cells, next(can_move, OVER))

    def payoff(self, state):
        lead = state[:-1].count(1) - state[:-1].count(2)
        return (lead > 0) - (lead < 0)

    def symmetries(self):
        half_turn = list(reversed(range(CELLS)))
        diagonal = [cell % SIDE * SIDE + cell // SIDE for cell in range(CELLS)]
        return [([*order, CELLS], order) for order in (half_turn, diagonal, diagonal[::-1])]

    def format_move(self, state, move):
        return f"{'abcdef'[move % SIDE]}{move // SIDE + 1}"

    def render(self, state):
        rows = (state[first : first + SIDE] for first in range(0, CELLS, SIDE))
        return "\n".join(" ".join(".XO"[mark] for mark in row) for row in rows)
