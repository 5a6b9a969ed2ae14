"""Turning Ctrl-C and SIGTERM into a request to save and stop."""

import signal
import threading
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class StopRequest:
    """A second Ctrl-C does not wait. Outside the main thread, Python delivers no signals."""

    def __init__(self) -> None:
        self.is_made = False
        self._is_main = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> Self:
        self._before = {number: signal.getsignal(number) for number in _SIGNALS}
        self.listen()
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            if self._is_main and handler is not None:
                signal.signal(number, handler)

    def listen(self) -> None:
        """Call it again after `ray.init`, which installs a handler of its own."""
        for number in _SIGNALS if self._is_main else ():
            signal.signal(number, self._receive)

    def _receive(self, number: int, frame: object) -> None:
        if self.is_made and number == signal.SIGINT:
            raise KeyboardInterrupt
        self.is_made = True
