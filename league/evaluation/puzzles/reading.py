"""Telling puzzle files apart, and streaming their puzzles."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from league.evaluation.puzzles.chess_files import chess_entries
from league.evaluation.puzzles.go_files import is_sgf, sgf_entries
from league.evaluation.puzzles.pons import is_pons_row, pons_entries
from league.evaluation.puzzles.puzzle import Entry, Puzzle, ReadOptions, Skipped
from league.evaluation.puzzles.rows import find_rows, parse_row
from league_envs._util.errors import InputError
from league_envs._util.files import read_lines
from league_envs.core.game import Game

MAX_TITLE_LINES = 30


def read_puzzles(game: Game, path: Path, options: ReadOptions) -> Iterator[Puzzle | Skipped]:
    for line, parse in _entries(game, path, options):
        try:
            puzzle = parse()
        except InputError as error:
            yield Skipped(str(path), line, str(error))
            continue
        if puzzle is not None and options.wants(puzzle.rating, puzzle.themes):
            yield puzzle if puzzle.id else replace(puzzle, id=f"{path.name}:{line}")


def _entries(game: Game, path: Path, options: ReadOptions) -> Iterator[Entry]:
    rest = read_lines(path)
    head = list(islice(rest, MAX_TITLE_LINES))
    lines = chain(head, rest)
    if game.name == "go" and is_sgf(path, head):
        return sgf_entries(game, path)
    if (rows := find_rows(head, lines)) is not None:
        return ((line, partial(parse_row, game, read, options)) for line, read in rows)
    if game.record_suffix == ".pgn" and (entries := chess_entries(game, head, lines, options)):
        return entries
    if game.name == "connect-four" and any(is_pons_row(line) for _, line in head):
        return pons_entries(game, lines, options)
    raise InputError(
        f"{path} is not a puzzle file for {game.name}. Any game can use CSV with a header such as "
        "id,moves,best or JSON Lines with those keys"
    )
