"""Poker's baseline players."""

from collections.abc import Sequence

import numpy as np

from league.agents.requests import Turn
from league.agents.resolving.sampled_action import SampledAction
from league.evaluation.matches.players import Player
from league_envs import Game, InputError
from league_envs.games.holdem import betting
from league_envs.games.holdem.cards import HANDS
from league_envs.games.holdem.game import Holdem
from league_envs.games.limit_poker import LimitPoker


class PassivePlayer(Player):
    """`call` always checks or calls. `fold` folds when it may, and otherwise checks."""

    def __init__(self, game: Game, name: str) -> None:
        if not isinstance(game, Holdem | LimitPoker):
            raise InputError(f"the player '{name}' plays poker, not {game.name}; try random")
        self._game, self.name, self._always = game, name, np.ones(game.num_private)

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        if self.name == "fold":  # Each game lists a fold first, and a call next.
            moves = [turn.actions[0] for turn in turns]
        else:
            moves = [self._game.parse_move(turn.state, "c") for turn in turns]
        return [SampledAction.of(move, {move: self._always}) for move in moves]


class RandomBettor(Player):
    """Draws fold, call or raise, and then the size. Drawn among all moves, it would only raise."""

    name = "random"

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, (self._unused_sizes,) = rng, rng.spawn(1)

    def choose(self, turns: Sequence[Turn]) -> list[int]:
        return [self._draw(turn.actions) for turn in turns]

    def _draw(self, actions: list[int]) -> int:
        """Its strategy is told as if the size came first, so that it holds only one raise."""
        first_raise = actions.index(betting.CALL) + 1
        moves = actions[: first_raise + 1]
        kind = self._rng.integers(len(moves))
        if len(moves) > first_raise:
            rng = self._rng if kind == first_raise else self._unused_sizes
            moves[-1] = actions[rng.integers(first_raise, len(actions))]
        return SampledAction.of(moves[kind], dict.fromkeys(moves, np.full(HANDS, 1 / len(moves))))
