"""A league as the opponent in a Gymnasium environment."""

from dataclasses import dataclass, field

import numpy as np

from league.agents.agent import Mover
from league.agents.requests import Turn
from league.population.league import League
from league.recipes.registry import agent_for
from league_base.arrays import Array
from league_envs import Game, InputError
from league_envs.core.table import Table
from league_envs.wrappers.opponents import Opponent, Replies

_TURNS_REMEMBERED = 20_000  # A mover is made for a match, and what it remembers grows.


@dataclass(frozen=True, eq=False)
class LeagueOpponent(Opponent):
    """Plain data, since Gymnasium copies an environment's arguments."""

    league: League = field(repr=False)
    simulations: int | None
    rule: str | None
    member: int | None

    def replies(self, game: Game) -> Replies:
        if game.spec != self.league.game.spec:
            raise InputError(
                f"the opponent plays {self.league.game.spec}, and this environment is {game.spec}"
            )
        return _Replier(self)


class _Replier:
    def __init__(self, opponent: LeagueOpponent) -> None:
        self._agent, self._turns = agent_for(opponent.league), 0
        self._asked = opponent.simulations, opponent.rule, opponent.member
        self._begin(np.random.default_rng(0))  # Bad settings are refused now.

    def __call__(self, table: Table, rows: Array) -> Array:
        if table.rng is not self._rng or self._turns > _TURNS_REMEMBERED:
            self._begin(table.rng)
        self._turns += len(rows)
        players, masks, turns = table.player(), table.action_mask(), []
        for row in rows.tolist():
            seat, actions = int(players[row]), np.flatnonzero(masks[row]).tolist()
            public = None, tuple(table.branches[row]), table.states[row].copy()
            turns.append(Turn(*public, seat, int(table.privates[row, seat]), actions))
        return np.array(self._move(turns))

    def _begin(self, rng: np.random.Generator) -> None:
        self._rng, self._turns = rng, 0
        self._move: Mover = self._agent.mover(*self._asked, rng)
