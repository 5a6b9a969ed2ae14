"""Where a report goes. It replaces an earlier report, and no other file."""

import csv
import io
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from league_base.errors import InputError
from league_base.files import write_atomically

SIGNATURE = '<meta name="generator" content="selfplay-league">'
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


class Destination(NamedTuple):
    page: Path
    table: Path

    @staticmethod
    def of(location: str | PathLike[str] | None) -> "Destination | None":
        if location is None:
            return None
        page = Path(location).expanduser()
        if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
            raise InputError(f"a report is a file that ends in .html, and {page} is not")
        found = Destination(page, page.with_suffix(".csv"))
        is_ours = page.is_file() and SIGNATURE.encode() in _head(page)
        for path in found:
            if path.exists() and not is_ours:
                raise InputError(f"the report would replace {path}; choose another name")
        return found

    def write(self, html: str, rows: Iterable[Sequence[object]]) -> None:
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_as_text, row) for row in rows)
        write_atomically(self.page, html.encode(errors="replace"))
        write_atomically(self.table, text.getvalue().encode(errors="replace"))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
