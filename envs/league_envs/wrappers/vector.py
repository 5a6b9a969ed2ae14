"""Many games at once, as a Gymnasium vector environment. Self-play runs on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from league_base.arrays import Array, Bools, Floats
from league_base.errors import InputError
from league_envs.core.game import TERMINAL, Game
from league_envs.core.registry import make_game
from league_envs.core.table import Starts, Table, open_table
from league_envs.wrappers import opponents, rendering, spaces

_MODES = {"samestep": AutoresetMode.SAME_STEP, "nextstep": AutoresetMode.NEXT_STEP}


class GameVectorEnv(VectorEnv):
    """One call moves every game by one ply, whoever's turn it is; the reward is that mover's.

    With an `opponent`, as in `GameEnv`, the call also plays its replies. A game that ends restarts
    from `starts(count)` if given: in the same call, or with the `autoreset_mode` NextStep in the
    next, which ignores its action. An illegal action raises an InputError and moves nothing.
    `info` holds, for the games as they now stand, `player`, `action_mask`, `state` and the mover's
    own `private` state; and for the ply just played, before any restart, `next_state`, player 0's
    `payoff`, and `branches` (each game's public history, chance included).
    """

    table: Table
    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": rendering.MODES,
        "render_fps": 1,
    }

    def __init__(
        self,
        game: Game | str,
        num_envs: int = 1,
        starts: Starts | None = None,
        *,
        opponent: Any = None,
        seat: int | None = 0,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        render_mode: str | None = None,
    ) -> None:
        opponents.check_seat(seat)
        if (mode := str(getattr(autoreset_mode, "value", autoreset_mode)).lower()) not in _MODES:
            raise InputError(f"autoreset_mode is {autoreset_mode!r}; give SameStep or NextStep")
        if max_episode_steps is not None and max_episode_steps < 1:
            raise InputError(f"max_episode_steps is {max_episode_steps}; give at least 1")
        if starts and opponent is not None:
            raise InputError("an opponent plays whole games; leave out `starts`")
        self.game = make_game(game) if isinstance(game, str) else game
        self.num_envs, self._starts = num_envs, starts
        self.render_mode = rendering.checked_mode(render_mode)
        self.metadata = self.metadata | {"autoreset_mode": _MODES[mode]}
        self.single_observation_space = spaces.observation_space(self.game)
        self.single_action_space = spaces.action_space(self.game)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._replies, self._wanted_seat = opponents.replies_of(opponent, self.game), seat
        self._max_steps, self._restarts_at_once = max_episode_steps or np.inf, mode == "samestep"
        self._seats, self._steps = np.zeros(num_envs, np.int32), np.zeros(num_envs, np.int64)
        self._has_ended = np.zeros(num_envs, bool)  # and waits for the next step to restart

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """The games share one generator, so a list of seeds seeds them together."""
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f"give one seed, or {self.num_envs}, not {len(seed)}")
            given = [each for each in seed if each is not None]
            seed = int(np.random.SeedSequence(given).generate_state(1)[0]) if given else None
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            self._restart(np.flatnonzero(options["reset_mask"]))
        else:
            self.table = open_table(self.game, self.num_envs, self.np_random, self._starts)
            self._begin(np.arange(self.num_envs))
        return self._view({})

    def step(self, actions: Array) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        table, movers = self.table, self._viewers()
        self._play(actions)
        payoff, is_over = table.payoff(), table.player() == TERMINAL
        is_cut = ~is_over & (self._steps >= self._max_steps)
        played: dict[str, Any] = {
            "next_state": table.states.copy(),
            "payoff": payoff,
            "branches": np.fromiter(table.branches, object, self.num_envs),
        }
        final, has_ended = {}, is_over | is_cut
        if not self._restarts_at_once:
            self._has_ended = has_ended
        elif has_ended.any():
            final = {"final_obs": table.observe(movers), "_final_obs": has_ended}
            final |= {"final_info": {}, "_final_info": has_ended.copy()}
            self._restart(np.flatnonzero(has_ended))
        observations, info = self._view(played)
        return (
            observations,
            np.where(movers == 0, payoff, 0 - payoff),
            is_over,
            is_cut,
            info | final,
        )

    def action_masks(self) -> Bools:
        """[B, A] as sb3-contrib asks for it."""
        return self.table.action_mask().astype(bool)

    def render(self) -> tuple[Any, ...] | None:
        mode, states = self.render_mode, self.table.states
        frames = tuple(rendering.rendered(self.game, state, mode) for state in states)
        return None if mode in (None, "human") else frames

    def _play(self, actions: Array) -> None:
        ended = np.flatnonzero(self._has_ended)
        if len(ended) and np.shape(actions) == self._has_ended.shape:
            rows = np.flatnonzero(~self._has_ended)
            self.table.play(np.asarray(actions)[rows], rows)
        else:
            self.table.play(actions)
        self._steps += 1
        if self._replies:
            opponents.let_reply(self._replies, self.table, self._seats)
        if len(ended):
            self._restart(ended)

    def _restart(self, rows: Array) -> None:
        self.table.deal(rows)
        self._begin(rows)

    def _begin(self, rows: Array) -> None:
        """A game may end before the agent's first turn, as when the opponent folds at once."""
        self._steps[rows], self._has_ended[rows] = 0, False
        if not self._replies:
            return
        wanted = self._wanted_seat
        self._seats[rows] = self.np_random.integers(2, size=len(rows)) if wanted is None else wanted
        for _ in range(opponents.MAX_DEALS):
            opponents.let_reply(self._replies, self.table, self._seats)
            if not len(rows := rows[self.table.player()[rows] == TERMINAL]):
                return
            self.table.deal(rows)
        raise opponents.no_turn_error()

    def _viewers(self) -> Array:
        return self._seats.copy() if self._replies else np.maximum(self.table.player(), 0)

    def _view(self, played: dict[str, Any]) -> tuple[Floats, dict[str, Any]]:
        """Gymnasium's wrappers want a mask `_key` beside each key."""
        if self.render_mode == "human":
            self.render()
        table, players = self.table, self.table.player()
        viewers = np.where(players == TERMINAL, self._seats, players)
        info = played | {
            "action_mask": table.action_mask(),
            "player": players,
            "state": table.states.copy(),
            "private": table.privates[np.arange(self.num_envs), viewers],
        }
        everywhere = np.ones(self.num_envs, bool)
        return table.observe(viewers), info | {f"_{key}": everywhere for key in info}
