"""Two-player zero-sum games as batched rules, with Gymnasium and PettingZoo wrappers."""

from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL, Game
from league_envs.core.hidden_game import HiddenGame
from league_envs.core.registry import make_game
from league_envs.own.library import trust
from league_envs.own.rules import HiddenRules, Rules
from league_envs.wrappers import aec_env, register_envs

__all__ = [
    "CHANCE",
    "TERMINAL",
    "Game",
    "HiddenGame",
    "HiddenRules",
    "InputError",
    "Rules",
    "aec_env",
    "make_game",
    "trust",
]

register_envs()
