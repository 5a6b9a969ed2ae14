"""A crew of Ray actors. A thread keeps them busy while the loop saves and measures."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

from ray.exceptions import GetTimeoutError

from league.cluster import placement
from league.cluster.calls import ActorLostError, fetch
from league.cluster.connection import connect
from league.cluster.nodes import Nodes
from league.cluster.pump import Pump
from league.training.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.method import Method

_TICK_SECONDS = 0.1
_DRAINING_SECONDS = 5.0


@contextmanager
def hire_actors(
    address: str | None,
    config: TrainConfig,
    method: Method,
    newest: Callable[[], Checkpoint | None],
) -> Iterator["RayCrew"]:
    with connect(address, placement.private_cpus(config.cluster)) as is_private:
        needs = placement.Needs.of(config)
        placement.check_fit(needs, None if is_private else config.cluster.wait_seconds)
        nodes = Nodes(are_trusted=is_private)
        nodes.admit_all()
        crew = RayCrew(Pump(config, method, newest, needs, nodes))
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
        return self._pump.learners.counters

    def advance(self) -> None:
        """Also raises whatever has stopped the pump."""
        if wait([self._pumping], _TICK_SECONDS).done:
            self._pumping.result()

    def ask(self, question: str) -> Any:
        while True:
            if (learner := self._pump.learners.chief) is not None:
                with suppress(ActorLostError):
                    answer = self._await(learner.ask.remote(question))
                    if question == "checkpoint":
                        self._pump.learners.allow_for(answer)
                    return answer | self._pump.measures() if question == "measures" else answer
            self.advance()

    def halt(self) -> None:
        """The learner gets a little time for the harvests that await it."""
        self._pump.is_halted = True
        deadline = time.monotonic() + _DRAINING_SECONDS
        self.advance()  # A turn that is under way may still take a harvest.
        while self._pump.learners.backlog and time.monotonic() < deadline:
            self.advance()
        self._pump.learners.is_closed = True
        while self._pump.learners.is_absorbing:
            self.advance()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.shutdown()
        self._pump.dismiss()

    def _keep_pumping(self) -> None:
        while not self._is_closed.is_set():
            self._pump.turn(_TICK_SECONDS)

    def _await(self, reference: Any) -> Any:
        while not self._pumping.done():
            with suppress(GetTimeoutError):
                return fetch(reference, timeout=1)
        return self._pumping.result()
