"""A position as cells for the page to draw."""

from collections.abc import Sequence
from typing import NamedTuple

from league_base.arrays import State
from league_envs.core.game import Game

_GLYPHS = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
GO_COLUMNS = "ABCDEFGHJKLMNOPQRST"


class Cell(NamedTuple):
    side: int | None = None  # Whose piece stands here.
    glyph: str = ""  # With none, the piece is a disc. An empty cell may show its name.


class Board(NamedTuple):
    kind: str
    rows: list[list[Cell]]  # Empty for a game that has only its text.
    text: str
    row_names: Sequence[object] = ()
    column_names: Sequence[object] = ()


def draw_board(game: Game, state: State) -> Board:
    text, view = game.render(state), game.view(state) or {}
    if "rows" not in view:
        return Board("text", [], text)
    kind = view["kind"]
    rows = [[_cell(kind, mark) for mark in row] for row in view["rows"]]
    downward, width = range(len(rows), 0, -1), len(rows[0])
    if kind == "tic-tac-toe":
        for at, name in enumerate("123456789"):
            if rows[at // 3][at % 3].side is None:
                rows[at // 3][at % 3] = Cell(None, name)
    names = {
        "chess": (downward, "abcdefgh"),
        "go": (downward, GO_COLUMNS[:width]),
        "connect-four": ((), range(1, width + 1)),
    }
    return Board(kind, rows, text, *names.get(kind, ((), ())))


def _cell(kind: str, mark: str) -> Cell:
    if kind == "chess" and mark.lower() in _GLYPHS:
        return Cell(int(mark.islower()), _GLYPHS[mark.lower()] + "\ufe0e")  # Text, not an emoji.
    if mark in ("X", "O"):
        return Cell("XO".index(mark), mark if kind == "tic-tac-toe" else "")
    return Cell()
