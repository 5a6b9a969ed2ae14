"""Othello with one-state rules, so that alpha-beta search can learn it.

league train examples/othello.py --out runs/othello --set recipe=alphabeta
"""

import numpy as np
from numba import njit

from league_envs import TERMINAL, Game
from league_envs.one_state import (
    ACTION,
    DRAWN,
    LOST,
    UNDECIDED,
    WON,
    StateRules,
    count,
    hinted,
    lowest,
    mix,
)

OURS, THEIRS, MOVER = range(3)  # A state and a node are the same: two sets of discs, and a seat.
PASS = 64
NOT_A, NOT_H = ~0x0101010101010101, 0x7F7F7F7F7F7F7F7F
CORNERS = 0x81 | -0x7F << 56


@njit
def moved(discs, direction):
    """One step in one of the eight directions."""
    step = (1, 7, 8, 9)[direction & 3]
    if direction < 4:
        return discs << step & (NOT_A, NOT_H, -1, NOT_A)[direction]
    return discs >> step & (1 << 64 - step) - 1 & (NOT_H, NOT_A, -1, NOT_H)[direction & 3]


@njit
def run_from(start, discs, direction):
    """The unbroken run of `discs` beyond `start`."""
    run = moved(start, direction) & discs
    for _ in range(5):
        run |= moved(run, direction) & discs
    return run


@njit
def playable(ours, theirs):
    cells = 0
    for direction in range(8):
        cells |= moved(run_from(ours, theirs, direction), direction)
    return cells & ~(ours | theirs)


@njit
def load(state, node):
    node[OURS], node[THEIRS], node[MOVER] = state[OURS], state[THEIRS], state[MOVER]
    return 0


@njit
def play(node, move, child):
    cell = move & ACTION
    gained = disc = 0 if cell == PASS else 1 << cell
    for direction in range(8):
        run = run_from(disc, node[THEIRS], direction)
        gained |= run if moved(run, direction) & node[OURS] else 0
    child[OURS], child[THEIRS] = node[THEIRS] & ~gained, node[OURS] | gained
    child[MOVER] = 1 - node[MOVER]


@njit
def outcome(node):
    if playable(node[OURS], node[THEIRS]) or playable(node[THEIRS], node[OURS]):
        return UNDECIDED
    lead = count(node[OURS]) - count(node[THEIRS])
    return WON if lead > 0 else LOST if lead else DRAWN


@njit
def moves(node, found, n, forcing):
    """Taking a corner is forcing, with rank 1. A move's kind is its cell."""
    cells = playable(node[OURS], node[THEIRS])
    if not cells and not forcing:
        found[n] = PASS
        return n + 1
    cells &= CORNERS if forcing else ~CORNERS
    while cells:
        cell = lowest(cells)
        found[n], n = hinted(cell, cell, forcing, False), n + 1
        cells &= cells - 1
    return n


@njit
def planes(node, found):
    found[node[MOVER]], found[1 - node[MOVER]] = node[OURS], node[THEIRS]


@njit
def key(node):
    return mix(node[OURS] ^ 0x2D358DCCAA6C78A5, node[THEIRS] ^ 0x4B33A62ED433D4A3) + node[MOVER]


@njit
def player(node):
    return node[MOVER]


BITS = np.arange(128, dtype=np.int32)
RULES = StateRules(
    width=3,
    max_moves=64,
    load=load,
    player=player,
    key=key,
    outcome=outcome,
    moves=moves,
    play=play,
    num_planes=2,
    planes=planes,
    views=np.stack([BITS, BITS ^ 64]),  # Each side sees its own discs first.
    num_kinds=64,
)


class Othello(Game):
    seat_names = "Black", "White"
    state_width, num_actions, max_legal, max_plies = 3, 65, 64, 128
    observation_shape, occupancy_size = (2, 8, 8), 64

    def state_rules(self):
        return RULES

    def initial(self, count=1):
        return np.tile([1 << 28 | 1 << 35, 1 << 27 | 1 << 36, 0], (count, 1))

    def player(self, states):
        return np.where(outcomes(states) == UNDECIDED, states[:, MOVER], TERMINAL).astype(np.int32)

    def legal(self, states):
        return list_moves(states)

    def step(self, states, branches):
        return play_each(states, branches)

    def payoff(self, states):
        ended = outcomes(states)
        return np.float32((1 - 2 * states[:, MOVER]) * ((ended == WON) * 1 - (ended == LOST)))

    def observe(self, states):
        return np.float32(states[:, :MOVER, None] >> BITS[:64] & 1).reshape(-1, 2, 8, 8)

    def occupancy(self, states, movers):
        return self.observe(states)[:, THEIRS].reshape(-1, 64).copy()

    def format_move(self, state, branch):
        return "pass" if branch == PASS else f"{'abcdefgh'[branch % 8]}{branch // 8 + 1}"

    def render(self, state):
        marks = np.tensordot([1 + state[MOVER], 2 - state[MOVER]], self.observe(state[None])[0], 1)
        return "\n".join(" ".join(".XO"[int(mark)] for mark in row) for row in marks)


@njit
def outcomes(states):
    return np.array([outcome(state) for state in states], np.int64)


@njit
def list_moves(states):
    legal = np.full((len(states), 64), -1, np.int32)
    for state, found in zip(states, legal):  # noqa: B905
        if outcome(state) == UNDECIDED:
            found[: moves(state, found, moves(state, found, 0, True), False)] &= ACTION
    return legal


@njit
def play_each(states, actions):
    children = np.empty_like(states)
    for row in range(len(states)):
        play(states[row], actions[row], children[row])
    return children
