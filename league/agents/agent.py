"""A league that is ready to play. Everything above it asks here, whatever the league's search."""

import copy
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import Any, NamedTuple, Self

import numpy as np

from league.agents.advice import Advice
from league.agents.levels import Level, at_level
from league.agents.perfect.selector import Choices, Kept, TeamSearch
from league.agents.requests import MoveRequest, Position, Recall, SearchJob, Turn, check_floor
from league.population.league import League
from league.search.mcts.tree import EDGE
from league_base.arrays import Array, Bools, Doubles, Ints, State, States
from league_base.errors import InputError
from league_envs.core.game import CHANCE
from league_envs.core.hidden_game import HiddenGame

_SIMULATIONS_AT_ONCE = 100_000
_BYTES_AT_ONCE = 512 << 20
_WARM_UP_PLIES = 16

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

    selector_rules: Sequence[str]  # The default comes first.
    default_simulations: int
    max_simulations: int
    max_served_simulations: int  # For one request to the service, unless its operator says.
    # Whether any member can take over in any position, and a search can stop at any moment. Only
    # then does it offer `begin_search` and `vary`.
    is_anytime = False

    def __init__(self, league: League) -> None:
        self.league, self.game = league, league.game
        self.counters: dict[str, int] = {}  # In poker: the member for each kind of opponent.
        node_bytes = 8 * self.game.state_width + EDGE.itemsize * self.game.max_legal
        self.simulations_at_once = min(_SIMULATIONS_AT_ONCE, _BYTES_AT_ONCE // node_bytes)

    # Limits and settings

    def check_simulations(self, simulations: int | None) -> int:
        budget = self.default_simulations if simulations is None else simulations
        if not 1 <= budget <= self.max_simulations:
            raise InputError(f"simulations is {budget}; give 1 to {self.max_simulations:,}")
        return budget

    def check_member(self, member: int) -> None:
        if not 0 <= member < (count := self.league.members + len(self.counters)):
            raise InputError(f"there is no member {member}; choose from 0 to {count - 1}")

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

    def _change_search(self, settings: Mapping[str, Any]) -> None:
        raise InputError("this league's search has no settings to change")

    # Advice, in which Python, the command line and HTTP agree

    def advise(self, ask: MoveRequest) -> Advice:
        return self.decide([self.pose(ask)])[0].advice

    def pose(self, ask: MoveRequest) -> SearchJob:
        """Every InputError is raised here, before any search."""
        if ask.seconds is not None and not (isfinite(ask.seconds) and ask.seconds > 0):
            raise InputError(f"seconds is {ask.seconds}; give a time above 0")
        if ask.seed is not None and ask.seed < 0:
            raise InputError(f"the seed is {ask.seed}; give a whole number from 0")
        if ask.member is not None:
            self.check_member(ask.member)
        if ask.earlier and not self.counters:
            raise InputError("this league has no counter-strategies; leave out the earlier hands")
        if ask.seconds is not None and ask.simulations is None:
            ask = replace(ask, simulations=self.max_simulations)
        query = self._pose(ask, check_floor(ask.purify, ask.threshold))
        if ask.level is not None:
            most = Level.of(ask.level).limit(query.plan.simulations, self.default_simulations)
            plan = query.plan._replace(simulations=int(most))
            query = query._replace(plan=plan, level=ask.level, seed=ask.seed)
        if ask.search:
            self.with_search(ask.search)
            plan = query.plan._replace(search=tuple(sorted(ask.search.items())))
            query = query._replace(plan=plan)
        if ask.allowed is None:
            return query
        return query._replace(allowed=self._read_allowed(query.question, ask.allowed))

    def decide(self, queries: Sequence[SearchJob]) -> list[Answer]:
        """Unless it is timed, an answer does not depend on the other queries."""
        rows_by_plan = defaultdict(list)
        for row, query in enumerate(queries):
            rows_by_plan[query.plan].append(row)
        answers: dict[int, Answer] = {}
        for plan, rows in rows_by_plan.items():
            agent = self.with_search(dict(plan.search))
            fitting = max(1, self.simulations_at_once // plan.simulations)
            size = len(rows) if plan.seconds else fitting
            for at in range(0, len(rows), size):
                some = rows[at : at + size]
                answers.update(zip(some, agent._search([queries[r] for r in some]), strict=True))
        return [self._finish(query, answers[row]) for row, query in enumerate(queries)]

    def think(
        self, query: SearchJob, recall: Recall, on_progress: Callable[[Advice], None] | None = None
    ) -> Answer:
        """One query, going on from `recall`. With an empty one, the answer is `decide`'s."""
        agent = self.with_search(dict(query.plan.search))
        return self._finish(query, agent._think(query, recall, on_progress))

    def _think(
        self, query: SearchJob, recall: Recall, on_progress: Callable[[Advice], None] | None
    ) -> Answer:
        return self._search([query])[0]

    def _finish(self, query: SearchJob, answer: Answer) -> Answer:
        advice = answer.advice
        if advice.reason is None:
            how = f"was chosen by the {advice.rule} rule" if advice.rule else "searched alone"
            reason = query.reason or f"Member {advice.member} {how}."
            advice = replace(advice, reason=reason)
        if query.level is not None:
            advice = at_level(advice, query, self.game)
        return answer._replace(advice=advice)

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no request pays for it."""
        moves: list[str] = []
        game, state = self.game, self.game.initial()[0]
        decisions, budget = 0, min(64, self.default_simulations)
        while decisions < 3 and len(moves) < _WARM_UP_PLIES and (legal := game.legal_moves(state)):
            if game.player(state[None])[0] != CHANCE:
                decisions += 1
                ask = MoveRequest(moves=list(moves), hand=self._any_hand(state), simulations=budget)
                query = self.pose(ask)
                restricted = self.pose(replace(ask, allowed=[self.decide([query])[0].advice.move]))
                self.decide([query, restricted._replace(floor=0.01, wants_strategy=True)])
            moves.append(list(legal)[-1])
            state = game.replay(None, moves)

    def _read_allowed(self, question: Position, moves: str | Sequence[str]) -> frozenset[int]:
        names = self.game.split_moves(moves) if isinstance(moves, str) else moves
        if not names:
            raise InputError("no move is allowed; list at least one, or leave `allowed` out")
        game, actions = self.game, set()
        for name in dict.fromkeys(map(str, names)):
            try:
                if isinstance(game, HiddenGame):
                    actions.add(game.parse_action(question.state, question.private, name))
                else:
                    actions.add(game.parse_move(question.state, name))
            except InputError as error:
                raise InputError(f"the allowed move '{name}' is illegal: {error}") from None
        return frozenset(actions)

    def _any_hand(self, state: State) -> str | None:
        return None

    @abstractmethod
    def _pose(self, ask: MoveRequest, floor: float) -> SearchJob: ...

    @abstractmethod
    def _search(self, queries: list[SearchJob]) -> list[Answer]:
        """The queries share one plan."""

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
        """Under perfect information: a move for each position, and the simulations spent.

        With `homogeneous_seed`, noisy copies of member 0 stand in for the members. `size` leaves
        out the later members.
        """

    @abstractmethod
    def assessor(self, simulations: int | None) -> Callable[[Position], Assessment]:
        """For measuring a game's depth."""

    def outputs(self, states: States) -> tuple[Array, Array]:
        """With no search: each member's policy [B, M, L], and its value [B, M] from -1 to 1."""
        raise InputError(
            "this league's network values whole ranges, not positions; ask advise with a member"
        )

    def select(self, rule: str | None = None, member: int | None = None) -> tuple[int, int]:
        """Under hidden information: the member that plays each seat for a whole game."""
        return member or 0, member or 0

    def policies(
        self, questions: Sequence[Position], member: int, simulations: int, seed: int
    ) -> list[Doubles]:
        """Under hidden information: the member's probability for each action, [A]."""
        raise InputError("this league does not play mixed strategies")

    def begin_search(
        self,
        states: States,
        rule: str | None = None,
        member: int | None = None,
        *,
        allowed: Sequence[Collection[int] | None] | None = None,
        kept: Kept | None = None,
    ) -> TeamSearch:
        """A search that the caller drives. `allowed` limits each position to some of its moves.

        Whatever `kept` knows of these very states is taken over, and the rest of it is ignored.
        """
        raise NotImplementedError

    def win_draw_loss(self, states: States, chosen: Choices) -> Doubles | None:
        """[B, 3] the mover's chances after these choices, if the league predicts draws."""
        return None

    def vary(self, states: States, members: Ints, seeds: Array, simulations: int) -> Array:
        """Each position's move by its own member, with noise on the priors from its own seed."""
        raise NotImplementedError

    def require_anytime(self, user: str) -> None:
        if not self.is_anytime:
            raise InputError(f"{user} needs a league trained with gumbel or puct search")
