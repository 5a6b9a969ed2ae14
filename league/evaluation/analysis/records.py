"""A played game, whatever text it came from."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from league_base.errors import InputError

T = TypeVar("T")
log = logging.getLogger("league_envs.records")  # The service hands this family's warnings on.


class Record(NamedTuple):
    position: str | None
    moves: str | Sequence[str]
    players: tuple[str, str] | None = None
    result: str | None = None  # As the record states it.
    text: str | None = None  # All that was read, with its comments and other games.
    number: int = 1  # Which of the text's games this is.


def pick_game(games: Iterable[T], number: int | None) -> T:
    found = list(islice(games, number or 2))
    if len(found) < (number or 1):
        raise InputError(f"there is no game {number or 1}: the text holds {len(found)}")
    if number is None and len(found) > 1:
        log.warning("The text holds several games, and only the first was read.")
    return found[(number or 1) - 1]


def named_players(first: str, second: str) -> tuple[str, str] | None:
    return (first, second) if {first, second}.isdisjoint({"", "?"}) else None
