"""Opening books for any game: tables, lines of moves, PGN and EPD for chess, SGF for Go."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from league.evaluation.formats.plain import BookLine, Formats
from league.evaluation.formats.registry import formats_of
from league_base.arrays import State
from league_base.errors import InputError, MissingExtraError
from league_base.notes import counted, notes, warn_if_mostly_skipped
from league_envs.core.game import TERMINAL, Game

MAX_OPENINGS = 100_000
MAX_OPENING_PLIES = 400
_MAX_WARNINGS = 20


class Opening(NamedTuple):
    """`game.replay(position, moves)` is a state in which the game goes on."""

    name: str
    position: str | None  # None for the game's own start.
    moves: tuple[str, ...]  # As `game.format_move` writes them.


def read_book(game: Game, path: Path) -> list[Opening]:
    """The first MAX_OPENINGS openings. Each that cannot be used is logged with its line."""
    openings: list[Opening] = []
    problems: list[str] = []
    formats = formats_of(game)
    check = _Checker(formats)
    for line, parse in formats.book_entries(path):
        if len(openings) == MAX_OPENINGS:
            notes.warning("%s: only the first %s openings are used.", path, f"{MAX_OPENINGS:,}")
            break
        try:
            opening = check(parse())
            openings.append(opening._replace(name=opening.name or f"line {line}"))
        except MissingExtraError:
            raise
        except InputError as error:
            problems.append(f"line {line}: {error}")
            if len(problems) > len(openings) + 100:
                break
    if not openings or len(problems) > len(openings) + 100:
        reason = problems[0] if problems else "it is empty"
        raise InputError(f"{path} is not an opening book for {game.spec}; {reason}")
    for problem in problems[:_MAX_WARNINGS]:
        notes.warning("%s: skipped %s", path, problem)
    if len(problems) > _MAX_WARNINGS:
        notes.warning("%s: skipped %d more.", path, len(problems) - _MAX_WARNINGS)
    notes.info("Read %s from %s.", counted(len(openings), "opening"), path.name)
    warn_if_mostly_skipped(path, len(openings), len(problems))
    return openings


class _Checker:
    """Replays openings. Neighbours in a book share their first moves, which are parsed once."""

    def __init__(self, formats: Formats) -> None:
        self._formats, self._game = formats, formats.game
        self._replay = lru_cache(maxsize=4096)(self._extend)

    def __call__(self, line: BookLine) -> Opening:
        opening = Opening(line[0], line[1], tuple(line[2]))
        if not opening.position and not opening.moves:
            raise InputError("there are no moves and no position")
        if len(opening.moves) > MAX_OPENING_PLIES:
            raise InputError(f"it is past the limit of {MAX_OPENING_PLIES} plies")
        for length in range(len(opening.moves) + 1):
            state, moves = self._replay(opening.position, opening.moves[:length])
            if self._game.player(state[None])[0] == TERMINAL:
                raise InputError("the game is already over")
        # The position as the game writes it, since it may go to another program.
        start = self._replay(opening.position, ())[0]
        position = opening.position and (self._game.format_position(start) or opening.position)
        return Opening(opening.name, position, moves)

    def _extend(
        self, position: str | None, moves: tuple[str, ...]
    ) -> tuple[State, tuple[str, ...]]:
        if not moves:
            start = self._game.replay(position)
            self._formats.check_opening(start)
            return start, ()
        state, names = self._replay(position, moves[:-1])
        try:
            branch = self._game.parse_move(state, moves[-1])
        except InputError as error:
            turn = self._game.name_turn(state, len(moves), moves[-1])
            raise type(error)(f"{turn}, '{moves[-1][:20]}': {error}") from None
        return self._game.after(state, branch), (*names, self._game.format_move(state, branch))
