"""Calls to actors that are under way, and what to do as each returns."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, ObjectLostError, RayError, RayTaskError

from league_base.errors import InputError

STARTING_SECONDS = 900.0  # An actor's first work may include compiling, or a large checkpoint.
_SLOWNESS = 10


class ActorLostError(Exception):
    """The actor, its node or a fellow replica died. Its own code did not fail."""


class Calls:
    """The work for one return does not grow with the number of calls. Answers must be small."""

    def __init__(self) -> None:
        self._returned: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def expect(
        self, reference: Any, on_answer: Callable[[Any], None], on_loss: Callable[[str], None]
    ) -> None:
        def settle(future: Future[Any], held: Any) -> None:
            try:
                answer = _explained(future.result)
            except ActorLostError as error:
                on_loss(str(error))
            else:
                on_answer(answer)

        reference.future().add_done_callback(
            lambda future: self._returned.put(partial(settle, future, reference))
        )

    def settle(self, timeout: float) -> None:
        """Wait for one call to return, and deal with all that have."""
        with suppress(Empty):
            self._returned.get(timeout=timeout)()
        for _ in range(self._returned.qsize()):
            self._returned.get()()


class Patience:
    """How long a role may stay silent: the configured time, or more if its work is slow."""

    def __init__(self, seconds: float) -> None:
        self._least, self._usual = seconds, 0.0
        self.extra = 0.0

    def deadline(self) -> float:
        return time.monotonic() + self.extra + max(self._least, _SLOWNESS * self._usual)

    def note(self, seconds: float) -> None:
        """One slow call, such as the one that compiled, is soon forgotten."""
        self._usual = max(seconds, 0.9 * self._usual)


def fetch(reference: Any, timeout: float | None = None) -> Any:
    return _explained(partial(ray.get, reference, timeout=timeout))


def _explained(get: Callable[[], Any]) -> Any:
    try:
        return get()
    except GetTimeoutError:
        raise
    except RayTaskError as error:
        if isinstance(error.cause, InputError | ActorLostError):
            raise error.cause from None
        if isinstance(error.cause, ObjectLostError):
            raise ActorLostError("it could not fetch its arguments") from None
        raise
    except RayError as error:
        lines = str(error).strip().splitlines() or [type(error).__name__]
        raise ActorLostError(lines[-1].strip().partition(". ")[0][:200]) from None
