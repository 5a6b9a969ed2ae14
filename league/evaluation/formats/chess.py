"""Chess's formats: PGN, EPD, FEN and Lichess's tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from league.evaluation.analysis.marks import ReviewedMove
from league.evaluation.analysis.records import Record
from league.evaluation.formats.pgn_records import annotate_pgn, read_pgn
from league.evaluation.formats.pgn_trees import pgn_titles, read_pgn_tree, write_pgn_tree
from league.evaluation.formats.plain import BookEntry, BookLine, Formats
from league.evaluation.formats.trees import GameTree
from league.evaluation.puzzles.chess_files import chess_entries
from league.evaluation.puzzles.puzzle import Entry, Puzzle, ReadOptions
from league.evaluation.puzzles.rows import Row
from league_base.arrays import State
from league_base.errors import InputError
from league_base.files import content_suffix
from league_base.tables import Line
from league_envs.games.chess import epd, fen, pgn
from league_envs.games.chess.game import Chess


class ChessFormats(Formats):
    game: Chess
    can_annotate = True

    def _read_record(self, text: str, number: int | None) -> Record:
        record = read_pgn(text, number)
        is_dealt = record.position or not record.moves or re.match(r"[nN]\d+$", record.moves[0])
        if not is_dealt and self.game.format_position(self.game.replay()) is None:
            return record._replace(position=fen.START)  # Usual chess is one of the 960.
        return record

    def titles(self, record: Record) -> Iterable[dict[str, str]]:
        return pgn_titles(record)

    def _read_tree(self, record: Record) -> GameTree:
        return read_pgn_tree(self.game, record)

    def _write_tree(self, tree: GameTree) -> str:
        return write_pgn_tree(self.game, tree)

    def annotate(self, record: Record, moves: Sequence[ReviewedMove]) -> str:
        return annotate_pgn(self.game, record, moves)

    def _book_entries(
        self, path: Path, head: list[Line], lines: Iterable[Line]
    ) -> Iterator[BookEntry]:
        if content_suffix(path) == ".pgn" or pgn.has_tags(text for _, text in head):
            return ((found.line, partial(_book_game, found)) for found in pgn.read_games(lines))
        return super()._book_entries(path, head, lines)

    def _book_line(self, text: str) -> BookLine:
        if not epd.PLACEMENT.search(text):
            return super()._book_line(text)
        position, operations = epd.split_epd(text)
        named = {opcode.lower(): operands for opcode, operands in reversed(operations)}
        return named.get("id", ""), pgn.in_variant(position, named.get("variant", "")), ()

    def check_opening(self, start: State) -> None:
        if not self.game.is_chess960 and fen.has_chess960_castling(start):
            raise InputError("its castling rights belong to Chess960; use the game chess960")

    def _puzzle_entries(
        self, path: Path, head: list[Line], lines: Iterable[Line], options: ReadOptions
    ) -> Iterator[Entry] | None:
        rows = super()._puzzle_entries(path, head, lines, options)
        return rows or chess_entries(self.game, path, head, lines, options)

    def _puzzle_row(self, row: Row, options: ReadOptions) -> Puzzle | None:
        pgn.require_variant(variant := row.get("variant", ""))
        if variant and row.get("position"):
            row = {**row, "position": pgn.in_variant(row["position"], variant)}
        return super()._puzzle_row(row, options)


def _book_game(found: pgn.PgnGame) -> BookLine:
    tags = found.tags
    name = " ".join(tags[tag] for tag in ("eco", "opening", "variation") if tag in tags)
    return name, found.position(), found.moves
