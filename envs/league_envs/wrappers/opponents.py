"""Who plays the other seat of an environment."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from importlib import import_module
from os import PathLike
from typing import Any

import numpy as np

from league_base.arrays import Array, Floats
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.table import Table

Function = Callable[[Floats, dict[str, Any]], int]
Replies = Callable[[Table, Array], Array]  # An action for each of these rows.
MAX_DEALS = 1000


class Opponent(ABC):
    @abstractmethod
    def replies(self, game: Game) -> Replies:
        """It may look at no private state but the mover's, and draws from the table's `rng`."""


def replies_of(opponent: Any, game: Game) -> Replies | None:
    if opponent is None:
        return None
    if isinstance(opponent, str) and opponent == "random":
        return _at_random
    if callable(opponent):
        return lambda table, rows: _by_function(opponent, table, rows)
    if isinstance(opponent, str | PathLike):
        opponent = _load(opponent)
    if callable(getattr(opponent, "opponent", None)):
        opponent = opponent.opponent()
    if not isinstance(opponent, Opponent):
        raise InputError(f"opponent is {opponent!r}; give 'random', a league, a function or None")
    return opponent.replies(game)


def check_seat(seat: int | None) -> None:
    if seat not in (0, 1, None):
        raise InputError(f"seat is {seat!r}; give 0, 1 or None")


def let_reply(replies: Replies, table: Table, seats: Array) -> None:
    """Until every game waits for its agent, who sits in `seats`, or is over."""
    while len(rows := np.flatnonzero(table.player() == 1 - seats)):
        table.play(replies(table, rows), rows)


def no_turn_error() -> InputError:
    return InputError(f"the opponent ended {MAX_DEALS} games before the agent's first turn")


def _load(name: str | PathLike[str]) -> Any:
    """The one place where these rules reach for the package above them, and only when asked."""
    try:
        return import_module("league").load(name)
    except InputError as error:
        raise InputError(f"opponent is '{name}', not 'random' or a league: {error}") from None


def _at_random(table: Table, rows: Array) -> Array:
    return np.array([table.rng.choice(np.flatnonzero(mask)) for mask in table.action_mask()[rows]])


def _by_function(function: Function, table: Table, rows: Array) -> Array:
    players, masks = table.player(), table.action_mask()
    observations = table.observe(np.maximum(players, 0))
    infos = [
        {"action_mask": masks[row], "player": int(players[row]), "state": table.states[row].copy()}
        for row in rows
    ]
    return np.array(list(map(function, observations[rows], infos)))
