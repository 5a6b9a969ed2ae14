"""A position as cells for the page to draw."""

from typing import NamedTuple

from league_base.arrays import State
from league_envs.core.game import Game

_GLYPHS = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))


class Cell(NamedTuple):
    side: int | None = None  # Whose piece stands here.
    glyph: str = ""  # With none, the piece is a disc.


class Board(NamedTuple):
    kind: str
    rows: list[list[Cell]]  # Empty for a game that has only its text.
    text: str


def draw_board(game: Game, state: State) -> Board:
    text, view = game.render(state), game.view(state) or {}
    if "rows" not in view:
        return Board("text", [], text)
    kind = view["kind"]
    return Board(kind, [[_cell(kind, mark) for mark in row] for row in view["rows"]], text)


def _cell(kind: str, mark: str) -> Cell:
    if kind == "chess" and mark.lower() in _GLYPHS:
        return Cell(int(mark.islower()), _GLYPHS[mark.lower()] + "\ufe0e")  # Text, not an emoji.
    if mark in ("X", "O"):
        return Cell("XO".index(mark), mark if kind == "tic-tac-toe" else "")
    return Cell()
