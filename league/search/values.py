"""The value of any state, with no search."""

from collections.abc import Callable

import numpy as np

from league_base.arrays import Floats, Ints, States
from league_envs.core.game import CHANCE, PAD, Game


def first_values(
    game: Game, network: Callable[[States, Ints], Floats], states: States, members: Ints
) -> Floats:
    """[B] player 0's, from -1 to 1: the payoff, the network's value, or a mean over chance."""
    players, own = game.player(states), network(states, members)
    values = np.where(players < 0, game.payoff(states) / game.max_payoff, (1 - 2 * players) * own)
    if len(rolled := np.flatnonzero(players == CHANCE)):
        legal = game.legal(states[rolled])
        rows, slots = np.nonzero(legal != PAD)
        children = game.step(states[rolled[rows]], legal[rows, slots])
        later = first_values(game, network, children, members[rolled[rows]])
        values[rolled] = np.bincount(rows, later * game.chance(states[rolled])[rows, slots])
    return values.astype(np.float32)
