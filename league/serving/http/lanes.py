"""A bounded queue in front of one thread, which takes like requests as one batch."""

import asyncio
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

from league.serving.http.errors import Refusal, try_later
from league.serving.http.settings import MAX_BATCH, ServiceSettings

_LONGEST_RETRY = 60

Work = Callable[[list[Any]], list[Any]]  # One result for each item.


@dataclass(eq=False)
class _Job:
    items: Sequence[Any]
    kind: Hashable
    share: float
    results: asyncio.Future[list[Any]]
    timer: asyncio.TimerHandle | None = None


class Lane:
    """Only `work` runs on the thread. All else belongs to the event loop, so nothing is locked.

    No request waits for company: a batch is whatever arrived while the last one was searched.
    """

    def __init__(self, work: Work, settings: ServiceSettings) -> None:
        self._work, self._settings = work, settings
        self._thread = ThreadPoolExecutor(1, "league-lane")
        self._jobs: dict[_Job, None] = {}  # An ordered set.
        self._is_open = self._is_busy = False
        self._seconds_each = 0.0
        self.waiting = 0  # items

    @property
    def is_idle(self) -> bool:
        return not (self._jobs or self._is_busy)

    def open(self) -> None:
        """Until now requests could queue, but were neither begun nor timed."""
        self._is_open = True
        for job in self._jobs:
            self._start_timer(job)
        self._begin()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def submit(
        self, items: Sequence[Any], kind: Hashable, share: float = 0.0
    ) -> asyncio.Future[list[Any]]:
        """Jobs of one `kind` go together, as long as their shares of a batch sum to at most 1."""
        if self.waiting and self.waiting + len(items) > self._settings.queue:
            raise self._refusal(429, "the queue is full")
        job = _Job(items, kind, share, asyncio.get_running_loop().create_future())
        self._jobs[job] = None
        self.waiting += len(items)
        if self._is_open and self._is_busy:
            self._start_timer(job)
        self._begin()
        return job.results

    def _begin(self) -> None:
        if self._is_busy or not self._is_open or not (jobs := self._take()):
            return
        self._is_busy, items = True, [item for job in jobs for item in job.items]
        running = asyncio.get_running_loop().run_in_executor(self._thread, self._work, items)
        running.add_done_callback(partial(self._finish, jobs, time.monotonic()))

    def _take(self) -> list[_Job]:
        """The oldest job, and those after it that can join it."""
        taken: list[_Job] = []
        count, share = 0, 0.0
        for job in list(self._jobs):
            if job.results.cancelled():
                self._remove(job)
            elif not taken or job.kind == taken[0].kind:
                count, share = count + len(job.items), share + job.share
                if taken and (count > MAX_BATCH or share > 1):
                    break
                self._remove(job)
                taken.append(job)
        return taken

    def _finish(self, jobs: list[_Job], began: float, running: asyncio.Future[list[Any]]) -> None:
        self._is_busy = False
        if running.cancelled():
            return
        self._seconds_each = (time.monotonic() - began) / sum(len(job.items) for job in jobs)
        self._begin()
        error, at = running.exception(), 0
        for job in jobs:
            if error and not job.results.done():
                job.results.set_exception(error)
            elif not job.results.done():
                job.results.set_result(running.result()[at : at + len(job.items)])
            at += len(job.items)

    def _start_timer(self, job: _Job) -> None:
        loop = asyncio.get_running_loop()
        job.timer = loop.call_later(self._settings.wait_seconds, self._give_up, job)

    def _give_up(self, job: _Job) -> None:
        self._remove(job)
        if not job.results.done():
            cause = f"the request waited {self._settings.wait_seconds:g} s in the queue"
            job.results.set_exception(self._refusal(503, cause))

    def _remove(self, job: _Job) -> None:
        del self._jobs[job]
        self.waiting -= len(job.items)
        if job.timer:
            job.timer.cancel()

    def _refusal(self, status: int, cause: str) -> Refusal:
        seconds = ceil(self.waiting * self._seconds_each)
        return try_later(status, cause, min(max(seconds, 1), _LONGEST_RETRY))
