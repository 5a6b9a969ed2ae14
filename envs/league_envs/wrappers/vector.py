"""Many games at once, as a Gymnasium vector environment. Self-play runs on it."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from league_envs._util.arrays import Array, Bools, Floats
from league_envs.core.game import TERMINAL, Game
from league_envs.core.registry import make_game
from league_envs.core.table import Starts, Table, open_table
from league_envs.wrappers import spaces


class GameVectorEnv(VectorEnv):
    """One call moves every game by one ply, whoever's turn it is; the reward is that mover's.

    A game that ends restarts in the same call, from `starts(count)` if given. An illegal action
    raises an InputError and moves nothing. `info` holds, for the games as they now stand,
    `player`, `action_mask`, `state` and the mover's own `private` state; and for the ply just
    played, before any restart, `next_state`, player 0's `payoff`, and `branches` (each game's
    public history, chance included).
    """

    table: Table
    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(self, game: Game | str, num_envs: int = 1, starts: Starts | None = None) -> None:
        self.game = make_game(game) if isinstance(game, str) else game
        self.num_envs, self._starts = num_envs, starts
        self.single_observation_space = spaces.observation_space(self.game)
        self.single_action_space = spaces.action_space(self.game)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            self.table.deal(np.flatnonzero(options["reset_mask"]))
        else:
            self.table = open_table(self.game, self.num_envs, self.np_random, self._starts)
        return self._view()

    def step(self, actions: Array) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        table = self.table
        movers = table.player()
        table.play(actions)
        payoff, is_over = table.payoff(), table.player() == TERMINAL
        played: dict[str, Any] = {
            "next_state": table.states.copy(),
            "payoff": payoff,
            "branches": list(table.branches),
        }
        if is_over.any():
            played |= {"final_obs": table.observe(movers), "_final_obs": is_over.copy()}
            played |= {"final_info": {}, "_final_info": is_over.copy()}
            table.deal(np.flatnonzero(is_over))
        observations, info = self._view()
        rewards = np.where(movers == 0, payoff, 0 - payoff)
        return observations, rewards, is_over, np.zeros_like(is_over), info | played

    def _view(self) -> tuple[Floats, dict[str, Any]]:
        players = self.table.player()
        return self.table.observe(players), {
            "action_mask": self.table.action_mask(),
            "player": players,
            "state": self.table.states.copy(),
            "private": self.table.privates[np.arange(self.num_envs), players],
        }
