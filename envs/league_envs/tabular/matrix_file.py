"""The row player's payoffs from a CSV file, with or without labels."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from league_envs._util.arrays import Doubles
from league_envs._util.errors import InputError
from league_envs._util.files import read_text
from league_envs.tabular.explicit import MatrixGame, parse_number, without_fences

MAX_MEGABYTES = 64
_COMMENT = re.compile(r'\s*"?(#+(\s|$)|sep=)', re.I)  # but #1 is a label, and #N/A a bad payoff
_TOTAL = re.compile(r"(grand |row |column )?(totals?|sum):?", re.I)


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_matrix(path: Path) -> MatrixGame:
    """Rows above the first number are titles; the last of them may label the columns."""
    rows, separator = _read_rows(path)
    start = next((i for i, row in enumerate(rows) if any(map(_is_number, row.cells))), None)
    if start is None:
        raise InputError(f"{path} holds no payoffs; write one line of numbers for each row")
    if not rows[start].cells[0] and start + 1 < len(rows):  # An empty corner heads a label row.
        start += 1
    body, header = rows[start:], rows[start - 1].cells if start else []
    has_corner = len(header) == len(body[0].cells) and not header[0]
    labelled = int(has_corner or not any(_is_number(row.cells[0]) for row in body))
    width = len(body[0].cells) - labelled
    payoffs = [_payoffs(path, row, labelled, width, separator) for row in body]
    if len(header) > 1 and len(header) not in (width, width + labelled) and start == 1:
        _require_title(path, rows[0], width)
    columns = header[-width:] if len(header) in (width, width + labelled) else []
    names = [row.cells[0] for row in body] if labelled else []
    matrix, names = _without_total(np.array(payoffs), names)
    transposed, columns = _without_total(matrix.T, columns)
    return MatrixGame.of(str(path), transposed.T, names, columns)


def _without_total(payoffs: Doubles, labels: list[str]) -> tuple[Doubles, list[str]]:
    """A spreadsheet's last row of sums is not an action."""
    is_total = (
        len(labels) > 1
        and _TOTAL.fullmatch(labels[-1])
        and np.allclose(payoffs[:-1].sum(axis=0), payoffs[-1], 0, 0.02 * np.abs(payoffs).max())
    )
    return (payoffs[:-1], labels[:-1]) if is_total else (payoffs, labels)


def _require_title(path: Path, row: _Row, width: int) -> None:
    """A line of labels that does not fit the numbers means that a column has gone astray."""
    if all(" " not in cell for cell in row.cells) and len(row.cells) > width:
        raise InputError(
            f"{path}, line {row.line}, has {len(row.cells)} labels for {width} columns of payoffs; "
            "give each column one label, and leave the corner above row labels empty"
        )


def _read_rows(path: Path) -> tuple[list[_Row], str]:
    lines = without_fences(read_text(path, MAX_MEGABYTES)).split("\n")
    lines = ["" if _COMMENT.match(text) else text for text in lines]
    separator, rows = _separator(lines), []
    if separator == " ":
        lines = [" ".join(text.split()) for text in lines]
    reader = csv.reader((f"{text} " for text in lines), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(_Row(reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [_Row(row.line, row.cells[margin:]) for row in rows], separator


def _separator(lines: list[str]) -> str:
    """That of the last line with numbers and several cells. Titles above may hold any mark."""
    numeric = (re.sub(r'"[^"]*"', "0", text) for text in reversed(lines) if re.search(r"\d", text))
    return next((mark for text in numeric for mark in ";\t|, " if mark in text.strip()), ",")


def _is_number(cell: str) -> bool:
    return parse_number(_plain(cell).replace(",", ".")) is not None


def _plain(cell: str) -> str:
    """Without a spreadsheet's dress: grouped digits, a text marker, brackets for a loss."""
    cell = re.sub(r"^\((.*)\)$", r"-\1", cell.removeprefix("'"))
    if re.fullmatch(r"\D?\d{1,3}(,\d{3})+\.\d+|\D?\d{1,3}(,\d{3}){2,}", cell):
        return cell.replace(",", "")
    if re.fullmatch(r"\D?\d{1,3}(\.\d{3})+,\d+", cell):
        return cell.replace(".", "")
    return re.sub(r"(?<=\d)[ '\u202f](?=\d{3}\b)", "", cell)


def _payoffs(path: Path, row: _Row, labelled: int, width: int, separator: str) -> list[float]:
    cells = row.cells[labelled:]
    if len(cells) != width:
        raise InputError(
            f"{path}, line {row.line}, has {len(cells)} payoffs where the first row has {width}"
        )
    payoffs = [parse_number(cell) for cell in cells]
    return [
        _dressed_payoff(f"{path}, line {row.line}", cell, separator) if payoff is None else payoff
        for cell, payoff in zip(cells, payoffs, strict=True)
    ]


def _dressed_payoff(place: str, cell: str, separator: str) -> float:
    plain = _plain(cell)
    is_pair = separator == "," and re.fullmatch(r"\D?(\d+),\D?\1", plain)
    if separator != ";" and (is_pair or re.fullmatch(r"\D?[1-9]\d{0,2},\d{3}", plain)):
        raise InputError(f"{place}: the comma in {cell!r} is ambiguous; write 1234 or 1.234")
    payoff = parse_number(plain.replace(",", "."))
    if payoff is None:
        raise InputError(
            f"{place}: {cell[:40]!r} is not a number. Each cell holds the row player's payoff "
            "alone, and the corner between row and column labels is empty"
        )
    return payoff
