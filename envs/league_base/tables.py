"""The one reader of CSV and its kin, whatever the separator, column order or title rows."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from league_base.errors import InputError

SEPARATORS = ";\t|,"  # The earlier is likelier, since cells hold commas.
HEAD_LINES = 30  # A header lies within these.
MAX_LINES_IN_ROW = 100
SUMMARY = re.compile(
    r"(?:(?:grand|row|column|sub)[ -]?)?"
    r"(?:total[se]?|totaal|sum(?:me|a|s)?|somme|gesamt|average|avg|mean|итого|合計|合计|Σ)\W*",
    re.IGNORECASE,
)
# A name that may be a summary's, if its numbers agree.
LOOSE_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|mean|average|overall|all|whole|altogether)\b.*", re.IGNORECASE
)
_COMMENT = re.compile(r'\s*(?:"?(?:#+(?:\s|$)|sep=)|```)', re.IGNORECASE)  # but #1 is a name
_NAME_OR_COMMENT = re.compile(r"#(?:\s+\d|[^\s\d#])")
_RULE = re.compile(r":?-{3,}:?|")  # Markdown's, below a header
_PADDING = re.compile(r'(?<=") +(?=[;\t|,]|$)')

Line = tuple[int, str]  # Its number, and its text.


class Row(NamedTuple):
    line: int  # Where it starts.
    cells: list[str]  # Stripped, and without the empty ones at the end.
    fault: str = ""  # Why it cannot be read.
    is_comment: bool = False


class Record(NamedTuple):
    """A row of a table, or an object of JSON Lines."""

    line: int
    columns: Collection[str]  # Named as by `plain_name`.
    cells: dict[str, str]  # Those that are not empty.
    fault: str = ""
    is_summary: bool = False  # A spreadsheet's row of totals.

    def checked(self) -> dict[str, str]:
        if self.fault or self.is_summary:
            raise InputError(self.fault or "it is a row of totals")
        return self.cells


@dataclass(frozen=True)
class Table:
    separator: str
    columns: tuple[str, ...]  # One with no name is "column N".
    header_line: int = 0

    def records(self, lines: Iterable[Line]) -> Iterator[Record]:
        """The rows below the header that hold data. Files that were joined repeat the header."""
        for row in read_rows(((n, t) for n, t in lines if n >= self.header_line), self.separator):
            if self._is_header(row):
                continue
            first = "".join(row.cells[:1])
            if len(row.cells) == len(self.columns) > 1 and _NAME_OR_COMMENT.match(first):
                fault = "it may be a row or a comment; remove its #, or start it with '# not used:'"
                yield self._record(row._replace(fault=fault))
            elif not (row.is_comment or (first.startswith("#") and len(row.cells) == 1)):
                yield self._record(row)

    def require_distinct(self, source: object, meaning: Callable[[str], str | None]) -> None:
        """`meaning` is None for a column that is not used."""
        used = list(filter(None, map(meaning, self.columns)))
        if repeated := next((name for name in set(used) if used.count(name) > 1), None):
            raise InputError(
                f"{source}, line {self.header_line}: two columns are '{repeated}'; keep one"
            )

    def describe(self, is_used: Callable[[str], bool]) -> str:
        used = ", ".join(filter(is_used, self.columns))
        unused = ", ".join(name[:30] for name in self.columns if not is_used(name))
        header = f"header on line {self.header_line}" if self.header_line else "no header"
        return f"{header}; columns used: {used}" + (f"; not used: {unused[:200]}" if unused else "")

    def _is_header(self, row: Row) -> bool:
        first = next((cell for cell in row.cells if cell), "")
        is_possible = len(row.cells) == len(self.columns) and plain_name(first) in self.columns
        return row.line == self.header_line or (is_possible and _names(row) == self.columns)

    def _record(self, row: Row) -> Record:
        cells = {name: cell for name, cell in zip(self.columns, row.cells, strict=False) if cell}
        fault = row.fault
        if surplus := row.cells[len(self.columns) :]:
            fault = (
                f"it has more cells than the header; the surplus is {' '.join(surplus)[:40]!r}. "
                f"Put quotes round a cell that holds {self.separator!r}"
            )
        is_summary = bool(SUMMARY.fullmatch(next(iter(cells.values()), "")))
        return Record(row.line, self.columns, cells, fault, is_summary)


def peek(lines: Iterable[Line], count: int = HEAD_LINES) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, and all of them."""
    rest = iter(lines)
    head = list(islice(rest, count))
    return head, chain(head, rest)


def find_row(
    lines: Iterable[Line], is_wanted: Callable[[list[str]], bool], separators: str = SEPARATORS
) -> tuple[str, Row] | None:
    """The first line that some separator parts into the wanted cells, and that separator."""
    for line in lines:
        for separator in [mark for mark in separators if mark in line[1].strip(" ")] or "\t":
            for row in read_rows([line], separator):
                if is_wanted(row.cells):
                    return separator, row
    return None


def find_table(head: list[Line], is_wanted: Callable[[set[str]], bool]) -> Table | None:
    """The table whose header names the wanted columns. A title may be one of their names."""
    for fewest in 2, 1:

        def is_header(cells: list[str], fewest: int = fewest) -> bool:
            return len(cells) >= fewest and is_wanted(set(map(plain_name, cells)) - {""})

        if found := find_row(head, is_header):
            separator, first = found
            header = next(read_rows((line for line in head if line[0] >= first.line), separator))
            return Table(separator, _names(header), first.line)
    return None


def read_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """The rows that are not blank. A quote that is never closed spoils its own row alone."""
    source, again = iter(lines), deque[Line]()

    def take() -> Line | None:
        return again.popleft() if again else next(source, None)

    def texts(taken: list[Line]) -> Iterator[str]:
        yield taken[0][1] + "\n"
        while len(taken) < MAX_LINES_IN_ROW and (line := take()):
            taken.append(line)
            yield line[1] + "\n"

    while first := take():
        taken, is_comment = [first], bool(_COMMENT.match(first[1]))
        try:
            cells = _split([first[1]] if is_comment else texts(taken), separator)
            if len(taken) > 1:
                _split([_PADDING.sub("", text) + "\n" for _, text in taken], separator, strict=True)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            fault = "a quote is opened and not closed" if len(taken) > 1 else str(error)
            yield Row(first[0], [], f"the row cannot be read: {fault}")
            continue
        if not all(map(_RULE.fullmatch, cells)):
            yield Row(first[0], cells, is_comment=is_comment)


def plain_name(name: object) -> str:
    """In lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", str(name).lower())


def is_blank(line: str) -> bool:
    """Outside a table: an empty line, a row of empty cells, a comment or a code fence."""
    return not line.strip(SEPARATORS + ' "') or line.lstrip().startswith(("#", "```"))


def _split(texts: Iterable[str], separator: str, strict: bool = False) -> list[str]:
    if separator == " ":
        texts = (text.replace("\t", " ").strip(" ") for text in texts)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict)
    cells = list(map(str.strip, next(reader, [])))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _names(header: Row) -> tuple[str, ...]:
    return tuple(plain_name(cell) or f"column {n}" for n, cell in enumerate(header.cells, start=1))
