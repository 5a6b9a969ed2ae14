"""The row player's payoffs from a CSV file, with or without labels, or as a program prints them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from league_base.arrays import Doubles
from league_base.errors import InputError
from league_base.files import read_text
from league_base.notes import counted, notes
from league_base.numbers import NumberStyle, is_number
from league_base.tables import LOOSE_SUMMARY, SEPARATORS, SUMMARY, Row, find_row, read_rows
from league_envs.tabular.explicit import MAX_MATRIX_CELLS, MatrixGame
from league_envs.tabular.matrix_labels import Labelled, find_labels, is_one_family, require_width
from league_envs.tabular.matrix_prints import array_rows, frame_rows

MAX_MEGABYTES = 64
MAX_SIDE = 100_000  # rows, or columns
_MAX_LINE_CHARACTERS = 40 * MAX_SIDE
_LAST_LINES = 1000  # They show the separator. Titles above may hold any mark.
_BARE = re.compile(r"[-+0-9.eE]*")
_BARE_WITH_COMMAS = re.compile(r"[-+0-9,eE]*")
_BOUND = re.compile(
    r"(?:(?:row|col(?:umn)?)s?\W*)?(?:min|max)(?:imum|ima)?(?:\W*(?:row|col(?:umn)?))?\W*"
    r"|maximin|minimax|(?:worst|best)(?:\W?case)?",
    re.IGNORECASE,
)
_PAIR = re.compile(r"\D?(\d+),\D?\1")  # Both players' payoffs.


def read_matrix(path: Path) -> MatrixGame:
    """Rows above the first number are titles; the last of them may label the columns."""
    text = read_text(path, MAX_MEGABYTES)
    if array := list(_within_limits(path, array_rows(path, text, MAX_SIDE) or ())):
        require_width(path, array)
        (body, row_labels, column_labels), separator = Labelled(array, [], []), ","
    else:
        rows, separator = _read_rows(path, text)
        body, row_labels, column_labels = find_labels(path, rows)
    dressed = [row for row in body if separator == ";" or not _is_bare(row)]
    style = NumberStyle.of(
        (cell for row in (body if dressed else ()) for cell in row.cells), separator
    )
    payoffs = np.empty((len(body), len(body[0].cells)))
    for row, target in zip(body, payoffs, strict=True):
        try:
            target[:] = _payoffs(row, style, separator)
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from None
    if not array and np.isfinite(payoffs).all():
        payoffs, row_labels = _without_summary(path, payoffs, row_labels, "row")
        transposed, column_labels = _without_summary(path, payoffs.T, column_labels, "column")
        payoffs = transposed.T
        _refuse_both_players(path, payoffs, row_labels, "row")
        _refuse_both_players(path, transposed, column_labels, "column")
    if payoffs.size > MAX_MATRIX_CELLS or max(payoffs.shape) > MAX_SIDE:
        raise _too_large(path)
    game = MatrixGame.of(str(path), payoffs, row_labels, column_labels)
    sides = zip(game.payoffs.shape, (row_labels, column_labels), ("row", "column"), strict=True)
    shape = [
        counted(size, f"{'' if named else 'un'}labelled {noun}") for size, named, noun in sides
    ]
    commas = ", with decimal commas" if style.mark == "," else ""
    notes.info("Read %s: %s by %s, from line %d%s.", path.name, *shape, body[0].line, commas)
    return game


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} is past the limit of {MAX_MATRIX_CELLS:,} payoffs, in at most {MAX_SIDE:,} rows "
        "or columns; remove dominated actions, or give the game as a tree"
    )


def _within_limits(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """With room for labels."""
    size = 0
    for count, row in enumerate(rows):
        size += len(row.cells)
        if size > MAX_MATRIX_CELLS + 2 * MAX_SIDE or max(count, len(row.cells)) > MAX_SIDE + 2:
            raise _too_large(path)
        yield row


def _read_rows(path: Path, text: str) -> tuple[list[Row], str]:
    texts = text.split("\n", 3 * MAX_SIDE)
    if len(texts) > 3 * MAX_SIDE or max(map(len, texts)) > _MAX_LINE_CHARACTERS:
        raise _too_large(path)
    if frame := frame_rows(path, text):
        return list(_within_limits(path, frame)), " "
    lines = [line for line in enumerate(texts, start=1) if line[1].strip(SEPARATORS + " ")]
    last = [line for line in lines[: -_LAST_LINES - 1 : -1] if not re.match(r"\s*#+\s", line[1])]
    find = partial(find_row, last, separators=SEPARATORS + " ")
    found = find(lambda cells: len(cells) > 1 and is_number(cells[-1])) or find(_has_digits)
    separator, rows = found[0] if found else "\t", list[Row]()
    for row in _within_limits(path, read_rows(enumerate(texts, start=1), separator)):
        if row.fault:
            raise InputError(f"{path}, line {row.line}: {row.fault}")
        if not row.is_comment:
            rows.append(row)
    indents = [next(at for at, cell in enumerate(row.cells) if cell) for row in rows]
    pairs = list(zip(rows, indents, strict=True))
    margin = min((indent for row, indent in pairs if is_number(row.cells[-1])), default=0)
    for row, indent in pairs:
        del row.cells[: min(margin, indent)]
    return rows, separator


def _has_digits(cells: list[str]) -> bool:
    return len(cells) > 1 and any(re.search(r"\d", cell) for cell in cells)


def _is_bare(row: Row) -> bool:
    return bool(_BARE.fullmatch("".join(row.cells)))


def _payoffs(row: Row, style: NumberStyle, separator: str) -> list[float]:
    if style.mark in ("", ".") and _is_bare(row):
        with suppress(ValueError):
            return list(map(float, row.cells))
    elif style.mark == "," != separator and _BARE_WITH_COMMAS.fullmatch("".join(row.cells)):
        with suppress(ValueError):
            return [float(cell.replace(",", ".")) for cell in row.cells]
    payoffs = {cell: _payoff(cell, style, separator) for cell in dict.fromkeys(row.cells)}
    return [payoffs[cell] for cell in row.cells]


def _payoff(cell: str, style: NumberStyle, separator: str) -> float:
    if separator == "," and _PAIR.fullmatch(cell):
        raise InputError(
            f"the comma in {cell[:40]!r} is ambiguous; give the row player's payoff alone, with a "
            "decimal point"
        )
    payoff = style.parse(cell)
    if payoff is None:
        raise InputError(
            f"{cell[:40]!r} is not a number. Each cell holds the row player's payoff alone, and "
            "the corner between row and column labels is empty"
        )
    return payoff


def _without_summary(
    path: Path, payoffs: Doubles, labels: list[str], noun: str
) -> tuple[Doubles, list[str]]:
    """A row of sums, means, minima or maxima is not an action. An action may be named `total`."""
    is_summary = np.array([_may_sum_up(label) for label in labels], dtype=bool)
    if len(labels) > 2 and all(labels[:-1]) and not labels[-1]:
        is_summary[-1] = True
    if is_summary.all() or not is_summary.any():
        _refuse_a_total(path, payoffs, labels, noun)
        return payoffs, labels
    actions, slack = payoffs[~is_summary], 0.02 * np.abs(payoffs).max()
    sums, bounds = (actions.sum(0), actions.mean(0)), (actions.min(0), actions.max(0))
    for at in np.flatnonzero(is_summary):
        if _BOUND.fullmatch(labels[at]):
            is_summary[at] = len(actions) > 1 and any((payoffs[at] == f).all() for f in bounds)
        elif SUMMARY.fullmatch(labels[at]):
            is_summary[at] = any(np.allclose(payoffs[at], figures, 0, slack) for figures in sums)
        else:  # As for an action named all-in.
            is_summary[at] = len(actions) > 1 and any(np.allclose(payoffs[at], f) for f in sums)
        if is_summary[at]:
            notes.info("%s: the %s '%s' sums up the others.", path.name, noun, labels[at])
        elif SUMMARY.fullmatch(labels[at]) and len(actions) > 1:
            raise InputError(
                f"{path}: the {noun} '{labels[at]}' is named as a summary, but does not sum up the "
                "others; remove it, or rename it if it is an action"
            )
    kept = [label for label, is_dropped in zip(labels, is_summary, strict=True) if not is_dropped]
    return payoffs[~is_summary], kept


def _may_sum_up(label: str) -> bool:
    return any(names.fullmatch(label) for names in (SUMMARY, LOOSE_SUMMARY, _BOUND))


def _refuse_both_players(path: Path, payoffs: Doubles, labels: list[str], noun: str) -> None:
    """The second player's payoffs may stand in a matrix of their own, or in every other line."""
    half, odd = divmod(len(payoffs), 2)
    splits = [(slice(half), slice(half, None)), (slice(0, None, 2), slice(1, None, 2))]
    for first, second in splits if half > 1 and not odd else ():
        names = labels[first], labels[second]
        is_repeated = any(labels) and (names[0] == names[1] or not any(names[1]))
        is_negated = payoffs[first].any() and np.array_equal(payoffs[first], -payoffs[second])
        if is_repeated or (is_negated and not _are_unrelated(*names)):
            raise InputError(
                f"{path} seems to hold both players' payoffs, as half of its {noun}s mirror the "
                "others; keep the row player's alone. If all are actions, give them unlike names"
            )


def _are_unrelated(first: list[str], second: list[str]) -> bool:
    """Whether no name shares a word with its counterpart, and neither part one among all of it."""
    words = [[set(re.findall(r"[^\W\d_]+|\d+", name)) for name in part] for part in (first, second)]
    if not first or is_one_family(first[0], first[1:] + second):
        return len({*first, *second}) == 2 * len(first) > 0
    return all(map(set.isdisjoint, *words)) and not any(set.intersection(*part) for part in words)


def _refuse_a_total(path: Path, payoffs: Doubles, labels: list[str], noun: str) -> None:
    """Under a name that is not known, or none. A small game may hold such a row by chance."""
    above, last = payoffs[:-1], payoffs[-1]
    is_sum = (
        len(above) > 1 and len(last) > 1 and last.any() and np.allclose(above.sum(0), last, atol=0)
    )
    if is_sum and not (labels and is_one_family(labels[-1], labels[:-1])):
        raise InputError(
            f"{path}: the last {noun} is the sum of the others. If it holds totals, name it Total "
            f"or remove it; if it is an action, put it before another {noun}"
        )
