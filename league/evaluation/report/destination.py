"""Where a report goes: a page, and a CSV beside it."""

import csv
import hashlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from league_base.outputs import STAMP, Location, Output, Writer

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


class Destination(NamedTuple):
    page: Output
    table: Output

    @staticmethod
    def claim(writer: Writer, location: Location | None) -> "Destination | None":
        if location is None:
            return None
        page = writer.claim(location, (".html", ".htm"))

        def is_own(table: Path) -> bool:
            return writer.has_written(page.path) and page.path.read_bytes().endswith(
                _footer(table.read_bytes())
            )

        return Destination(page, writer.claim(page.path.with_suffix(".csv"), is_own=is_own))

    @property
    def paths(self) -> list[Path]:
        return [self.page.path, self.table.path]

    def write(self, html: str, rows: Iterable[Sequence[object]]) -> None:
        table = as_csv(rows)
        try:
            self.page.write(f"{html}\n<!-- {STAMP} -->".encode(errors="replace") + _footer(table))
        finally:
            self.table.write(table)


def _footer(table: bytes) -> bytes:
    """A CSV has no room for a stamp, so its page vouches for it."""
    return f"\n<!-- table {hashlib.sha256(table).hexdigest()[:16]} -->\n".encode()


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([f"'{c}" if looks_like_a_formula(c) else c for c in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def looks_like_a_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
