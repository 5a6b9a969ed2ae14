"""The public state of a hand, and ACPC's betting rules.

Seat 0 is the big blind and seat 1 the small blind, who acts first before the flop and last after
it. Every amount is a player's total for the hand.
"""

import numpy as np

from league_base.arrays import Ints, States
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.games.holdem.cards import CARD_BITS, DECK

# The columns of a state. SPENT and STACK each have one for either seat.
TURN, ROUND, SPENT, _, STACK, _, BIG_BLIND, LEAST_RAISE = range(8)
ACTS, RAISES = 8, 9  # in this round
FOLDER, BOARD, DEALT = 10, 11, 12  # who folded; the board's bits; how many cards it has
LAST = 13  # 3 · round + the kind of the last bet: FOLD, CALL, or 2 for a raise
WIDTH = 14
NOBODY = -1

# The branches: DEAL + card, and RAISE + total.
FOLD, CALL, DEAL = range(3)
RAISE = DEAL + DECK

ROUNDS = "preflop", "flop", "turn", "river"


def first_state(stacks: tuple[int, int], small_blind: int, big_blind: int) -> States:
    state = np.zeros((1, WIDTH), np.int64)
    state[0, : LEAST_RAISE + 1] = 1, 0, big_blind, small_blind, *stacks, big_blind, 2 * big_blind
    state[0, [FOLDER, LAST]] = NOBODY
    return state


@kernel
def raise_limits(states: States, b: int) -> tuple[int, int]:
    """The least and the most that the mover may raise to. If it may not, the least is larger."""
    mover = states[b, TURN]
    stack, faced = states[b, STACK + mover], states[b, SPENT + 1 - mover]
    if stack <= faced or faced == states[b, STACK + 1 - mover]:
        return 1, 0
    return min(states[b, LEAST_RAISE], stack), stack  # All-in is a raise even if it is short.


@kernel
def may_fold(states: States, b: int) -> bool:
    return states[b, SPENT + states[b, TURN]] < states[b, SPENT + 1 - states[b, TURN]]


@kernel
def is_all_in(states: States, b: int) -> bool:
    return states[b, SPENT] == states[b, STACK] or states[b, SPENT + 1] == states[b, STACK + 1]


@kernel
def legal_branches(states: States, width: int) -> Ints:
    legal = np.full((len(states), width), PAD, np.int32)
    for b in range(len(states)):
        count = 0
        if states[b, TURN] == CHANCE:
            for card in range(DECK):
                if not states[b, BOARD] & CARD_BITS[card]:
                    legal[b, count] = DEAL + card
                    count += 1
        elif states[b, TURN] != TERMINAL:
            for branch in range(FOLD if may_fold(states, b) else CALL, CALL + 1):
                legal[b, count] = branch
                count += 1
            least, most = raise_limits(states, b)
            for total in range(least, most + 1):
                legal[b, count + total - least] = RAISE + total
    return legal


@kernel
def step(states: States, branches: Ints) -> States:
    after = states.copy()
    for b in range(len(after)):
        if after[b, TURN] == CHANCE:
            _deal(after, b, branches[b] - DEAL)
        else:
            bet(after, b, branches[b])
    return after


@kernel
def _deal(states: States, b: int, card: int) -> None:
    states[b, BOARD] |= CARD_BITS[card]
    states[b, DEALT] += 1
    if is_all_in(states, b):
        states[b, ROUND] = max(1, states[b, DEALT] - 2)
        states[b, TURN] = TERMINAL if states[b, DEALT] == 5 else CHANCE
    elif states[b, DEALT] >= 3:
        states[b, TURN] = 0


@kernel
def bet(states: States, b: int, branch: int) -> None:
    """In place."""
    mover = states[b, TURN]
    faced, states[b, TURN] = states[b, SPENT + 1 - mover], 1 - mover
    states[b, LAST] = 3 * states[b, ROUND] + min(branch, 2)
    states[b, ACTS] += 1
    if branch == FOLD:
        states[b, TURN], states[b, FOLDER] = TERMINAL, mover
    elif branch == CALL:
        states[b, SPENT + mover] = min(faced, states[b, STACK + mover])
        if states[b, ACTS] > 1 or faced == states[b, STACK + 1 - mover]:
            states[b, TURN] = TERMINAL if states[b, ROUND] == 3 else CHANCE
            states[b, ROUND] = min(states[b, ROUND] + 1, 3)
            states[b, LEAST_RAISE] = faced + states[b, BIG_BLIND]
            states[b, ACTS] = states[b, RAISES] = 0
    else:
        total = states[b, SPENT + mover] = branch - RAISE
        states[b, LEAST_RAISE] = max(states[b, LEAST_RAISE], 2 * total - faced)
        states[b, RAISES] += 1
