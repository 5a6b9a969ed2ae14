"""Streaming a file's puzzles, and saying what was read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from league.evaluation.formats.registry import formats_of
from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions, Skipped
from league_base.errors import InputError
from league_base.notes import counted, notes, warn_if_mostly_skipped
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
            notes.info(
                "Read %s from %s. Answers: %s.", counted(marks.total(), "puzzle"), path.name, ways
            )
        warn_if_mostly_skipped(path, marks.total(), skipped)


def _puzzles(game: Game, path: Path, options: ReadOptions) -> Iterator[Puzzle | Skipped]:
    for line, parse in formats_of(game).puzzle_entries(path, options):
        try:
            puzzle = parse()
        except InputError as error:
            yield Skipped(str(path), line, str(error))
            continue
        if puzzle is not None and options.wants(puzzle.rating, puzzle.themes):
            yield puzzle if puzzle.id else replace(puzzle, id=f"{path.name}:{line}")
