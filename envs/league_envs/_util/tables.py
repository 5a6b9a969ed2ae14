"""Rows of a CSV or TSV file, whatever its separator, column order or title rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from league_envs._util.errors import InputError

SEPARATORS = "\t,;|"


@dataclass(frozen=True)
class Table:
    separator: str
    columns: tuple[str, ...]  # In lower case, with only their letters and digits.
    header_line: int = 0

    def row(self, line: str) -> dict[str, str]:
        """The cells that are not empty, by column."""
        cells = zip(self.columns, split_row(line, self.separator), strict=False)
        return {column: cell for column, cell in cells if cell}

    def body(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """The numbered lines below the header that hold data."""
        for number, line in lines:
            if number > self.header_line and not (is_blank(line) or self.is_header(line)):
                yield number, line

    def is_header(self, line: str) -> bool:
        """Files that were joined repeat their header."""
        return _names(line, self.separator) == self.columns


def find_table(
    lines: Iterable[tuple[int, str]], is_wanted: Callable[[set[str]], bool]
) -> Table | None:
    """The table whose header is the first of these numbered lines to name the wanted columns."""
    for number, line in lines:
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            columns = _names(line, separator)
            if is_wanted(set(columns)):
                return Table(separator, columns, number)
    return None


def is_blank(line: str) -> bool:
    """An empty line, a row of empty cells or a comment."""
    return not line.strip(SEPARATORS + ' "') or line.lstrip().startswith("#")


def split_row(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"the row cannot be read: {error}") from None
    return [cell.strip() for cell in cells]


def _names(line: str, separator: str) -> tuple[str, ...]:
    return tuple(re.sub(r"[^a-z0-9]", "", name) for name in line.lower().split(separator))
