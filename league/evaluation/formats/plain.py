"""The formats that every game has: lists of moves, tables and JSON. A game may add its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from league.evaluation.analysis.marks import ReviewedMove
from league.evaluation.analysis.records import Record, pick_game
from league.evaluation.conventions import as_typed, counted_from_one, meant_by
from league.evaluation.formats.trees import GameTree, Node, lift_review, replay, reviewed_moves
from league.evaluation.puzzles.puzzle import Entry, Puzzle, ReadOptions
from league.evaluation.puzzles.rows import Row, find_rows, parse_row
from league_base import tables
from league_base.arrays import State, States
from league_base.errors import InputError
from league_base.files import decode, read_lines, read_text
from league_base.notes import notes
from league_base.tables import Line, Table, find_table, is_blank, peek
from league_envs.core.game import Game

MAX_RECORD_MEGABYTES = 64
_MOVE_COLUMNS = ("uci", "moves", "pgn")
_POSITION_COLUMNS = ("position", "fen", "epd")
_NAME_COLUMNS = ("eco", "name", "opening")
_BOOK_COLUMNS = {*_MOVE_COLUMNS, *_POSITION_COLUMNS, *_NAME_COLUMNS}

BookLine = tuple[str, str | None, Sequence[str]]  # A name, a position and moves, not yet checked.
# A line number, and a function that parses the entry there, so that one bad entry spoils no other.
BookEntry = tuple[int, Callable[[], BookLine]]


class Formats:
    can_annotate = False
    own_puzzle_keys: tuple[str, ...] = ()

    def __init__(self, game: Game) -> None:
        self.game = game

    # Played games

    def read_source(self, path: Path) -> str:
        return read_text(path, MAX_RECORD_MEGABYTES)

    def read_record(self, text: str, number: int | None = None) -> Record:
        """`number` counts a text's games from 1. Without it the first is read, and that is said."""
        return self._read_record(text.replace("\ufeff", "").strip(), number)

    def _read_record(self, text: str, number: int | None) -> Record:
        return pick_game([Record(None, text)], number)

    def agreed_ending(self, states: States, branches: Sequence[int]) -> float | None:
        """Player 0's result, if the last two moves end the game otherwise than the rules say."""
        return None

    def decode(self, content: bytes) -> str:
        return decode(content)

    def titles(self, record: Record) -> Iterable[dict[str, str]]:
        """The main tags of each game in the record's text."""
        return [{}]

    def read_tree(self, record: Record) -> GameTree:
        """With its variations and notes."""
        tree = self._read_tree(record)
        lift_review(self.game, tree)
        return tree

    def _read_tree(self, record: Record) -> GameTree:
        states, branches = self.game.history(record.position, record.moves)
        tree = GameTree(record.position, node := Node(), {})
        for move in map(self.game.format_move, states, branches):
            node = node.add(move)
        replay(self.game, tree)
        return tree

    def write_tree(self, tree: GameTree) -> str:
        """With its review but no checksum, so that no command takes it for its own output."""
        replay(self.game, tree)
        text, moves = self._write_tree(tree), reviewed_moves(self.game, tree)
        is_marked = any(move.mark for move in moves)
        return (self.annotate(self.read_record(text), moves) if is_marked else None) or text

    def _write_tree(self, tree: GameTree) -> str:
        raise InputError(f"{self.game.name} has no format for records; keep its moves as a list")

    def annotate(self, record: Record, moves: Sequence[ReviewedMove]) -> str | None:
        """The record's whole text, with this review in place of any earlier one."""
        return None

    # Opening books

    def book_entries(self, path: Path) -> Iterator[BookEntry]:
        return self._book_entries(path, *peek(read_lines(path)))

    def _book_entries(
        self, path: Path, head: list[Line], lines: Iterable[Line]
    ) -> Iterator[BookEntry]:
        starts = {*_MOVE_COLUMNS, *_POSITION_COLUMNS}
        if table := find_table(head, lambda names: bool(names & starts)):
            return self._book_table(path, table, lines)
        filled = (line for line in lines if not is_blank(line[1]))
        checked = counted_from_one(self.game, path, filled, lambda line: line[1])
        return ((number, partial(self._book_line, text)) for number, text in checked)

    def _book_line(self, text: str) -> BookLine:
        return "", None, self.game.split_moves(text.strip().strip('"'))

    def _book_table(self, path: Path, table: Table, lines: Iterable[Line]) -> Iterator[BookEntry]:
        table.require_distinct(path, lambda name: name if name in _BOOK_COLUMNS else None)
        for meant, columns in ("moves", _MOVE_COLUMNS), ("position", _POSITION_COLUMNS):
            others = [name for name in table.columns if meant_by(name) == meant]
            if others and set(columns).isdisjoint(table.columns):
                raise InputError(
                    f"{path}: '{others[0]}' is not a column that is read; rename it to {meant} if "
                    "that is what it holds, and else to notes"
                )
        notes.info("%s: %s.", path.name, table.describe(_BOOK_COLUMNS.__contains__))
        records = counted_from_one(self.game, path, table.records(lines), _moves_in)
        return ((record.line, partial(self._book_row, record)) for record in records)

    def _book_row(self, record: tables.Record) -> BookLine:
        row, moves = record.checked(), _moves_in(record)
        # Beside moves, Lichess's `epd` column is where they end.
        position = row.get("position") or row.get("fen") or (None if moves else row.get("epd"))
        name = " ".join(row[column] for column in _NAME_COLUMNS if column in row)
        return name, position, self.game.split_moves(moves)

    def check_opening(self, start: State) -> None:
        """Refuses a start that other programs would not play as this game."""

    # Puzzles

    def puzzle_entries(self, path: Path, options: ReadOptions) -> Iterator[Entry]:
        head, lines = peek(read_lines(path))
        if (entries := self._puzzle_entries(path, head, lines, options)) is not None:
            return entries
        first = next((text.strip() for _, text in head if text.strip()), "")
        raise InputError(
            f"{path} is not a puzzle file for {self.game.name}: it starts with {first[:60]!r}. Any "
            "game can use CSV with a header such as id,moves,best or JSON Lines with those keys"
        )

    def _puzzle_entries(
        self, path: Path, head: list[Line], lines: Iterable[Line], options: ReadOptions
    ) -> Iterator[Entry] | None:
        """None if `head`, the first few of `lines`, shows no format of the game's."""

        def parse(read: Callable[[], Row]) -> Puzzle | None:
            return self._puzzle_row(read(), options)

        rows = find_rows(self.game, path, head, lines, self.own_puzzle_keys)
        return None if rows is None else ((line, partial(parse, read)) for line, read in rows)

    def _puzzle_row(self, row: Row, options: ReadOptions) -> Puzzle | None:
        return parse_row(self.game, row, options)


def _moves_in(record: tables.Record) -> str:
    cells = {} if record.is_summary else record.cells
    return next((as_typed(cells[name]) for name in _MOVE_COLUMNS if name in cells), "")
