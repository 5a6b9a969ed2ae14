"""Keeping actors busy: orders out to the workers, their harvests in to the learner.

Only references pass through here. A worker plays on while at most one of its harvests awaits the
learner, so a slow learner slows self-play and nothing piles up.
"""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from league.cluster import placement
from league.cluster.actors import LearnerActor, WorkerActor
from league.training.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.method import Method
from league_envs.errors import InputError

_MAX_WAITING = 2
_ORDERS_SECONDS = 0.2
_HIRING_SECONDS = 2.0
_MAX_DEATHS = 5  # Per actor, with no harvest learned between them.
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Worker:
    actor: Any
    is_busy: bool = True
    waiting: int = 0  # Its harvests that the learner has yet to absorb.


class Pump:
    def __init__(
        self, config: TrainConfig, method: Method, newest: Callable[[], Checkpoint | None]
    ) -> None:
        self._config, self._newest = config, newest
        self._recipe = ray.put(config), ray.put(method)
        self._pending: dict[Any, Callable[[Any], None]] = {}  # What to do as each call returns.
        self._workers: list[_Worker] = []
        self._numbers = count()
        self._orders: Any = None
        self._orders_due = self._hiring_due = 0.0
        self._deaths = 0
        self.counters: dict[str, int] = {}
        self.records: deque[str] = deque()
        self.is_halted = self._is_learner_doubted = False
        self._start_learner()

    def turn(self, timeout: float) -> None:
        ready, _ = ray.wait(list(self._pending), timeout=timeout, fetch_local=False)
        if not self._pending:
            time.sleep(timeout)
        for reference in ready:
            self._pending.pop(reference)(reference)
        if self._is_learner_doubted:
            self._is_learner_doubted = False
            answer = self.learner.ask.remote("counters")
            self._pending[answer] = partial(self._from_learner, self.learner)
        if self.is_halted:
            return
        if time.monotonic() >= self._hiring_due:
            self._hire()
        if self._orders is not None:
            self._dispatch()

    def check_learner(self) -> None:
        """Have the next turn find out whether it is alive. Safe from any thread."""
        self._is_learner_doubted = True

    @property
    def is_drained(self) -> bool:
        """Whether the learner has absorbed all that it was sent."""
        return not any(worker.waiting for worker in self._workers)

    def dismiss(self) -> None:
        for actor in self.learner, *(worker.actor for worker in self._workers):
            ray.kill(actor)

    def _start_learner(self) -> None:
        checkpoint, options = self._newest(), placement.learner_options(self._config)
        self._games_before = checkpoint.counters["games"] if checkpoint else 0
        self.learner = ray.remote(LearnerActor).options(**options).remote()
        started = self.learner.start.remote(*self._recipe, checkpoint)
        self._orders = None
        self._pending[started] = partial(self._on_learner_started, self.learner)

    def _hire(self) -> None:
        self._hiring_due = time.monotonic() + _HIRING_SECONDS
        options = placement.worker_options(self._config)
        for _ in range(placement.worker_count(self._config) - len(self._workers)):
            worker = _Worker(ray.remote(WorkerActor).options(**options).remote())
            self._workers.append(worker)
            number = next(self._numbers)
            started = worker.actor.start.remote(*self._recipe, number, self._games_before)
            self._pending[started] = partial(self._from_worker, worker)

    def _dispatch(self) -> None:
        for worker in self._workers:
            if not worker.is_busy and worker.waiting < _MAX_WAITING:
                worker.is_busy = True
                harvest, done = worker.actor.play.options(num_returns=2).remote([self._orders])
                self._pending[done] = partial(self._on_played, worker, harvest)

    def _request_orders(self) -> None:
        self._orders_due = float("inf")
        orders, done = self.learner.orders.options(num_returns=2).remote()
        self._pending[done] = partial(self._on_orders, self.learner, orders)

    def _on_learner_started(self, learner: Any, reference: Any) -> None:
        if counters := self._from_learner(learner, reference):
            self.counters = counters
            self._request_orders()

    def _on_orders(self, learner: Any, orders: Any, reference: Any) -> None:
        if self._from_learner(learner, reference):
            self._orders, self._orders_due = orders, time.monotonic() + _ORDERS_SECONDS

    def _on_played(self, worker: _Worker, harvest: Any, reference: Any) -> None:
        version = self._from_worker(worker, reference)
        if version is not None and not self.is_halted:
            worker.waiting += 1
            absorbed = self.learner.absorb.remote([harvest], version)
            self._pending[absorbed] = partial(self._on_absorbed, self.learner, worker)

    def _on_absorbed(self, learner: Any, worker: _Worker, reference: Any) -> None:
        if report := self._from_learner(learner, reference):
            self.counters, self._deaths = report[0], 0
            self.records.append(report[1])
            if time.monotonic() >= self._orders_due:
                self._request_orders()
        worker.waiting -= 1

    def _from_learner(self, learner: Any, reference: Any) -> Any:
        """None if it died, in which case a new one goes on from the last checkpoint."""
        if learner is not self.learner:
            return None
        try:
            return fetch(reference)
        except ActorLostError as error:
            self._count_death("The learner", error)
            ray.kill(learner)
            self._start_learner()
            return None

    def _from_worker(self, worker: _Worker, reference: Any) -> Any:
        """None if it died, in which case the next hiring replaces it."""
        worker.is_busy = False
        try:
            return fetch(reference)
        except ActorLostError as error:
            self._count_death("A worker", error)
            ray.kill(worker.actor)
            self._workers.remove(worker)
            return None

    def _count_death(self, who: str, error: Exception) -> None:
        self._deaths += 1
        if self._deaths > _MAX_DEATHS * (1 + placement.worker_count(self._config)):
            raise InputError(f"actors keep dying, perhaps for want of memory: {error}")
        _log.warning("%s was lost, and is being replaced.", who)


class ActorLostError(Exception):
    """The actor or its node died. Its own code did not fail."""


def fetch(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except RayTaskError as error:
        if isinstance(error.cause, InputError):
            raise error.cause from None
        raise
    except RayError as error:
        raise ActorLostError(str(error).strip().splitlines()[0]) from None
