"""What a file of puzzles or openings seems to mean, where that is not what we would read."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain, islice
from typing import TypeVar

from league_base.errors import InputError
from league_envs.core.game import Game

JUDGED_ROWS = 1000  # A file's conventions are judged on so many of its first rows.
_OTHER_NAMES = {
    "position": "fen epd sgf start startpos startposition startfen setup initial",
    "moves": "history sequence played prefix movelist movehistory movesplayed actions pgn uci",
    "best": "solution solutions answer answers key bestmove bestmoves bm correct correctmove "
    "expected target right rightmove winningmove bestcolumn bestaction",
    "avoid": "am wrong bad blunder mistake avoidmove avoidmoves",
    "value": "eval evaluation val",
    "margin": "tolerance",
}
_MEANINGS = {other: key for key, text in _OTHER_NAMES.items() for other in (key, *text.split())}

Item = TypeVar("Item")


@lru_cache(maxsize=1024)
def meant_by(name: str) -> str | None:
    """Our key, if `name` is another word for it or a misspelling."""
    if nearest := get_close_matches(name[:40], _MEANINGS, n=1, cutoff=0.75):
        is_sure = name == nearest[0] or nearest[0] in (*_OTHER_NAMES, "solution", "answer")
        return _MEANINGS[nearest[0]] if is_sure else None
    return None


def as_typed(cell: str) -> str:
    """Where a column has gaps, pandas writes its whole numbers as 4.0."""
    return re.sub(r"^([0-9]{1,15})\.0$", r"\1", cell)


def counted_from_one(
    game: Game, source: object, items: Iterable[Item], moves_of: Callable[[Item], str]
) -> Iterator[Item]:
    """The items, unless their moves count from 0: a row with no 0 would pass as another board."""
    rest, count = iter(items), game.num_actions
    if count > 9 or "".join(game.legal_moves(game.initial()[0])) != "123456789"[:count]:
        return rest
    head = list(islice(rest, JUDGED_ROWS))
    rows = [moves_of(item) for item in head]
    from_zero = [t for t in rows if "0" in t and re.fullmatch(rf"[0-{count - 1}\s,;|\"]+", t)]
    # Where other rows show the last move's number, a few rows with a 0 are only mistakes.
    is_shown = any(str(count) in text for text in rows)
    if len(from_zero) > (max(1, len(rows) // 10) if is_shown else 0):
        raise InputError(
            f"{source} seems to count moves from 0, as in '{from_zero[0].strip()[:50]}', but "
            f"{game.name} counts them from 1 to {count}; add 1 to every move in the file"
        )
    return chain(head, rest)
