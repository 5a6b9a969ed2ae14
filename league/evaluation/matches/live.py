"""One game in play, and what the player to act may know of it."""

import copy

import numpy as np

from league.agents.poker.opponent_models import FOLD
from league.agents.requests import SeenHand, Turn
from league.evaluation.books import Opening
from league_base.arrays import State
from league_envs import TERMINAL, Game, HiddenGame
from league_envs.core.table import open_table


class LiveGame:
    """Games with the same `seed` are dealt the same cards and dice."""

    def __init__(self, game: Game, number: int, opening: Opening, seed: list[int]) -> None:
        self.game, self.number, self.opening = game, number, opening
        states, self._given = game.history(opening.position, opening.moves)
        self._table = open_table(game, 1, np.random.default_rng(seed), lambda _: states[-1:])
        self.deal = tuple(self._table.privates[0].tolist())
        self.actions: list[str] = []  # by name, and unlike branches they may be secret

    @property
    def state(self) -> State:
        return self._table.states[0].copy()

    @property
    def branches(self) -> tuple[int, ...]:
        return (*self._given, *self._table.branches[0])

    @property
    def seat(self) -> int:
        return int(self._table.player()[0])

    @property
    def is_over(self) -> bool:
        return self.seat == TERMINAL

    @property
    def payoff(self) -> float:
        """Player 0's."""
        return float(self._table.payoff()[0])

    def private(self, seat: int) -> int:
        return int(self._table.privates[0, seat])

    def turn(self) -> Turn:
        seat, actions = self.seat, np.flatnonzero(self._table.action_mask()[0]).tolist()
        history = self.opening.position, self.branches
        return Turn(*history, self.state, seat, self.private(seat), actions)

    def seen_from(self, seat: int) -> SeenHand:
        """A finished hand of poker. After a fold, nobody shows."""
        shown = None if self.branches[-1] == FOLD else self.private(1 - seat)
        return SeenHand(seat, self.branches, self.private(seat), shown)

    def name_of(self, action: int) -> str:
        if isinstance(self.game, HiddenGame):
            return self.game.format_action(self.state, action)
        return self.game.format_move(self.state, action)

    def parse_action(self, text: str) -> int:
        if isinstance(self.game, HiddenGame):
            return self.game.parse_action(self.state, self.private(self.seat), text)
        return self.game.parse_move(self.state, text)

    def copy(self) -> "LiveGame":
        return copy.deepcopy(self, {id(self.game): self.game})

    def play(self, action: int) -> None:
        self.actions.append(self.name_of(action))
        self._table.play(np.array([action]))
