"""Chess's batched methods as kernels, with version 1 of the features."""

import numpy as np

from league_base.arrays import Floats, Ints, States
from league_base.jit import kernel
from league_envs.core.batch_rules import BatchRules
from league_envs.core.game import TERMINAL
from league_envs.games.chess.move_patterns import MAX_MOVE_PATTERNS, find_move_patterns
from league_envs.games.chess.moves import MAX_LEGAL
from league_envs.games.chess.patterns import MAX_PATTERNS, find_patterns
from league_envs.games.chess.rules import CHECKMATE, ONGOING, STATUS, TURN, legal_all, step_all


@kernel
def _player(_: None, states: States) -> Ints:
    players = np.empty(len(states), np.int32)
    for row, state in enumerate(states):
        players[row] = state[TURN] if state[STATUS] == ONGOING else TERMINAL
    return players


@kernel
def _legal(_: None, states: States) -> Ints:
    found = np.empty((len(states), MAX_LEGAL), np.int32)
    legal_all(states, found)
    return found


@kernel
def _step(_: None, states: States, actions: Ints) -> States:
    children = states.copy()
    step_all(actions, children)
    return children


@kernel
def _payoff(_: None, states: States) -> Floats:
    payoffs = np.empty(len(states), np.float32)
    for row, state in enumerate(states):
        payoffs[row] = (state[STATUS] == CHECKMATE) * (2 * state[TURN] - 1)
    return payoffs


@kernel
def _patterns(_: None, states: States) -> Ints:
    found = np.empty((len(states), MAX_PATTERNS), np.int32)
    find_patterns(states, found)
    return found


@kernel
def _move_patterns(_: None, states: States, legal: Ints) -> Ints:
    found = np.empty((len(legal), legal.shape[1], MAX_MOVE_PATTERNS), np.int32)
    find_move_patterns(states, legal, found)
    return found


BATCH_RULES = BatchRules(
    player=_player,
    legal=_legal,
    step=_step,
    payoff=_payoff,
    patterns=_patterns,
    move_patterns=_move_patterns,
)
