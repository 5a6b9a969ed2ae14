"""A state in each of Gymnasium's render modes."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from league_base.arrays import Array, State
from league_base.errors import InputError
from league_envs.core.game import Game

MODES = ["ansi", "human", "rgb_array"]

_BOARD_PIXELS = 480  # At least, on the longer side.
_TEXT_PIXELS, _MARGIN = (640, 480), 16
_INK, _PAPER, _WOOD = "#1b1b1b", "#fafafa", "#dcb35c"
_PIECES = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_DISCS = {"go": {"X": _INK, "O": _PAPER}, "connect-four": {"X": "#d93025", "O": "#fbc02d"}}


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in MODES:
        raise InputError(f"render_mode is {mode!r}; give one of {', '.join(MODES)}, or None")
    return mode


def rendered(game: Game, state: State, mode: str | None) -> Any:
    """Text for `ansi`, which `human` prints. A game's `rgb_array` frames are all of one size."""
    if checked_mode(mode) == "rgb_array":
        view = game.view(state) or {}
        return _board(view["kind"], view["rows"]) if "rows" in view else _text(game.render(state))
    if mode == "human":
        print(game.render(state), end="\n\n")
    return game.render(state) if mode == "ansi" else None


def _board(kind: str, rows: list[str]) -> Array:
    from PIL import Image, ImageDraw

    height, width = len(rows), len(rows[0])
    side = 16 * -(-_BOARD_PIXELS // (16 * max(height, width)))  # Video codecs want blocks of 16.
    ground = {"go": _WOOD, "connect-four": "#1a56c4"}.get(kind, _PAPER)
    picture = Image.new("RGB", (side * width, side * height), ground)
    pen, half = ImageDraw.Draw(picture), side // 2
    for row, column in np.ndindex(height, width):
        x, y, mark = side * column + half, side * row + half, rows[row][column]
        square = x - half, y - half, x + half, y + half
        if kind == "chess":
            pen.rectangle(square, ("#f0d9b5", "#b58863")[(row + column) % 2])
        elif kind == "go":
            pen.line((x - half * (column > 0), y, x + half * (column < width - 1), y), _INK)
            pen.line((x, y - half * (row > 0), x, y + half * (row < height - 1)), _INK)
        elif kind != "connect-four":
            pen.rectangle(square, outline=_INK)
        if kind == "connect-four" or (kind == "go" and mark != "."):
            disc = x - 0.9 * half, y - 0.9 * half, x + 0.9 * half, y + 0.9 * half
            pen.ellipse(disc, _DISCS[kind].get(mark, _PAPER), _INK)
        elif mark != ".":
            is_white = kind == "chess" and mark.isupper()
            glyph = _PIECES.get(mark.lower(), mark) if kind == "chess" else mark
            font = _font("DejaVuSans", int(0.85 * side))
            pen.text(
                (x, y),
                glyph,
                _PAPER if is_white else _INK,
                font,
                "mm",
                stroke_width=int(is_white),
                stroke_fill=_INK,
            )
    return np.array(picture)


def _text(text: str) -> Array:
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", _TEXT_PIXELS, _PAPER)
    pen = ImageDraw.Draw(picture)
    for size in range(28, 4, -2):
        font = _font("DejaVuSansMono", size)
        extent = pen.multiline_textbbox((2 * _MARGIN, 2 * _MARGIN), text, font)[2:]
        if np.all(np.less_equal(extent, _TEXT_PIXELS)):
            break
    pen.multiline_text((_MARGIN, _MARGIN), text, _INK, font)
    return np.array(picture)


@cache
def _font(name: str, size: int) -> Any:
    """Matplotlib brings Pillow, and the same fonts on every system."""
    from matplotlib import get_data_path
    from PIL import ImageFont

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"), size)
