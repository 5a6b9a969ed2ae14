"""Counting move paths: the usual check of a game's rules."""

import numpy as np

from league_base.arrays import States
from league_envs.core.game import PAD, Game

_CHUNK = 2048


def perft(game: Game, states: States, depth: int) -> int:
    """The number of paths of exactly `depth` branches from `states`."""
    if depth == 0:
        return len(states)
    legal = game.legal(states)
    if depth == 1:
        return int(np.count_nonzero(legal != PAD))
    rows, slots = np.nonzero(legal != PAD)
    branches = legal[rows, slots]
    return sum(
        perft(
            game, game.step(states[rows[at : at + _CHUNK]], branches[at : at + _CHUNK]), depth - 1
        )
        for at in range(0, len(rows), _CHUNK)
    )
