"""Go's batched methods as kernels, which the game itself calls too."""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Floats, Ints, States
from league_base.jit import kernel
from league_envs.core.batch_rules import BatchRules
from league_envs.core.game import PAD, TERMINAL
from league_envs.games.go import layout as at
from league_envs.games.go.analysis import analyse
from league_envs.games.go.detail_features import DETAILS_PER_POINT, add_details
from league_envs.games.go.features import (
    GLOBAL_PATTERNS,
    PATTERNS_PER_MOVE,
    Geometry,
    fill_move_patterns,
    fill_patterns,
)
from league_envs.games.go.layout import Layout
from league_envs.games.go.rules import list_legal, play
from league_envs.games.go.status import payoffs, preview_counts


class Constants(NamedTuple):
    layout: Layout
    geometry: Geometry
    features: int  # Their version.


@kernel
def _analyses(states: States, layout: Layout) -> Array:
    return states.view(np.uint8).reshape(
        len(states), 8 * states.shape[1] // layout.span, layout.span
    )


@kernel
def player(go: Constants, states: States) -> Ints:
    players = np.empty(len(states), np.int32)
    for row, state in enumerate(states):
        is_over = state[at.PASSES] > 1 or state[at.PLIES] == go.layout.max_plies
        players[row] = TERMINAL if is_over else state[at.MOVER]
    return players


@kernel
def legal(go: Constants, states: States) -> Ints:
    found = np.empty((len(states), go.layout.points + 1), np.int32)
    list_legal(states, _analyses(states, go.layout), go.layout.max_plies, found)
    return found


@kernel
def step(go: Constants, states: States, actions: Ints) -> States:
    children = states.copy()
    play(children, actions, go.layout)
    analyse(children, go.layout)
    preview_counts(go.layout, children)
    return children


@kernel
def payoff(go: Constants, states: States) -> Floats:
    return payoffs(go.layout, states)


@kernel
def patterns(go: Constants, states: States) -> Ints:
    analyses, start = _analyses(states, go.layout), go.layout.points + GLOBAL_PATTERNS
    details = DETAILS_PER_POINT * go.layout.points * (go.features > 1)
    found = np.empty((len(states), start + details), np.int32)
    fill_patterns(states, analyses, go.layout.points, found)
    if details:
        add_details(analyses, go.geometry, start, found)
    return found


@kernel
def move_patterns(go: Constants, states: States, moves: Ints) -> Ints:
    found = np.full((len(moves), moves.shape[1], PATTERNS_PER_MOVE), PAD, np.int32)
    fill_move_patterns(states, _analyses(states, go.layout), go.geometry, moves, found)
    return found


BATCH_RULES = BatchRules(
    player=player,
    legal=legal,
    step=step,
    payoff=payoff,
    patterns=patterns,
    move_patterns=move_patterns,
)
