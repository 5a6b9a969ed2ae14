"""A crew of Ray actors. A thread keeps them busy while the loop saves and measures."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

from league.cluster import placement
from league.cluster.connection import connect
from league.cluster.pump import ActorLostError, Pump, fetch
from league.training.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.method import Method

_TICK_SECONDS = 0.1


@contextmanager
def hire_actors(
    address: str | None,
    config: TrainConfig,
    method: Method,
    newest: Callable[[], Checkpoint | None],
) -> Iterator["RayCrew"]:
    with connect(address, placement.private_cpus(config.cluster)):
        placement.check_fit(config)
        crew = RayCrew(Pump(config, method, newest))
        try:
            yield crew
        finally:
            crew.close()


class RayCrew:
    def __init__(self, pump: Pump) -> None:
        self._pump, self._is_closed = pump, threading.Event()
        self._thread = ThreadPoolExecutor(1, "league-pump")
        self._pumping = self._thread.submit(self._keep_pumping)

    @property
    def counters(self) -> dict[str, int]:
        return self._pump.counters

    def advance(self) -> str:
        self._pause()
        return self._take_records()

    def ask(self, question: str) -> Any:
        while True:
            with suppress(ActorLostError):
                return fetch(self._pump.learner.ask.remote(question))
            self._pump.check_learner()
            self._pause()

    def halt(self) -> str:
        self._pump.is_halted = True
        time.sleep(_TICK_SECONDS)  # A turn that is under way may still send a harvest.
        while not self._pump.is_drained:
            self._pause()
        return self._take_records()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.shutdown()
        self._pump.dismiss()

    def _keep_pumping(self) -> None:
        while not self._is_closed.is_set():
            self._pump.turn(_TICK_SECONDS)

    def _pause(self) -> None:
        """Also raises whatever has stopped the pump."""
        if wait([self._pumping], _TICK_SECONDS).done:
            self._pumping.result()

    def _take_records(self) -> str:
        records = self._pump.records
        return "".join(records.popleft() for _ in range(len(records)))
