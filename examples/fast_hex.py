"""The Hex of hex.py at full speed: Numba kernels over batches of states."""

from typing import Annotated

import numpy as np
from numba import njit
from pydantic import Field

from league_envs import TERMINAL, Game

PLAYER, PAYOFF = 2, 3  # A state is X's cells as bits, O's, who acts, and X's payoff.


class FastHex(Game):
    state_width = 4
    num_symmetries = 2

    def __init__(self, size: Annotated[int, Field(ge=2, le=7)] = 5):
        super().__init__()
        self.size, self.cells = size, np.arange(size * size, dtype=np.int32)
        self.num_actions = self.max_legal = self.max_plies = self.occupancy_size = size * size
        self.observation_shape = (4, size, size)

    def initial(self, count=1):
        return np.zeros((count, self.state_width), np.int64)

    def player(self, states):
        return states[:, PLAYER].astype(np.int32)

    def legal(self, states):
        return empty_cells(states, self.num_actions)

    def step(self, states, branches):
        return place(states, branches, self.size)

    def payoff(self, states):
        return states[:, PAYOFF].astype(np.float32)

    @property
    def num_patterns(self):
        return 4 * self.num_actions

    def patterns(self, states):
        return stones_by_mover(states, self.num_actions)

    def observe(self, states):
        planes = np.zeros((len(states), self.num_patterns + 1), np.float32)
        np.put_along_axis(planes, self.patterns(states), 1, axis=1)  # The padding, -1, lands last.
        return planes[:, :-1].reshape(-1, *self.observation_shape).copy()

    def occupancy(self, states, movers):
        return stones_both_ways(states, movers, self.num_actions)

    def action_images(self):
        return np.stack([self.cells, self.cells[::-1]])

    def transform(self, states, symmetries):
        images, stones = states.copy(), states[:, :PLAYER, None] >> self.cells & 1
        images[:, :PLAYER] = (stones << self.action_images()[symmetries, None]).sum(axis=2)
        return images

    def format_move(self, state, branch):
        return f"{chr(ord('a') + branch % self.size)}{branch // self.size + 1}"

    def render(self, state):
        marks = (state[0] >> self.cells & 1) + 2 * (state[1] >> self.cells & 1)
        rows = marks.reshape(self.size, self.size)
        return "\n".join(" " * n + " ".join(".XO"[m] for m in row) for n, row in enumerate(rows))


@njit
def empty_cells(states, cells):
    legal = np.full((len(states), cells), -1, np.int32)
    for row in range(len(states)):
        count = 0
        for cell in range(0 if states[row, PLAYER] == TERMINAL else cells):
            if not (states[row, 0] | states[row, 1]) >> cell & 1:
                legal[row, count] = cell
                count += 1
    return legal


@njit
def place(states, moves, size):
    top = (1 << size) - 1
    left = ((1 << size * size) - 1) // top
    right, bottom = left << size - 1, top << size * (size - 1)
    children = states.copy()
    for row in range(len(children)):
        mover = children[row, PLAYER]
        children[row, mover] |= 1 << moves[row]
        group, before = 1 << moves[row], 0
        while group != before:
            before, east, west = group, (group & ~right) << 1, (group & ~left) >> 1
            group |= east | west | (group | west) << size | (group | east) >> size
            group &= children[row, mover]
        children[row, PLAYER] = 1 - mover
        if group & (left if mover else top) and group & (right if mover else bottom):
            children[row, PLAYER], children[row, PAYOFF] = TERMINAL, 1 - 2 * mover
    return children


@njit
def stones_by_mover(states, cells):
    patterns = np.full((len(states), cells), -1, np.int32)
    for row in range(len(states)):
        count, first_plane = 0, 2 * (states[row, PLAYER] == 1)
        for owner in range(2):
            for cell in range(cells):
                if states[row, owner] >> cell & 1:
                    patterns[row, count] = (first_plane + owner) * cells + cell
                    count += 1
    return patterns


@njit
def stones_both_ways(states, movers, cells):
    features = np.empty((len(states), cells), np.float32)
    for row in range(len(states)):
        own = states[row, movers[row]]
        for cell in range(cells):
            features[row, cell] = ((own >> cell & 1) + (own >> cells - 1 - cell & 1)) / 2
    return features
