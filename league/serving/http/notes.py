"""Warnings about a request, such as a dropped castling right, go to the one who sent it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class _NoteTaker(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notes = _notes.get()
        if notes is not None and record.getMessage() not in notes:
            notes.append(record.getMessage())


@contextmanager
def listening() -> Iterator[None]:
    """While the service runs."""
    logger, handler = logging.getLogger("league_envs"), _NoteTaker(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def taking_notes() -> Iterator[list[str]]:
    """While one request is read."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)
