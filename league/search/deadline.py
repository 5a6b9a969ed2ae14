"""What a thread may do between the rounds of its searches: give them up, or look at them."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_watchers: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("watchers", default=())


class DeadlineError(Exception):
    """The search was given up, and has no answer."""


@dataclass
class Deadline:
    """Another thread may bring it forward."""

    at: float = math.inf  # by `time.monotonic`

    def expire(self) -> None:
        self.at = -math.inf

    def check(self) -> None:
        if time.monotonic() > self.at:
            raise DeadlineError


@contextmanager
def watching(watcher: Callable[[], None]) -> Iterator[None]:
    """`watcher` runs between rounds, when the trees are whole. It changes no result."""
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)


def check_deadline() -> None:
    for watcher in _watchers.get():
        watcher()
