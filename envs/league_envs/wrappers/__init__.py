"""Gymnasium and PettingZoo views of any game."""

from typing import Any

import gymnasium

from league_envs.core.registry import GAMES


def register_envs() -> None:
    """Make each game known as `league/NAME-v0` to `gymnasium.make` and `gymnasium.make_vec`."""
    for name, entry in GAMES.items():
        gymnasium.register(
            f"league/{entry.env_name}-v0",
            entry_point="league_envs.wrappers.single:GameEnv",
            vector_entry_point="league_envs.wrappers.vector:GameVectorEnv",
            kwargs={"game": name},
        )


def aec_env(game: str, render_mode: str | None = None) -> Any:
    """The game, such as `go:size=9`, as a PettingZoo AEC environment."""
    from league_envs.wrappers.aec import GameAECEnv

    return GameAECEnv(game, render_mode)
