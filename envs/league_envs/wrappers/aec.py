"""A game as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Space
from pettingzoo import AECEnv

from league_base.arrays import Array
from league_envs.core.game import TERMINAL
from league_envs.core.registry import make_game
from league_envs.core.table import action_count, open_table
from league_envs.wrappers import rendering, spaces


class GameAECEnv(AECEnv):
    """Boards are seen from the side to move. An illegal action raises an InputError."""

    def __init__(self, game: str, render_mode: str | None = None) -> None:
        super().__init__()
        self.game = make_game(game)
        self.render_mode = rendering.checked_mode(render_mode)
        self.metadata = {"name": self.game.name, "render_modes": rendering.MODES, "render_fps": 1}
        self.possible_agents = ["player_0", "player_1"]
        self.action_spaces = {
            agent: spaces.action_space(self.game) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: Dict(
                observation=spaces.observation_space(self.game),
                action_mask=Box(0, 1, (action_count(self.game),), np.int8),
            )
            for agent in self.possible_agents
        }
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._table = open_table(self.game, 1, self._rng)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._table.player()[0]]
        self._show()

    def observe(self, agent: str) -> dict[str, Array]:
        seat = self.possible_agents.index(agent)
        mask = self._table.action_mask()[0]
        return {
            "observation": self._table.observe(np.array([seat], dtype=np.int32))[0],
            "action_mask": mask if self._table.player()[0] == seat else np.zeros_like(mask),
        }

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._table.play(np.array([action]))
        self._show()
        player = self._table.player()[0]
        if player != TERMINAL:
            self.agent_selection = self.agents[player]
            return
        payoff = float(self._table.payoff()[0])
        self.rewards = dict(zip(self.agents, (payoff, 0 - payoff), strict=True))
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()

    def render(self, mode: str | None = None) -> Any:
        """RLlib passes a mode, which may be None."""
        return rendering.rendered(self.game, self._table.states[0], mode or self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()
