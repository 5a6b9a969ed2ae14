"""Telling puzzle files apart, streaming their puzzles, and saying what was read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from league.evaluation.puzzles.chess_files import chess_entries, require_variant
from league.evaluation.puzzles.connect_four_files import is_pons_row, parse_board, pons_entries
from league.evaluation.puzzles.go_files import is_sgf, sgf_entries
from league.evaluation.puzzles.puzzle import ASSUMED, Entry, Puzzle, ReadOptions, Skipped
from league.evaluation.puzzles.rows import Row, find_rows, parse_row
from league_base.errors import InputError
from league_base.files import read_lines
from league_base.notes import counted, notes, warn_if_mostly_skipped
from league_base.tables import peek
from league_envs.core.game import Game

Read = TypeVar("Read")


def read_puzzles(game: Game, path: Path, options: ReadOptions) -> Iterator[Puzzle | Skipped]:
    return tallied(path, _puzzles(game, path, options), lambda puzzle: puzzle.marked_by)


def tallied(
    path: Path, entries: Iterable[Read | Skipped], marked_by: Callable[[Read], str]
) -> Iterator[Read | Skipped]:
    """The entries. When no more are wanted, notes say how their answers were marked."""
    marks: Counter[str] = Counter()
    skipped = 0
    try:
        for entry in entries:
            if isinstance(entry, Skipped):
                skipped += 1
            else:
                marks[marked_by(entry)] += 1
            yield entry
    finally:
        if marks:
            ways = "; ".join(f"{count:,} by {mark}" for mark, count in marks.items())
            report = notes.warning if any(ASSUMED in mark for mark in marks) else notes.info
            report(
                "Read %s from %s. Answers: %s.", counted(marks.total(), "puzzle"), path.name, ways
            )
        warn_if_mostly_skipped(path, marks.total(), skipped)


def _puzzles(game: Game, path: Path, options: ReadOptions) -> Iterator[Puzzle | Skipped]:
    for line, parse in _entries(game, path, options):
        try:
            puzzle = parse()
        except InputError as error:
            yield Skipped(str(path), line, str(error))
            continue
        if puzzle is not None and options.wants(puzzle.rating, puzzle.themes):
            yield puzzle if puzzle.id else replace(puzzle, id=f"{path.name}:{line}")


def _entries(game: Game, path: Path, options: ReadOptions) -> Iterator[Entry]:
    head, lines = peek(read_lines(path))
    is_connect_four = game.name == "connect-four"
    if game.name == "go" and is_sgf(path, head):
        return sgf_entries(game, path)
    own_keys = ("board", "movescore") if is_connect_four else ()
    if (rows := find_rows(game, path, head, lines, own_keys)) is not None:
        return ((line, partial(_from_row, game, read, options)) for line, read in rows)
    if game.record_suffix == ".pgn" and (found := chess_entries(game, path, head, lines, options)):
        return found
    if is_connect_four and any(is_pons_row(line) for _, line in head):
        return pons_entries(game, path, lines, options)
    first = next((text.strip() for _, text in head if text.strip()), "")
    raise InputError(
        f"{path} is not a puzzle file for {game.name}: it starts with {first[:60]!r}. Any game "
        "can use CSV with a header such as id,moves,best or JSON Lines with those keys"
    )


def _from_row(game: Game, read: Callable[[], Row], options: ReadOptions) -> Puzzle | None:
    row = read()
    if game.record_suffix == ".pgn":
        require_variant(game, row)
    if game.name == "connect-four" and "board" in row and "moves" not in row:
        return parse_row(game, row, options, *parse_board(game, row))
    return parse_row(game, row, options)
