"""Connect Four's batched methods as kernels. It has no constants to pass."""

import numpy as np

from league_base.arrays import Floats, Ints, States
from league_base.jit import kernel
from league_envs.core.batch_rules import BatchRules
from league_envs.games.connect_four.features import move_patterns, patterns
from league_envs.games.connect_four.rules import PLAYER, legal, payoff, step


@kernel
def _player(_: None, states: States) -> Ints:
    return states[:, PLAYER].astype(np.int32)


@kernel
def _legal(_: None, states: States) -> Ints:
    return legal(states)


@kernel
def _step(_: None, states: States, columns: Ints) -> States:
    return step(states, columns)


@kernel
def _payoff(_: None, states: States) -> Floats:
    return payoff(states)


@kernel
def _patterns(_: None, states: States) -> Ints:
    return patterns(states)


@kernel
def _move_patterns(_: None, states: States, moves: Ints) -> Ints:
    return move_patterns(states, moves)


BATCH_RULES = BatchRules(
    player=_player,
    legal=_legal,
    step=_step,
    payoff=_payoff,
    patterns=_patterns,
    move_patterns=_move_patterns,
)
