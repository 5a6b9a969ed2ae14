"""A bounded queue in front of one thread, which takes like requests as one batch."""

import asyncio
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

from league.search.deadline import Deadline, DeadlineError, watching
from league.serving.http.errors import Refusal, try_later
from league.serving.http.settings import MAX_BATCH, ServiceSettings

_LONGEST_RETRY = 60

Work = Callable[[list[Any]], list[Any]]  # One result for each item.


@dataclass(eq=False)
class _Job:
    items: Sequence[Any]
    kind: Hashable
    share: float
    seconds: float  # After this long at work it is given up.
    expected: float  # The seconds that it is likely to take.
    results: asyncio.Future[list[Any]]
    timer: asyncio.TimerHandle | None = None


class _Batch(NamedTuple):
    jobs: list[_Job]
    deadline: Deadline


class BatchQueue:
    """Only `_work_on` runs on the thread. All else belongs to the event loop, so nothing is locked.

    No request waits for company: a batch is whatever arrived while the last one was searched.
    A batch is given up at its deadline, or once nobody waits for it.
    """

    def __init__(self, work: Work, settings: ServiceSettings) -> None:
        self._work, self._settings = work, settings
        self._handed: SimpleQueue[_Batch | None] = SimpleQueue()
        self._jobs: dict[_Job, None] = {}  # An ordered set.
        self._is_open = False
        self._running: _Batch | None = None
        self._seconds_each = 0.0
        self.waiting = 0  # items

    @property
    def is_idle(self) -> bool:
        return not (self._jobs or self._running)

    def open(self) -> None:
        """Until now requests could queue, but were neither begun nor timed."""
        self._is_open, loop = True, asyncio.get_running_loop()
        Thread(target=self._work_on, args=(loop,), name="league-batches", daemon=True).start()
        for job in self._jobs:
            self._start_timer(job)
        self._begin()

    def close(self) -> None:
        self._handed.put(None)

    def abandon(self, refusal: Refusal) -> None:
        """Answer every job with this, now."""
        waiting = list(self._jobs)
        for job in waiting:
            self._remove(job)
        for job in waiting + (self._running.jobs if self._running else []):
            if not job.results.done():
                job.results.set_exception(refusal)

    def submit(
        self,
        items: Sequence[Any],
        kind: Hashable,
        share: float = 0.0,
        seconds: float = 0.0,
        expected: float = 0.0,
    ) -> asyncio.Future[list[Any]]:
        """Jobs of one `kind` go together, as long as their shares of a batch sum to at most 1.

        `seconds` is the time that a job asks for, if that may be more than any job gets. A job
        whose turn would not come in time, by what those ahead are `expected` to take, is refused.
        """
        is_late = sum(job.expected for job in self._jobs) > self._settings.wait_seconds
        if is_late or (self.waiting and self.waiting + len(items) > self._settings.queue):
            raise self._refusal(429, "the queue is full")
        seconds = max(seconds, self._settings.work_seconds)
        expected = min(expected, seconds)
        job = _Job(
            items, kind, share, seconds, expected, asyncio.get_running_loop().create_future()
        )
        job.results.add_done_callback(lambda _: self._let_go(job))
        self._jobs[job] = None
        self.waiting += len(items)
        if self._is_open and self._running:
            self._start_timer(job)
        self._begin()
        return job.results

    def _begin(self) -> None:
        if self._running or not self._is_open or not (jobs := self._take()):
            return
        self._running = _Batch(jobs, Deadline(time.monotonic() + jobs[0].seconds))
        self._handed.put(self._running)

    def _let_go(self, job: _Job) -> None:
        if job in self._jobs:
            self._remove(job)
        elif self._running and all(other.results.done() for other in self._running.jobs):
            self._running.deadline.expire()

    def _work_on(self, loop: asyncio.AbstractEventLoop) -> None:
        while batch := self._handed.get():
            jobs, deadline = batch
            began, items = time.monotonic(), [item for job in jobs for item in job.items]
            results: list[Any] | Exception
            try:
                with watching(deadline.check):
                    results = self._work(items)
            except DeadlineError:
                results = Refusal(
                    422,
                    f"the search was given up at this service's limit of {jobs[0].seconds:g} s; "
                    "ask for fewer simulations, or about a shorter history",
                )
            except Exception as error:
                results = error
            seconds_each = (time.monotonic() - began) / len(items)
            with suppress(RuntimeError):  # The loop has closed, after a second Ctrl-C.
                loop.call_soon_threadsafe(self._finish, jobs, results, seconds_each)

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

    def _finish(self, jobs: list[_Job], results: list[Any] | Exception, each: float) -> None:
        self._running, self._seconds_each, at = None, each, 0
        self._begin()
        for job in jobs:
            start, at = at, at + len(job.items)
            if job.results.done():
                continue
            if isinstance(results, Exception):
                job.results.set_exception(results)
            else:
                job.results.set_result(results[start:at])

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
