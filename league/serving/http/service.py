"""The service apart from HTTP: it warms up, queues requests, and follows its leagues' files."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from math import inf
from typing import NamedTuple

from league.agents.requests import MoveRequest
from league.population.registries import SELECTORS
from league.serving.http.batch_queue import BatchQueue
from league.serving.http.catalog import Catalog, Served, Source
from league.serving.http.errors import Refusal, try_later
from league.serving.http.metrics import Metrics
from league.serving.http.notes import listening
from league.serving.http.positions import describe, read_moves
from league.serving.http.schemas import AdviceRequest, AnalysisRequest, PositionRequest
from league.serving.http.sessions import Sessions
from league.serving.http.settings import BATCH_BUDGETS, ServiceSettings
from league.serving.http.work import Outcome, Reply, Task, Worker
from league_base.errors import InputError, suggest
from league_envs.core.game import Game
from league_envs.core.hidden_game import HiddenGame

_QUEUE_BUDGETS = 4  # A search that costs more defaults goes to a slower queue, and delays none.
_QUESTION_SECONDS = 0.3  # What an agent's `advice_simulations` take.
_USUAL_PLIES = 4  # A hidden game's history this long counts as one budget.
_EARLIER_HANDS = 50  # And so do this many earlier hands.
_log = logging.getLogger(__name__)


class _Queues(NamedTuple):
    quick: BatchQueue  # by the default of a batch
    usual: BatchQueue  # by the default of a request on its own
    slow: BatchQueue
    positions: BatchQueue


class Service:
    def __init__(self, sources: Sequence[Source], settings: ServiceSettings) -> None:
        self.settings, self.catalog, self.metrics = settings, Catalog(sources, settings), Metrics()
        self.is_warm = self.is_draining = False
        self.failure: BaseException | None = None  # Why it will never be warm.
        self.sessions = Sessions()
        self._workers = {s: Worker(s, self.metrics, self.sessions) for s in self.catalog.leagues}
        self._queues = {served: self._queues_for(served) for served in self.catalog.leagues}

    @property
    def status(self) -> str:
        return "draining" if self.is_draining else "ready" if self.is_warm else "warming"

    @property
    def is_idle(self) -> bool:
        return all(queue.is_idle for queues in self._queues.values() for queue in queues)

    def warm_up(self) -> None:
        for served in self.catalog.leagues:
            served.current.agent.warm_up()
            describe(served.game, PositionRequest(deal=0, details=True, count=True))

    def abandon(self) -> None:
        """Refuse all that has been accepted and is not yet answered."""
        for queues in self._queues.values():
            for queue in queues:
                queue.abandon(try_later(503, "the service is shutting down", 1))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        upkeep = asyncio.create_task(self._keep_up())
        try:
            with listening():
                yield
        finally:
            upkeep.cancel()
            for queues in self._queues.values():
                for queue in queues:
                    queue.close()

    async def advise(self, request: AdviceRequest) -> Reply:
        self._check_open()
        served = self.catalog.find(request.league)
        asked = self._move_request(served, request, served.default_simulations)
        session = request.session
        task = None if session is None else partial(self._workers[served].think, asked, session)
        (outcome,) = await self._submit(served, [asked], task)
        return _or_raise(outcome)

    async def stream(self, request: AdviceRequest) -> AsyncGenerator[tuple[str, Reply], None]:
        """`progress` as the search deepens, and then the `advice`."""
        self._check_open()
        served, loop = self.catalog.find(request.league), asyncio.get_running_loop()
        asked = self._move_request(served, request, served.default_simulations)
        replies = asyncio.Queue[Reply | None]()

        def report(reply: Reply) -> None:
            loop.call_soon_threadsafe(replies.put_nowait, reply)

        think = partial(self._workers[served].think, asked, request.session, report)
        future = self._submit(served, [asked], think)
        future.add_done_callback(lambda _: replies.put_nowait(None))
        try:
            while reply := await replies.get():
                yield "progress", reply
            yield "advice", _or_raise(future.result()[0])
        finally:
            future.cancel()

    async def analyse(self, request: AnalysisRequest) -> Reply:
        self._check_open()
        served = self.catalog.find(request.league)
        _check_budget(served, request.simulations, request.rule)
        task = partial(self._workers[served].analyse, request, self.settings.default_simulations)
        queue = self._queues[served].slow
        (outcome,) = await queue.submit([task], task, seconds=self.settings.analysis_seconds)
        return _or_raise(outcome)

    async def advise_all(self, requests: Sequence[AdviceRequest]) -> list[Reply]:
        """A request that is at fault gets its refusal as its result, and spoils no other."""
        self._check_open()
        outcomes: dict[int, Outcome] = {}
        wanted: dict[Served, dict[int, MoveRequest]] = defaultdict(dict)
        for row, request in enumerate(requests):
            try:
                served = self.catalog.find(request.league)
                if request.session is not None:
                    raise Refusal(422, "a batch keeps no session; send this request alone")
                wanted[served][row] = self._move_request(served, request, served.batch_simulations)
            except Refusal as refusal:
                outcomes[row] = refusal
        self._check_total(wanted)
        pending = []
        try:
            for served, own in wanted.items():
                pending.append(self._submit(served, list(own.values())))
            for own, results in zip(wanted.values(), await asyncio.gather(*pending), strict=True):
                outcomes.update(zip(own, results, strict=True))
        finally:
            for future in pending:  # If one queue refuses, the others need not search.
                future.cancel()
        return [_as_result(outcomes[row]) for row in range(len(requests))]

    async def describe(self, request: PositionRequest) -> Reply:
        self._check_open()
        queue = self._queues[self.catalog.find(request.league)].positions
        (outcome,) = await queue.submit([request], kind=None, share=1 / 8)
        return _or_raise(outcome)

    async def convert(
        self, league: str | None, stack: float | None, work: Callable[[Game], Reply]
    ) -> Reply:
        """Read or write a record, which may take as long as a search."""
        self._check_open()
        served = self.catalog.find(league)
        task = partial(self._workers[served].convert, work, stack)
        (outcome,) = await self._queues[served].usual.submit([task], task)
        return _or_raise(outcome)

    def _queues_for(self, served: Served) -> _Queues:
        worker = self._workers[served]
        works = worker.search, worker.search, worker.search, worker.describe
        queues = _Queues(*(BatchQueue(work, self.settings) for work in works))
        for name, queue in zip(_Queues._fields, queues, strict=True):
            gauge = self.metrics.waiting.labels(served.name, name)
            gauge.set_function(partial(getattr, queue, "waiting"))
        steps = self.metrics.steps.labels(served.name)
        steps.set_function(lambda: served.current.agent.league.learner_steps)
        return queues

    async def _keep_up(self) -> None:
        try:
            await asyncio.to_thread(self.warm_up)
        except Exception as error:
            self.failure = error
            return
        self.is_warm = True
        for queues in self._queues.values():
            for queue in queues:
                queue.open()
        _log.info("Ready.")
        while self.settings.follow_seconds:
            await asyncio.sleep(self.settings.follow_seconds)
            for served in self.catalog.leagues:
                if (is_loaded := await asyncio.to_thread(served.refresh)) is not None:
                    outcome = "loaded" if is_loaded else "refused"
                    self.metrics.reloads.labels(served.name, outcome).inc()
                if is_loaded:
                    self.sessions.forget(served.name)

    def _check_open(self) -> None:
        if self.is_draining:
            raise try_later(503, "the service is shutting down", 1)

    def _move_request(self, served: Served, request: AdviceRequest, default: int) -> MoveRequest:
        most, longest = served.max_simulations, self.settings.max_seconds
        _check_budget(served, request.simulations, request.rule)
        if (request.seconds or 0) > longest:
            raise Refusal(422, f"seconds is past this service's limit of {longest:g}")
        budget = request.simulations or (most if request.seconds else default)
        fields = vars(request).copy()
        fields.update(simulations=budget, moves=request.moves or ())
        del fields["league"], fields["session"]
        return MoveRequest(**fields)

    def _check_total(self, wanted: dict[Served, dict[int, MoveRequest]]) -> None:
        longest = self.settings.max_seconds
        total = sum(
            asked.seconds / longest if asked.seconds else _budget(asked) / served.max_simulations
            for served, own in wanted.items()
            for asked in own.values()
        )
        if total > BATCH_BUDGETS + 1e-9:
            raise Refusal(
                422,
                f"the batch's budgets add up to {total:.1f} times the largest for one request, "
                f"and the limit is {BATCH_BUDGETS}; split the batch",
            )

    def _submit(
        self, served: Served, wanted: list[MoveRequest], task: Task | None = None
    ) -> asyncio.Future[list[Outcome]]:
        """The requests are searched in a batch, unless `task` stands for them."""
        kinds = frozenset((a.seconds, a.simulations, a.rule, a.member, _shape(a)) for a in wanted)
        timed = sum(seconds or 0 for seconds, *_ in kinds)  # Those of one kind share their time.
        weights = [_weight(served, asked) for asked in wanted]
        costs = [weight * _budget(asked) for weight, asked in zip(weights, wanted, strict=True)]
        queue = _queue_for(served, self._queues[served], inf if timed else sum(costs))
        seconds = self.settings.max_seconds + timed
        untimed = sum(cost for cost, asked in zip(costs, wanted, strict=True) if not asked.seconds)
        expected = _QUESTION_SECONDS * untimed / served.current.agent.advice_simulations
        if task:
            return queue.submit([task], task, seconds=seconds, expected=expected)
        is_quick = queue is self._queues[served].quick
        # A long history must not share its fate with a short one.
        kind = kinds, is_quick or int(max(weights)).bit_length()
        return queue.submit(wanted, kind, untimed / served.max_simulations, seconds, expected)


def _queue_for(served: Served, queues: _Queues, cost: float) -> BatchQueue:
    if cost <= _QUEUE_BUDGETS * served.batch_simulations:
        return queues.quick
    return queues.usual if cost <= _QUEUE_BUDGETS * served.default_simulations else queues.slow


def _check_budget(served: Served, simulations: int | None, rule: str | None) -> None:
    if (simulations or 0) > (most := served.max_simulations):
        raise Refusal(422, f"simulations is past this service's limit of {most:,}")
    agent = served.current.agent
    offered = [*agent.selector_rules, *["adapt"] * bool(agent.counters)]
    if rule and rule not in offered and not SELECTORS.is_builtin(rule):
        raise Refusal(422, f"unknown rule '{rule}'. {suggest(rule, offered)}")


def _shape(asked: MoveRequest) -> Hashable:
    """What else keeps two requests from being searched together."""
    return asked.level, asked.stack, *sorted((asked.search or {}).items())


def _weight(served: Served, asked: MoveRequest) -> float:
    """The cost of each simulation. Under hidden information, every earlier move is solved again."""
    if not isinstance(served.game, HiddenGame):
        return 1
    try:
        plies = len(read_moves(served.game, asked.moves))
    except InputError:  # It will be refused before any search.
        return 1
    return max(1, plies / _USUAL_PLIES) + len(asked.earlier or ()) / _EARLIER_HANDS


def _budget(asked: MoveRequest) -> int:
    assert asked.simulations is not None
    return asked.simulations


def _or_raise(outcome: Outcome) -> Reply:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _as_result(outcome: Outcome) -> Reply:
    return outcome.as_result() if isinstance(outcome, Refusal) else _or_raise(outcome)
