"""Poker's baseline players."""

from collections.abc import Sequence

import numpy as np

from league.evaluation.matches.players import Player
from league.team.questions import Turn
from league_envs import Game, InputError
from league_envs.games.holdem import betting
from league_envs.games.holdem.game import Holdem
from league_envs.games.limit_poker import LimitPoker


class PassivePlayer(Player):
    """`call` always checks or calls. `fold` folds when it may, and otherwise checks."""

    def __init__(self, game: Game, name: str) -> None:
        if not isinstance(game, Holdem | LimitPoker):
            raise InputError(f"the player '{name}' plays poker, not {game.name}; try random")
        self._game, self.name = game, name

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        if self.name == "fold":  # Each game lists a fold first, and a call next.
            return [turn.actions[0] for turn in turns]
        return [self._game.parse_move(turn.state, "c") for turn in turns]


class RandomBettor(Player):
    """Draws fold, call or raise, and then the size. Drawn among all moves, it would only raise."""

    name = "random"

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return [self._draw(turn.actions) for turn in turns]

    def _draw(self, actions: list[int]) -> int:
        first_raise = actions.index(betting.CALL) + 1
        kind = self._rng.integers(min(first_raise + 1, len(actions)))
        return actions[kind if kind < first_raise else self._rng.integers(kind, len(actions))]
