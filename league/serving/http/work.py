"""What runs on a queue's thread: replaying histories, searching, and putting replies together."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from league.agents.advice import Advice
from league.agents.agent import Answer
from league.agents.requests import MoveRequest, SearchJob
from league.evaluation.analysis.records import Record
from league.evaluation.analysis.review import review
from league.evaluation.formats.registry import formats_of
from league.search.deadline import DeadlineError
from league.serving.http.catalog import LeagueVersion, Served
from league.serving.http.errors import Refusal
from league.serving.http.metrics import Metrics
from league.serving.http.notes import taking_notes
from league.serving.http.positions import describe, read_moves
from league.serving.http.schemas import AnalysisRequest, PositionRequest
from league.serving.http.sessions import Sessions
from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.own.faults import RulesError

_WRITTEN_LINES, _WRITTEN_PLIES = 7, 7

Reply = dict[str, Any]
Outcome = Reply | Exception
Task = Callable[[], Outcome]  # It has its queue's thread to itself.


class Worker(NamedTuple):
    served: Served
    metrics: Metrics
    sessions: Sessions

    def search(self, items: list[Any]) -> list[Outcome]:
        """The items are requests for moves, which are searched together, or else tasks."""
        if not isinstance(items[0], MoveRequest):
            return [task() for task in items]
        current = self.served.current
        posed = [_attempt(partial(_pose, current, asked)) for asked in items]
        answers = current.agent.decide([q for q, _ in posed if not isinstance(q, Exception)])
        self._count(answers)
        remaining = iter(answers)
        return [
            q if isinstance(q, Exception) else self._reply(current, next(remaining), notes)
            for q, notes in posed
        ]

    def think(
        self,
        asked: MoveRequest,
        session: str | None,
        on_progress: Callable[[Reply], None] | None = None,
    ) -> Outcome:
        current = self.served.current
        job, notes = _attempt(partial(_pose, current, asked))
        if isinstance(job, Exception):
            return job

        def streamed(answer: Answer) -> Reply:
            lines = {
                "written_lines": _written_lines(self.served.game, job.position.state, answer.advice)
            }
            return self._reply(current, answer, notes) | lines

        report = None if on_progress is None else lambda a: on_progress(streamed(Answer(a)))
        with self.sessions.lend(self.served.name, current.version, session, asked.stack) as cache:
            answer = current.agent.think(job, cache, report)
        self._count([answer])
        return streamed(answer) if on_progress else self._reply(current, answer, notes)

    def analyse(self, request: AnalysisRequest, default: int | None) -> Outcome:
        """`default` is the operator's budget for each position, if any."""
        (agent, version), served = self.served.current, self.served

        def read_and_review() -> Reply:
            formats = formats_of(agent.game_at(request.stack))
            if request.text is not None and (request.position or request.moves):
                raise InputError("give either `text`, or `position` and `moves`")
            if request.text is not None:
                record = formats.read_record(request.text, request.game)
            elif isinstance(request.moves, str) and not request.position:
                record = formats.read_record(request.moves, request.game)
            else:
                record = Record(request.position or None, request.moves or ())
            plies = len(read_moves(served.game, record.moves))
            most = served.max_analysis_simulations
            if request.simulations is None:  # The review's own budget shrinks to fit.
                most = min(most, plies * min(default or most, served.max_simulations))
            return vars(review(agent, record, request.simulations, request.rule, most))

        found, notes = _attempt(read_and_review)
        context = {"league": served.name, "version": version, "warnings": notes}
        return found if isinstance(found, Exception) else found | context

    def convert(self, work: Callable[[Game], Reply], stack: float | None) -> Outcome:
        reply, notes = _attempt(lambda: work(self.served.game_at(stack)))
        context = {"league": self.served.name, "warnings": notes}
        return reply if isinstance(reply, Exception) else reply | context

    def describe(self, requests: list[PositionRequest]) -> list[Outcome]:
        def at_its_stack(request: PositionRequest) -> Reply:
            return describe(self.served.game_at(request.stack), request)

        attempts = (_attempt(partial(at_its_stack, request)) for request in requests)
        context = {"league": self.served.name}
        return [
            facts if isinstance(facts, Exception) else facts | context | {"warnings": notes}
            for facts, notes in attempts
        ]

    def _count(self, answers: list[Answer]) -> None:
        if answers:
            spent = sum(answer.advice.simulations for answer in answers)
            self.metrics.count_search(self.served.name, len(answers), spent)

    def _reply(self, current: LeagueVersion, answer: Answer, notes: list[str]) -> Reply:
        advice = answer.advice
        return vars(advice) | {
            "point_of_view": self.served.game.seat_names[advice.player],
            "league": self.served.name,
            "version": current.version,
            "warnings": notes,
            "strategy": answer.strategy,
        }


def _pose(current: LeagueVersion, asked: MoveRequest) -> SearchJob:
    read_moves(current.agent.game, asked.moves)
    return current.agent.pose(asked)


def _attempt(read: Callable[[], Any]) -> tuple[Any, list[str]]:
    """The result or the exception, which must not reach the rest of the batch; and warnings."""
    with taking_notes() as notes:
        try:
            return read(), notes
        except DeadlineError:
            raise
        except RulesError as error:  # It quotes the operator's code, and is not the caller's fault.
            return error, notes
        except InputError as error:
            return Refusal(422, str(error)), notes
        except Exception as error:
            return error, notes


def _written_lines(game: Game, state: State, advice: Advice) -> dict[str, str]:
    """Each of the best lines but for its first move, as in `12... Nc6 13. Bb5`."""
    if not advice.candidates[0].san_line:
        return {}
    first = 2 * int(str(game.move_number(state)).rstrip(".")) + advice.player

    def numbered(ply: int, san: str) -> str:
        if ply % 2 == 0:
            return f"{ply // 2}. {san}"
        return f"{ply // 2}... {san}" if ply == first + 1 else san

    return {
        c.move: " ".join(map(numbered, count(first + 1), (c.san_line or ())[1:_WRITTEN_PLIES]))
        for c in advice.candidates[:_WRITTEN_LINES]
    }
