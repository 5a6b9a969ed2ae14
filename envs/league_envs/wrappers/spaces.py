"""The spaces that all wrappers share."""

import numpy as np
from gymnasium import spaces

from league_envs.core.game import Game
from league_envs.core.table import action_count, observation_shape


def observation_space(game: Game) -> spaces.Box:
    low, high = game.observation_range
    return spaces.Box(low, high, observation_shape(game), np.float32)


def action_space(game: Game) -> spaces.Discrete:
    return spaces.Discrete(action_count(game))
