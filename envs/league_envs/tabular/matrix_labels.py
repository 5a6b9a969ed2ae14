"""Telling a matrix's labels from its payoffs, although labels may look like numbers."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, NoReturn

from league_base.errors import InputError
from league_base.notes import notes
from league_base.numbers import is_number, parse_number
from league_base.tables import Row

_CORNER = re.compile(
    r"(?:(?:row|my|our|player) ?\w?\W*)?"
    r"(?:strateg\w+|payoffs?|actions?|rows?|player ?\w?|names?|labels?|index|id|moves?|choices?"
    r"|options?|matrix|vs\.?)|unnamed: 0|#|.*\\.*|.+ (?:/|vs\.?) .+",
    re.IGNORECASE,
)
_BROKEN = re.compile(r"#(?:n/a|[a-z/0]+[!?])|nan|[-+]?inf", re.IGNORECASE)
_MISTYPED = re.compile(r"\W*\d[\d\W]*")
_PAYOFF_NAME = re.compile(r"payoff|value|utility", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[]?(?:in )?((?:[km] ?|(?:thousand|million|billion)s? ?(?:of )?)?"
    r"(?:[$€£¥%]|eur(?:os?)?|usd|gbp|chf|dollars|cents|points|pts|chips|bb|utils|years|kg|percent)"
    r"|(?:thousand|million|billion)s?)[)\]]?",
    re.IGNORECASE,
)
_UNITS_CORNER = re.compile(r"\W*(?:units?|einheit(?:en)?|unités?|currency|type)?\W*", re.IGNORECASE)
_REMEDY = "label both the rows and the columns, and leave the corner between them empty"


class Labelled(NamedTuple):
    body: list[Row]  # Of one width, and without labels.
    rows: list[str]  # Empty if there are none.
    columns: list[str]


def find_labels(path: Path, rows: list[Row]) -> Labelled:
    start = next((i for i, row in enumerate(rows) if any(map(_is_payoff, row.cells))), None)
    if start is None:
        raise InputError(
            f"{path} holds no payoffs; write one line of plain numbers for each row, "
            "with no % or currency signs"
        )
    above = rows[start - 1].cells if start else []
    has_header = len(above) == len(rows[start].cells) > 1
    if start + 1 < len(rows) and _is_label_row(path, rows[start:], has_header):
        start += 1
    if start > 1 and _gives_units(path, *rows[start - 2 : start + 1]):
        notes.info("%s: line %d gives the units.", path, rows[start - 1].line)
        rows, start = rows[: start - 1] + rows[start:], start - 1
    body, header = rows[start:], rows[start - 1].cells if start else []
    is_list = len(header) == 3 and _PAYOFF_NAME.fullmatch(header[-1])
    if is_list and len({row.cells[0] for row in body}) < len(body):
        raise InputError(
            f"{path} seems to list one payoff on each line; lay them out as a matrix, with a line "
            "for each of the row player's actions"
        )
    labelled = int(_has_row_labels(path, body, header))
    payoffs = [Row(row.line, row.cells[labelled:]) for row in body]
    width = require_width(path, payoffs)
    columns = header[len(header) - width :] if len(header) in (width, width + labelled) else []
    if header:
        _check_header(path, rows[start - 1], width, bool(columns))
    names = [row.cells[0] for row in body] if labelled else []
    return Labelled(payoffs, names, columns)


def require_width(path: Path, rows: list[Row]) -> int:
    width = len(rows[0].cells)
    for row in rows:
        if len(row.cells) != width:
            raise InputError(
                f"{path}, line {row.line}, has {len(row.cells)} payoffs where the first row has "
                f"{width}"
            )
    return width


def _is_payoff(cell: str) -> bool:
    return is_number(cell) or bool(re.fullmatch(r"\(?\W?\d[\d.]*, ?\W?\d[\d.]*\)?", cell))


def _is_label_row(path: Path, rows: list[Row], has_header: bool) -> bool:
    """Whether the first row that holds a number labels the columns."""
    (corner, *first), below = rows[0].cells, [row.cells[0] for row in rows[1:]]
    if not corner:
        is_sorted = _rises(first) or _rises(first[::-1]) or (_ascend(first) and _ascend(below))
        if all(map(is_number, first + below)) and not is_sorted and first != below:
            raise InputError(
                f"{path}, line {rows[0].line}: the row may hold labels, or payoffs of which the "
                "first is missing; fill that cell, or give the labels a letter, as in c1"
            )
        return True
    if has_header:
        return False
    if is_number(corner):
        is_square = len(below) == len(first) + 1
        if _counts(rows[0].cells, 3) and (is_square or _counts(below, 3)):
            _refuse(path, rows[0], "the row")
        if _counts(first, 3) and _counts(below, 3):
            _refuse(path, rows[0], "the row")
        return False
    if _is_payoff(corner) or is_one_family(corner, below):
        return False
    is_named = bool(_CORNER.fullmatch(corner))
    if _MISTYPED.fullmatch(corner) and not is_named and all(map(is_number, first + below)):
        _refuse(path, rows[0], "the row")
    looks_like_labels = _rises(first) or not all(map(is_number, first))
    if looks_like_labels and (is_named or all(map(is_number, below))):
        return True
    is_square = len(below) == len(first)
    if is_named or _counts(first, 2 if is_square else 3) or (is_square and _rises(first, 3)):
        _refuse(path, rows[0], "the row")
    if _rises(first, 2) and len(below) > 1:  # Labels above a single row would make no game.
        _refuse(path, rows[0], "the row")
    return False


def _gives_units(path: Path, header: Row, row: Row, below: Row) -> bool:
    """Whether a row between the labels and the payoffs gives units, or has lost its numbers."""
    (corner, *labels), (first, *rest), width = header.cells, row.cells, len(below.cells)
    if len(header.cells) != width or len(set(labels) - {""}) != width - 1 or width < 2:
        return False
    units = [_UNIT.fullmatch(cell) for cell in row.cells]
    if len(row.cells) == width and all(units[1:]):
        if len({unit[1].lower() for unit in units if unit}) > 1:
            raise InputError(
                f"{path}, line {row.line}: the columns have different units; give every payoff in "
                "one unit"
            )
        return True
    if _UNITS_CORNER.fullmatch(first):
        return len(row.cells) == width > 2 and len(set(rest)) == 1
    has_corner = not corner or (width > 2 and _CORNER.fullmatch(corner))
    if has_corner and not _CORNER.fullmatch(first):
        raise InputError(
            f"{path}, line {row.line}: the row {first[:30]!r} lies below the labels, but holds no "
            "payoffs; give it numbers, or remove it"
        )
    return False


def _has_row_labels(path: Path, body: list[Row], header: list[str]) -> bool:
    first, width = [row.cells[0] for row in body], len(body[0].cells)
    has_corner = len(header) == width > 1
    if not any(map(_is_payoff, first)):
        return True
    if has_corner and (not header[0] or _CORNER.fullmatch(header[0])):
        return not is_one_family(header[0], header[1:])
    if has_corner and is_number(header[1]):
        return True
    if width > 2 and len(header) == width - 1 and _counts(first, 2):
        return True  # As R writes a table.
    is_named_alike = has_corner and is_one_family(header[0], header[1:])
    if _counts(first, 2 if has_corner else 3) and width > 2 and not is_named_alike:
        _refuse(path, body[0], "the first column")
    return False


def _check_header(path: Path, header: Row, width: int, does_fit: bool) -> None:
    if broken := next(filter(_BROKEN.fullmatch, header.cells), None):
        raise InputError(f"{path}, line {header.line}: {broken!r} is not a number")
    # A title has spaces. Labels that do not fit the numbers mean that a column has gone astray.
    is_labels = len(header.cells) > 1 and all(" " not in cell for cell in header.cells)
    if not does_fit and (is_labels or any(map(is_number, header.cells))):
        raise InputError(
            f"{path}, line {header.line}, has {len(header.cells)} labels for {width} columns of "
            "payoffs; give each column one label, and leave the corner above row labels empty"
        )


def _refuse(path: Path, row: Row, part: str) -> NoReturn:
    raise InputError(
        f"{path}, line {row.line}: {part} that starts with {row.cells[0][:30]!r} may hold labels "
        f"or payoffs; {_REMEDY}"
    )


def is_one_family(first: str, others: list[str]) -> bool:
    """As in A, B, C or Row 1, Row 2."""
    names = [first, *others]
    if not first or any(map(is_number, names)):
        return False
    stems = {re.sub(r"\d+|\b\w$", "", name) for name in names}
    return len(stems) == 1 or (len(others) > 1 and {len(name) for name in names} == {1})


def _rises(cells: list[str], fewest: int = 1) -> bool:
    """As bids and quantities do."""
    return len(cells) >= fewest and _ascend(cells) and (parse_number(cells[0]) or 0) >= 0


def _ascend(cells: list[str]) -> bool:
    numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
    return len(numbers) == len(cells) and all(a < b for a, b in pairwise(numbers))


def _counts(cells: list[str], fewest: int) -> bool:
    """0, 1, 2 or 1, 2, 3."""
    runs = ([str(n) for n in range(start, start + len(cells))] for start in (0, 1))
    return len(cells) >= fewest and cells in runs
