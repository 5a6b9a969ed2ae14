"""One game against a chosen opponent, as a Gymnasium environment."""

import warnings
from typing import Any

import gymnasium
import numpy as np

from league_base.arrays import Bools, Floats
from league_base.errors import InputError
from league_envs.core.game import TERMINAL
from league_envs.core.registry import make_game
from league_envs.core.table import open_table
from league_envs.wrappers import opponents, rendering, spaces


class GameEnv(gymnasium.Env):
    """The agent sits in `seat` (0, 1, or None for a random one in each game).

    `opponent` is "random"; a league, by name or loaded, or its `opponent(member=...)`; a function
    of (observation, info) that returns an action; or None to let the agent move for both sides,
    with rewards for whoever has just moved. An illegal action forfeits the game with a warning,
    since Gymnasium's tools ignore masks, or raises an InputError if `strict`.
    """

    metadata = {"render_modes": rendering.MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        opponent: Any = "random",
        seat: int | None = 0,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        opponents.check_seat(seat)
        self.game = make_game(game)
        self.render_mode = rendering.checked_mode(render_mode)
        self.observation_space = spaces.observation_space(self.game)
        self.action_space = spaces.action_space(self.game)
        self._replies = opponents.replies_of(opponent, self.game)
        self._wanted_seat, self._strict = seat, strict

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        wanted = self._wanted_seat
        self._seat = int(self.np_random.integers(2)) if wanted is None else wanted
        # A game may end before the agent's first turn, as when the opponent folds at once.
        for _ in range(opponents.MAX_DEALS):
            self._table = open_table(self.game, 1, self.np_random)
            self._let_opponent_move()
            if self._player() != TERMINAL:
                return self._view()
        raise opponents.no_turn_error()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        mover = self._player()
        if mover == TERMINAL:
            raise InputError("the game is over; call reset()")
        try:
            self._table.play(np.array([action]))
        except InputError as error:
            if self._strict:
                raise
            warnings.warn(f"{error}. The game is forfeited.", stacklevel=2)
            observation, info = self._view()
            return observation, -self.game.max_payoff, True, False, info | {"illegal_move": True}
        self._let_opponent_move()
        observation, info = self._view()
        reward = float(self._table.payoff()[0]) * (1 - 2 * mover) + 0.0
        return observation, reward, self._player() == TERMINAL, False, info

    def action_masks(self) -> Bools:
        """[A] as sb3-contrib asks for it."""
        return self._table.action_mask()[0].astype(bool)

    def render(self) -> Any:
        return rendering.rendered(self.game, self._table.states[0], self.render_mode)

    def _player(self) -> int:
        return int(self._table.player()[0])

    def _view(self) -> tuple[Floats, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        player = self._player()
        viewer = np.array([self._seat if player == TERMINAL else player], dtype=np.int32)
        info = {
            "action_mask": self._table.action_mask()[0],
            "player": player,
            "state": self._table.states[0].copy(),
        }
        return self._table.observe(viewer)[0], info

    def _let_opponent_move(self) -> None:
        if self._replies:
            opponents.let_reply(self._replies, self._table, np.array([self._seat]))
