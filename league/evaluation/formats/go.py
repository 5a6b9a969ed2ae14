"""Go's format: SGF, as games, openings and problems."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from league.evaluation.analysis.marks import ReviewedMove
from league.evaluation.analysis.records import Record
from league.evaluation.formats.plain import BookEntry, BookLine, Formats
from league.evaluation.formats.sgf_records import annotate_sgf, read_sgf
from league.evaluation.formats.sgf_trees import read_sgf_tree, sgf_titles, write_sgf_tree
from league.evaluation.formats.trees import GameTree
from league.evaluation.puzzles.go_files import is_sgf, sgf_entries
from league.evaluation.puzzles.puzzle import Entry, ReadOptions
from league_base.arrays import States
from league_base.errors import InputError
from league_base.files import content_suffix
from league_base.tables import Line
from league_envs.games.go import sgf
from league_envs.games.go.game import Go
from league_envs.games.go.status import judge


class GoFormats(Formats):
    game: Go
    can_annotate = True

    def read_source(self, path: Path) -> str:
        return sgf.read_source(path)

    def _read_record(self, text: str, number: int | None) -> Record:
        if re.search(r"\(\s*(;|[A-Z]{1,2}\[)", text):
            return read_sgf(self.game, text, number)
        return super()._read_record(text, number)

    def agreed_ending(self, states: States, branches: Sequence[int]) -> float | None:
        """To pass in a decided game loses nothing, though a network may still hope."""
        if list(branches[-2:]) != [self.game.pass_action] * 2:
            return None
        found = judge(self.game.board.layout, states[-1])
        is_decided = found.lead * found.played_out_lead > 0 and (
            found.is_settled or found.dead.any()
        )
        return float(np.sign(found.lead)) if is_decided else None

    def decode(self, content: bytes) -> str:
        return sgf.decode_source(content)

    def titles(self, record: Record) -> Iterable[dict[str, str]]:
        return sgf_titles(record) if record.text else super().titles(record)

    def _read_tree(self, record: Record) -> GameTree:
        return read_sgf_tree(self.game, record) if record.text else super()._read_tree(record)

    def _write_tree(self, tree: GameTree) -> str:
        return write_sgf_tree(self.game, tree)

    def annotate(self, record: Record, moves: Sequence[ReviewedMove]) -> str:
        return annotate_sgf(self.game, record, moves)

    def book_entries(self, path: Path) -> Iterator[BookEntry]:
        if content_suffix(path) != ".sgf":
            return super().book_entries(path)
        return ((tree.line, partial(self._book_tree, tree)) for tree in sgf.read_trees(path))

    def _book_tree(self, tree: sgf.Tree) -> BookLine:
        """The position at the end of the main line."""
        if tree.root is None:
            raise InputError(tree.problem)
        states = self.game.states_along(sgf.main_line(tree.root))
        return sgf.text_of(tree.root, "GN"), self.game.format_position(states[-1]), ()

    def _puzzle_entries(
        self, path: Path, head: list[Line], lines: Iterable[Line], options: ReadOptions
    ) -> Iterator[Entry] | None:
        if is_sgf(path, head):
            return sgf_entries(self.game, path)
        return super()._puzzle_entries(path, head, lines, options)
