"""Turning Ctrl-C and SIGTERM into a request to save and stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class StopRequest:
    """A second Ctrl-C does not wait. Outside the main thread, Python delivers no signals."""

    def __init__(self) -> None:
        self.is_made = self._is_urgent = False
        self._is_main = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> Self:
        self._before = {number: signal.getsignal(number) for number in _SIGNALS}
        self.listen()
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            if self._is_main and handler is not None:
                signal.signal(number, handler)
            if isinstance(outer := getattr(handler, "__self__", None), StopRequest):
                outer.is_made |= self.is_made  # So whoever trains several runs stops too.

    def listen(self) -> None:
        """Call it again after `ray.init`, which installs a handler of its own."""
        for number in _SIGNALS if self._is_main else ():
            signal.signal(number, self._receive)

    @contextmanager
    def cutting_short(self) -> Iterator[None]:
        """For work that need not be saved: a request ends the block at once."""
        try:
            self._is_urgent = True
            yield
        except (KeyboardInterrupt, Exception):  # Numba may wrap the interrupt in a SystemError.
            if not self.is_made:
                raise
        finally:
            self._is_urgent = False

    def _receive(self, number: int, frame: object) -> None:
        is_repeated, self.is_made = self.is_made and number == signal.SIGINT, True
        if is_repeated or self._is_urgent:
            raise KeyboardInterrupt
