"""Printing results. Users' text is never read as markup or escape codes."""

import json
import logging
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from league_base.notes import printable


def print_json(result: Any) -> None:
    print(json.dumps(result, allow_nan=False))


def with_interval(value: float, ends: Sequence[float], unit: str = "", style: str = "+.0f") -> str:
    return f"{value:{style}}{unit} (95%: {ends[0]:{style}} to {ends[1]:{style}})"


def elo_text(result: Mapping[str, Any]) -> str:
    return with_interval(result["elo"], result["elo_interval"], " Elo")


@contextmanager
def logger_heard(name: str) -> Iterator[None]:
    """Its notes go to standard error."""
    log, handler = logging.getLogger(name), logging.StreamHandler()
    handler.setFormatter(_PlainFormatter())
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


class _PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], right: Container[str] = ()
) -> None:
    """The columns named in `right` are aligned to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for title in header:
        table.add_column(
            Text(printable(title)), overflow="fold", justify="right" if title in right else "left"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # A pipe has no edge to wrap at.
    console.print(table)
