"""The service apart from HTTP: it warms up, queues requests, and follows its leagues' files."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

from league.serving.http.batch_queue import BatchQueue
from league.serving.http.catalog import Catalog, Served, Source
from league.serving.http.errors import Refusal, try_later
from league.serving.http.metrics import Metrics
from league.serving.http.notes import listening, taking_notes
from league.serving.http.positions import describe, read_moves
from league.serving.http.schemas import AdviceRequest, PositionRequest
from league.serving.http.settings import BATCH_BUDGETS, ServiceSettings
from league.team.advice import Advice
from league.team.questions import Ask, Query
from league.team.specialists import OPENING_RULE
from league_envs._util.errors import InputError
from league_envs.own.faults import RulesError

_QUICK_BUDGETS = 4  # Times the default. More goes to the slow queue, where it delays no quick one.
_log = logging.getLogger(__name__)

Reply = dict[str, Any]
Outcome = Reply | Exception


class _Queues(NamedTuple):
    quick: BatchQueue
    slow: BatchQueue
    positions: BatchQueue


class Service:
    def __init__(self, sources: Sequence[Source], settings: ServiceSettings) -> None:
        self.settings, self.catalog, self.metrics = settings, Catalog(sources, settings), Metrics()
        self.is_warm = self.is_draining = False
        self.failure: BaseException | None = None  # Why it will never be warm.
        self._queues = {served: self._queues_for(served) for served in self.catalog.leagues}

    @property
    def status(self) -> str:
        return "draining" if self.is_draining else "ready" if self.is_warm else "warming"

    @property
    def is_idle(self) -> bool:
        return all(queue.is_idle for queues in self._queues.values() for queue in queues)

    def warm_up(self) -> None:
        for served in self.catalog.leagues:
            served.edition.agent.warm_up()
            describe(served.game, PositionRequest(deal=0))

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
        (outcome,) = await self._submit(served, [self._ask(served, request)])
        return _or_raise(outcome)

    async def advise_all(self, requests: Sequence[AdviceRequest]) -> list[Reply]:
        """A request that is at fault gets its refusal as its result, and spoils no other."""
        self._check_open()
        outcomes: dict[int, Outcome] = {}
        asks: dict[Served, dict[int, Ask]] = defaultdict(dict)
        for row, request in enumerate(requests):
            try:
                served = self.catalog.find(request.league)
                ask = self._ask(served, request)
                asks[served][row] = ask
            except Refusal as refusal:
                outcomes[row] = refusal
        self._check_total(asks)
        pending = []
        try:
            for served, own in asks.items():
                pending.append(self._submit(served, list(own.values())))
            for own, results in zip(asks.values(), await asyncio.gather(*pending), strict=True):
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

    def _queues_for(self, served: Served) -> _Queues:
        search = partial(self._search, served)
        works = search, search, partial(_describe_all, served)
        queues = _Queues(*(BatchQueue(work, self.settings) for work in works))
        for name, queue in zip(_Queues._fields, queues, strict=True):
            gauge = self.metrics.waiting.labels(served.name, name)
            gauge.set_function(partial(getattr, queue, "waiting"))
        steps = self.metrics.steps.labels(served.name)
        steps.set_function(lambda: served.edition.agent.league.learner_steps)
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

    def _check_open(self) -> None:
        if self.is_draining:
            raise try_later(503, "the service is shutting down", 1)

    def _ask(self, served: Served, request: AdviceRequest) -> Ask:
        most, longest = served.max_simulations, self.settings.max_seconds
        if (request.simulations or 0) > most:
            raise Refusal(422, f"simulations is past this service's limit of {most:,}")
        if (request.seconds or 0) > longest:
            raise Refusal(422, f"seconds is past this service's limit of {longest:g}")
        budget = request.simulations or (most if request.seconds else served.default_simulations)
        fields = vars(request).copy()
        fields.update(simulations=budget, moves=request.moves or ())
        del fields["league"]
        return Ask(**fields)

    def _check_total(self, asks: dict[Served, dict[int, Ask]]) -> None:
        longest = self.settings.max_seconds
        total = sum(
            ask.seconds / longest if ask.seconds else _budget(ask) / served.max_simulations
            for served, own in asks.items()
            for ask in own.values()
        )
        if total > BATCH_BUDGETS + 1e-9:
            raise Refusal(
                422,
                f"the batch's budgets add up to {total:.1f} times the largest for one request, "
                f"and the limit is {BATCH_BUDGETS}; split the batch",
            )

    def _submit(self, served: Served, asks: list[Ask]) -> asyncio.Future[list[Outcome]]:
        is_timed, total = any(ask.seconds for ask in asks), sum(map(_budget, asks))
        is_quick = not is_timed and total <= _QUICK_BUDGETS * served.default_simulations
        queue = self._queues[served].quick if is_quick else self._queues[served].slow
        plans = frozenset((ask.simulations, ask.seconds, ask.rule, ask.member) for ask in asks)
        untimed = sum(_budget(ask) for ask in asks if not ask.seconds)
        return queue.submit(asks, plans, untimed / served.max_simulations)

    def _search(self, served: Served, asks: list[Ask]) -> list[Outcome]:
        """On a queue's thread, as is the replay of each history."""
        agent, version = served.edition

        def pose(ask: Ask) -> Query:
            read_moves(served.game, ask.moves)
            return agent.pose(ask)

        posed = [_attempt(pose, ask) for ask in asks]
        queries = [query for query, _ in posed if not isinstance(query, Exception)]
        answers = agent.decide(queries)
        if answers:
            spent = sum(answer.advice.simulations for answer in answers)
            self.metrics.count_search(served.name, len(answers), spent)
        outcomes: list[Outcome] = []
        remaining, names = iter(answers), served.game.seat_names
        for query, notes in posed:
            if isinstance(query, Exception):
                outcomes.append(query)
                continue
            advice, strategy = next(remaining)
            context = {"point_of_view": names[advice.player], "reason": _reason(advice, query)}
            context |= {"league": served.name, "version": version}
            outcomes.append(vars(advice) | context | {"warnings": notes, "strategy": strategy})
        return outcomes


def _describe_all(served: Served, requests: list[PositionRequest]) -> list[Outcome]:
    attempts = (_attempt(partial(describe, served.game), request) for request in requests)
    return [
        facts
        if isinstance(facts, Exception)
        else facts | {"league": served.name, "warnings": notes}
        for facts, notes in attempts
    ]


def _attempt(read: Callable[[Any], Any], request: Any) -> tuple[Any, list[str]]:
    """The result or the exception, which must not reach the rest of the batch; and warnings."""
    with taking_notes() as notes:
        try:
            return read(request), notes
        except RulesError as error:  # It quotes the operator's code, and is not the caller's fault.
            return error, notes
        except InputError as error:
            return Refusal(422, str(error)), notes
        except Exception as error:
            return error, notes


def _budget(ask: Ask) -> int:
    assert ask.simulations is not None
    return ask.simulations


def _or_raise(outcome: Outcome) -> Reply:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _as_result(outcome: Outcome) -> Reply:
    if isinstance(outcome, Refusal):
        return {"status": outcome.status, "detail": outcome.detail}
    return _or_raise(outcome)


def _reason(advice: Advice, query: Query) -> str:
    member = f"Member {advice.member}"
    if advice.rule == OPENING_RULE:
        return f"{member} is the specialist for this opening."
    if advice.rule is None:
        return f"{member} {'is the only one' if query.plan.member is None else 'was asked alone'}."
    return f"{member} was chosen by the {advice.rule} rule."
