"""Connect Four's puzzles: Pascal Pons' test sets, and Kaggle's ConnectX boards."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from league.evaluation.formats.plain import Formats
from league.evaluation.puzzles.connect_four_files import is_pons_row, parse_board, pons_entries
from league.evaluation.puzzles.puzzle import Entry, Puzzle, ReadOptions
from league.evaluation.puzzles.rows import Row, parse_row
from league_base.tables import Line


class ConnectFourFormats(Formats):
    own_puzzle_keys = ("board", "movescore")

    def _puzzle_entries(
        self, path: Path, head: list[Line], lines: Iterable[Line], options: ReadOptions
    ) -> Iterator[Entry] | None:
        rows = super()._puzzle_entries(path, head, lines, options)
        if rows is None and any(is_pons_row(line) for _, line in head):
            return pons_entries(self.game, path, lines, options)
        return rows

    def _puzzle_row(self, row: Row, options: ReadOptions) -> Puzzle | None:
        if "board" in row and "moves" not in row:
            return parse_row(self.game, row, options, *parse_board(self.game, row))
        return super()._puzzle_row(row, options)
