"""What the accumulator network reads of a batch of states."""

import numpy as np

from league.nets.runtime.backend import Columns
from league_base.arrays import Array, States
from league_base.jit import kernel
from league_envs.core.state_rules import StateRules

MOVER_VIEW, OTHER_VIEW, PHASE = range(3)  # The columns of `context`.


def encode(rules: StateRules, states: States) -> Columns:
    planes = np.empty((len(states), rules.num_planes), np.int64)
    context = np.empty((len(states), 3), np.uint8)
    _encode(rules, states, np.zeros(rules.width, np.int64), planes, context)
    return {"planes": planes, "context": context}


@kernel
def _encode(rules: StateRules, states: States, node: Array, planes: Array, context: Array) -> None:
    for row in range(len(states)):
        rules.load(states[row], node)
        rules.planes(node, planes[row])
        mover = rules.player(node)
        context[row, MOVER_VIEW] = rules.viewpoint(node, mover)
        context[row, OTHER_VIEW] = rules.viewpoint(node, 1 - mover)
        context[row, PHASE] = rules.phase(node)
