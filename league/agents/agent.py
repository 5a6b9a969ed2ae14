"""A league that is ready to play. Everything above it asks here, whatever the league's search."""

import copy
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import inf, isfinite
from typing import Any, NamedTuple, Self

import numpy as np

from league.agents.advice import Advice, Choices
from league.agents.levels import Level, move_at_level
from league.agents.requests import MoveRequest, Position, SearchJob, TreeCache, Turn, check_floor
from league.population.league import League
from league.search.limits import Limits
from league_base.arrays import Array, Bools, Doubles, Ints, State, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE, Game
from league_envs.core.hidden_game import HiddenGame

_WARM_UP_PLIES = 16
_ENDINGS = {
    "memory": "The search ended early, after {:,} simulations, at its limit of memory.",
    "simulations": "The search ended before its time, at its cap of {:,} simulations.",
}

Strategy = dict[str, dict[str, float]]  # hand, move, probability
Mover = Callable[[Sequence[Turn]], list[int]]  # The turns are from different games.


class Answer(NamedTuple):
    advice: Advice
    strategy: Strategy | None = None


class Assessment(NamedTuple):
    """Which of a position's moves member 0's search cannot rule out."""

    actions: Ints
    is_legitimate: Bools
    weights: Array  # A move is drawn in proportion to these.
    lookahead: int  # The plies that it expects after the best move; at least 1.
    policy: Array | None = None  # [H, A] for every hand, if the opponent can reason from it.


class Agent(ABC):
    """Keeps nothing between calls, so threads may share one."""

    league: League
    game: Game
    counters: Mapping[str, int] = {}  # Members past the trained ones, by the opponent they counter.
    default_simulations: int  # For each of many positions, as in puzzles and matches.
    advice_simulations: int  # For one question: about 0.3 seconds.
    max_simulations: int
    max_served_simulations: int  # For one request to the service, unless its operator says.
    stacks: tuple[float, float] | None = None  # In hold'em: the least and the most, in big blinds.
    sharpness = 1.0  # A review allows so much more loss before each mark.
    simulations_at_once = 100_000  # Over all the positions of one search.

    # Limits and settings

    def check_simulations(self, simulations: int | None) -> int:
        budget = self.default_simulations if simulations is None else simulations
        if not 1 <= budget <= self.max_simulations:
            raise InputError(f"simulations is {budget}; give 1 to {self.max_simulations:,}")
        return budget

    def check_limits(self, simulations: int | None, seconds: float | None) -> Limits:
        """Of one question."""
        if seconds is not None and not (isfinite(seconds) and seconds > 0):
            raise InputError(f"seconds is {seconds}; give a time above 0")
        if simulations is None:
            simulations = self.max_simulations if seconds else self.advice_simulations
        return Limits(seconds or inf, self.check_simulations(simulations))

    def check_member(self, member: int) -> None:
        if not 0 <= member < (count := self.league.members + len(self.counters)):
            raise InputError(f"there is no member {member}; choose from 0 to {count - 1}")

    def game_at(self, stack: float | None) -> Game:
        """The game in which both players begin with so many big blinds; for None, its own."""
        if stack is not None:
            raise InputError(f"a stack is for hold'em, not {self.game.name}; leave it out")
        return self.game

    @property
    @abstractmethod
    def selector_rules(self) -> tuple[str, ...]:
        """The default comes first."""

    @abstractmethod
    def check_rule(self, rule: str | None) -> str:
        """The selector rule's own name; for None, the default's."""

    def with_search(self, settings: Mapping[str, Any] | None) -> Self:
        """The same network, searching with these settings in place of the league's own."""
        if not settings:
            return self
        changed = copy.copy(self)
        changed._change_search(
            {k.strip().lower().replace("-", "_"): v for k, v in settings.items()}
        )
        return changed

    @abstractmethod
    def _change_search(self, settings: Mapping[str, Any]) -> None: ...

    # Advice, in which Python, the command line and HTTP agree

    def advise(self, request: MoveRequest) -> Advice:
        return self.decide([self.pose(request)])[0].advice

    def pose(self, request: MoveRequest) -> SearchJob:
        """Every InputError is raised here, before any search."""
        if request.seed is not None and request.seed < 0:
            raise InputError(f"the seed is {request.seed}; give a whole number from 0")
        if request.member is not None:
            self.check_member(request.member)
        if request.earlier and not self.counters:
            raise InputError("this league has no counter-strategies; leave out the earlier hands")
        if request.chart and not self.stacks:
            raise InputError(f"a chart is for hold'em, not {self.game.name}; leave it out")
        self.game_at(request.stack)
        agent = self.with_search(request.search)
        limits = agent.check_limits(request.simulations, request.seconds)
        job = agent._pose(request, limits, check_floor(request.purify, request.threshold))
        settings = (request.search or {}).items()
        frozen = ((key, tuple(v) if isinstance(v, list) else v) for key, v in settings)
        job = job._replace(search=tuple(sorted(frozen)))
        if request.level is not None:
            level = Level.of(request.level)
            limits.simulations = level.limit(limits.simulations, agent.default_simulations)
            job = job._replace(level=request.level, seed=request.seed)
        if request.allowed is None:
            return job
        return job._replace(allowed=self._read_allowed(job.position, request.allowed))

    def decide(self, jobs: Sequence[SearchJob]) -> list[Answer]:
        """Unless it is timed, an answer does not depend on the other jobs."""
        batches = defaultdict(list)
        for row, job in enumerate(jobs):
            batches[job.batch].append(row)
        answers: dict[int, Answer] = {}
        for rows in batches.values():
            agent, limits = self.with_search(dict(jobs[rows[0]].search)), jobs[rows[0]].limits
            fitting = agent._positions_at_once(int(limits.simulations))
            size = len(rows) if limits.is_timed else fitting
            for at in range(0, len(rows), size):
                some = rows[at : at + size]
                answers.update(zip(some, agent._search([jobs[r] for r in some]), strict=True))
        return [self._finish(job, answers[row]) for row, job in enumerate(jobs)]

    def think(
        self, job: SearchJob, cache: TreeCache, on_progress: Callable[[Advice], None] | None = None
    ) -> Answer:
        """One job, going on from `cache`. With an empty one, the answer is `decide`'s."""
        agent = self.with_search(dict(job.search))
        return self._finish(job, agent._think(job, cache, on_progress))

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no request pays for it."""
        moves: list[str] = []
        game, state = self.game, self.game.initial()[0]
        decisions, budget = 0, min(64, self.default_simulations)
        while decisions < 3 and len(moves) < _WARM_UP_PLIES and (legal := game.legal_moves(state)):
            if game.player(state[None])[0] != CHANCE:
                decisions += 1
                hand = self._any_hand(state)
                request = MoveRequest(moves=list(moves), hand=hand, simulations=budget)
                job = self.pose(request)
                restricted = self.pose(replace(request, allowed=[self.advise(request).move]))
                self.decide([job, restricted._replace(floor=0.01, wants_strategy=True)])
            moves.append(list(legal)[-1])
            state = game.replay(None, moves)

    def _finish(self, job: SearchJob, answer: Answer) -> Answer:
        advice, limits = answer.advice, job.limits
        if advice.reason is None:
            how = f"was chosen by the {advice.rule} rule" if advice.rule else "searched alone"
            advice = replace(advice, reason=job.reason or f"Member {advice.member} {how}.")
        if job.level is not None and (move := move_at_level(advice, job, self.game)) != advice.move:
            advice = self._with_move(advice, job, move)
        # Equal shares of a budget may leave a few simulations over.
        is_capped = advice.simulations + len(advice.members) > limits.simulations
        if limits.is_timed and is_capped and not advice.proven:
            advice = replace(advice, ended_by="simulations")
        if advice.ended_by:
            ending = _ENDINGS[advice.ended_by].format(advice.simulations)
            advice = replace(advice, reason=f"{advice.reason} {ending}")
        return answer._replace(advice=advice)

    def _with_move(self, advice: Advice, job: SearchJob, move: str) -> Advice:
        value = next(candidate.value for candidate in advice.candidates if candidate.move == move)
        reason = f"Level {job.level} drew this move in place of the search's own."
        return replace(advice, move=move, value=value, proven=False, mate=None, reason=reason)

    def _read_allowed(self, position: Position, moves: str | Sequence[str]) -> frozenset[int]:
        names = self.game.split_moves(moves) if isinstance(moves, str) else moves
        if not names:
            raise InputError("no move is allowed; list at least one, or leave `allowed` out")
        actions = set()
        for name in dict.fromkeys(map(str, names)):
            try:
                actions.add(self._parse_action(position, name))
            except InputError as error:
                raise InputError(f"the allowed move '{name}' is illegal: {error}") from None
        return frozenset(actions)

    def _parse_action(self, position: Position, name: str) -> int:
        return self.game.parse_move(position.state, name)

    def _any_hand(self, state: State) -> str | None:
        return None

    def _positions_at_once(self, simulations: int) -> int:
        return max(1, self.simulations_at_once // simulations)

    @abstractmethod
    def _pose(self, request: MoveRequest, limits: Limits, floor: float) -> SearchJob: ...

    @abstractmethod
    def _search(self, jobs: list[SearchJob]) -> list[Answer]:
        """The jobs are of one batch."""

    @abstractmethod
    def _think(
        self, job: SearchJob, cache: TreeCache, on_progress: Callable[[Advice], None] | None
    ) -> Answer: ...

    # Play and measurement, without the reasons

    @abstractmethod
    def mover(
        self,
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> Mover:
        """One side of a match, which may remember its searches from move to move."""

    @abstractmethod
    def choose(
        self,
        states: States,
        simulations: int,
        rule: str | None = None,
        member: int | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> tuple[Choices, Array]:
        """Where nothing is hidden: a move for each position, and the simulations spent.

        With `homogeneous_seed`, noisy copies of member 0 stand in for the members. `size` leaves
        out the later members.
        """

    @abstractmethod
    def assessor(self, simulations: int | None) -> Callable[[Position], Assessment]:
        """For measuring a game's depth."""


class MixedAgent(Agent):
    """One that plays mixed strategies, as hidden information needs. A seat keeps its member."""

    def __init__(self, league: League) -> None:
        self.league, self.game = league, league.game

    @abstractmethod
    def select(self, rule: str | None = None, member: int | None = None) -> tuple[int, int]:
        """The member that plays each seat for a whole game."""

    @abstractmethod
    def policies(
        self, positions: Sequence[Position], member: int, simulations: int, seed: int
    ) -> list[Doubles]:
        """The member's probability for each action, [A]."""

    def _parse_action(self, position: Position, name: str) -> int:
        if isinstance(self.game, HiddenGame):
            return self.game.parse_action(position.state, position.private, name)
        return super()._parse_action(position, name)
