"""A deadline for all the searches of one thread, whatever their budgets."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class DeadlineError(Exception):
    """The search was given up, and has no answer."""


@dataclass
class Deadline:
    """Another thread may bring it forward."""

    at: float = math.inf  # by `time.monotonic`

    def expire(self) -> None:
        self.at = -math.inf


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def ending_by(deadline: Deadline) -> Iterator[None]:
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_deadline() -> None:
    """Searches call this between their rounds."""
    if (deadline := _deadline.get()) and time.monotonic() > deadline.at:
        raise DeadlineError
