"""Advice for any league. Python, the command line and HTTP all ask here, so they agree."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import isfinite, sqrt
from typing import NamedTuple

import numpy as np

from league.search.gtcfr.resolving import Decision
from league.search.mcts.tree import EDGE
from league.solvers.purification import threshold
from league.storage.league_file import League
from league.team import resolving_team, selector
from league.team.advice import Advice, check_decision, explain
from league.team.resolving_team import Question, ResolvingTeam
from league.team.rules import RULES, RUN_OFF, check_rule
from league.team.selector import Selection, Team, TeamSearch
from league.team.specialists import OPENING_RULE
from league_envs._util.arrays import State
from league_envs._util.errors import InputError
from league_envs.core.game import CHANCE
from league_envs.core.hidden_game import HiddenGame

_SIMULATIONS_AT_ONCE = 100_000
_BYTES_AT_ONCE = 512 << 20
_TIMED_BYTES = 256 << 20  # A timed search also ends when its trees fill this.
_LARGEST_SLICE = 1024  # Simulations between looks at the clock.
_FIRST_TIMED_SOLVE = 4
_WARM_UP_PLIES = 16

Strategy = dict[str, dict[str, float]]  # hand, move, probability


@dataclass(frozen=True, kw_only=True)
class Ask:
    """What a user asks, not yet checked."""

    moves: str | Sequence[str] = ()
    position: str | None = None
    hand: str | None = None
    board: str | None = None
    simulations: int | None = None
    seconds: float | None = None
    rule: str | None = None
    member: int | None = None
    allowed: str | Sequence[str] | None = None
    purify: bool = False
    threshold: float | None = None
    seed: int | None = None
    strategy: bool = False


class Plan(NamedTuple):
    """Queries with the same plan are searched together."""

    simulations: int
    seconds: float | None
    rule: str
    member: int | None


class Query(NamedTuple):
    question: Question
    plan: Plan
    allowed: frozenset[int] | None = None
    floor: float = 0.0
    seed: int | None = None
    wants_strategy: bool = False


class Answer(NamedTuple):
    advice: Advice
    strategy: Strategy | None = None


def advisor_for(league: League) -> "Advisor":
    kind = ResolvingAdvisor if league.config.is_resolving else TreeAdvisor
    return kind(league)


class Advisor:
    """Keeps nothing between calls, so threads may share one."""

    team: Team | ResolvingTeam
    rules: Sequence[str]  # The default comes first.
    default_simulations: int
    max_simulations: int

    def __init__(self, league: League) -> None:
        self.league, self.game = league, league.game
        node_bytes = 8 * self.game.state_width + EDGE.itemsize * self.game.max_legal
        self.simulations_at_once = min(_SIMULATIONS_AT_ONCE, _BYTES_AT_ONCE // node_bytes)

    def advise(self, ask: Ask) -> Advice:
        return self.answer([self.pose(ask)])[0].advice

    def pose(self, ask: Ask) -> Query:
        """Every InputError is raised here, before any search."""
        if ask.seconds is not None and not (isfinite(ask.seconds) and ask.seconds > 0):
            raise InputError(f"seconds is {ask.seconds}; give a time above 0")
        if ask.seed is not None and ask.seed < 0:
            raise InputError(f"the seed is {ask.seed}; give a whole number from 0")
        if ask.member is not None:
            self.league.check_member(ask.member)
        if ask.seconds is not None and ask.simulations is None:
            ask = replace(ask, simulations=self.max_simulations)
        query = self._pose(ask, resolving_team.check_floor(ask.purify, ask.threshold))
        if ask.allowed is None:
            return query
        return query._replace(allowed=self._read_allowed(query.question, ask.allowed))

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        """Unless it is timed, an answer does not depend on the other queries."""
        rows_by_plan = defaultdict(list)
        for row, query in enumerate(queries):
            rows_by_plan[query.plan].append(row)
        answers: dict[int, Answer] = {}
        for plan, rows in rows_by_plan.items():
            fitting = max(1, self.simulations_at_once // plan.simulations)
            size = len(rows) if plan.seconds else fitting
            for at in range(0, len(rows), size):
                some = rows[at : at + size]
                answers.update(zip(some, self._search([queries[r] for r in some]), strict=True))
        return [answers[row] for row in range(len(queries))]

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no request pays for it."""
        moves: list[str] = []
        game, state = self.game, self.game.initial()[0]
        decisions, budget = 0, min(64, self.default_simulations)
        while decisions < 3 and len(moves) < _WARM_UP_PLIES and (legal := game.legal_moves(state)):
            if game.player(state[None])[0] != CHANCE:
                decisions += 1
                ask = Ask(moves=list(moves), hand=self._any_hand(state), simulations=budget)
                query = self.pose(ask)
                restricted = self.pose(replace(ask, allowed=[self.answer([query])[0].advice.move]))
                self.answer([query, restricted._replace(floor=0.01, wants_strategy=True)])
            moves.append(list(legal)[-1])
            state = game.replay(None, moves)

    def _read_allowed(self, question: Question, moves: str | Sequence[str]) -> frozenset[int]:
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

    def _pose(self, ask: Ask, floor: float) -> Query:
        raise NotImplementedError

    def _search(self, queries: list[Query]) -> list[Answer]:
        """The queries share one plan."""
        raise NotImplementedError


class TreeAdvisor(Advisor):
    team: Team
    rules = RULES
    default_simulations = selector.DEFAULT_SIMULATIONS
    max_simulations = selector.MAX_SIMULATIONS

    def __init__(self, league: League) -> None:
        super().__init__(league)
        self.team = Team(league)

    def _pose(self, ask: Ask, floor: float) -> Query:
        if ask.hand is not None or ask.board or floor or ask.strategy:
            raise InputError(
                f"{self.league.config.game} hides nothing, so leave out the hand, board, purify "
                f"and threshold{', and ask for no strategy' if ask.strategy else ''}"
            )
        budget, rule = selector.check_simulations(ask.simulations), check_rule(ask.rule)
        states, branches = self.game.history(ask.position, ask.moves)
        check_decision(self.game, states[-1])
        question = Question(states[-1], tuple(branches), 0)
        member = ask.member
        if member is None and not ask.rule:
            member = self.league.specialists.find(self.game, list(states))
            rule = rule if member is None else OPENING_RULE
        return Query(question, Plan(budget, ask.seconds, rule, member))

    def _search(self, queries: list[Query]) -> list[Answer]:
        plan, allowed = queries[0].plan, [query.allowed for query in queries]
        states = np.stack([query.question.state for query in queries])
        team_search = self.team.begin_search(
            states, plan.member, allowed=allowed if any(allowed) else None
        )
        rule = RUN_OFF if plan.rule == OPENING_RULE else plan.rule
        if plan.seconds:
            selection = _decide_in_time(team_search, plan.seconds, plan.simulations, rule)
        else:
            selection = team_search.decide(plan.simulations, rule)
        return list(map(Answer, explain(self.game, states, team_search, selection, plan.rule)))


class ResolvingAdvisor(Advisor):
    team: ResolvingTeam
    rules = tuple(resolving_team.RULES)

    def __init__(self, league: League) -> None:
        super().__init__(league)
        self.team = ResolvingTeam(league)
        self.default_simulations = league.config.gtcfr.simulations
        self.max_simulations = resolving_team.most_simulations(league)

    def _pose(self, ask: Ask, floor: float) -> Query:
        question = resolving_team.pose(self.game, ask.position, ask.moves, ask.hand, ask.board)
        budget = resolving_team.check_budget(ask.simulations, self.league)
        plan = Plan(budget, ask.seconds, resolving_team.check_seat_rule(ask.rule), ask.member)
        return Query(question, plan, None, floor, ask.seed, ask.strategy)

    def _search(self, queries: list[Query]) -> list[Answer]:
        plan = queries[0].plan
        members = self.team.asked(plan.member)
        questions = [query.question for query in queries for _ in members]
        decisions, budget = self._decide(questions, members * len(queries), plan)
        answers = []
        for row, query in enumerate(queries):
            own = decisions[row * len(members) : (row + 1) * len(members)]
            if query.allowed:
                own = [_restricted(decision, query.allowed) for decision in own]
            advice = self.team.explain(
                query.question, own, budget, plan.rule, plan.member, query.floor, query.seed
            )
            if query.allowed:
                state, _, private = query.question
                actions = self.team.rules.private_actions(state, private)
                kept = (c for c in advice.candidates if actions[c.move] in query.allowed)
                advice = replace(advice, candidates=tuple(kept))
            chosen = own[members.index(advice.member)]
            strategy = self._strategy(query, chosen) if query.wants_strategy else None
            answers.append(Answer(advice, strategy))
        return answers

    def _decide(
        self, questions: list[Question], members: list[int], plan: Plan
    ) -> tuple[list[Decision], int]:
        """A solve cannot stop half way through a history, so time buys ever larger whole ones."""
        if not plan.seconds:
            return self.team.decide(questions, members, plan.simulations), plan.simulations
        budget = min(_FIRST_TIMED_SOLVE, plan.simulations)
        deadline = time.monotonic() + plan.seconds
        while True:
            began = time.monotonic()
            decisions = self.team.decide(questions, members, budget)
            ended = time.monotonic()
            # Each update walks a tree that grows with the budget, so the cost may be quadratic.
            growth = sqrt(max(deadline - ended, 0) / max(ended - began, 1e-6))
            larger = min(int(budget * growth), plan.simulations)
            if larger < 1.2 * budget:
                return decisions, budget
            budget = larger

    def _strategy(self, query: Query, decision: Decision) -> Strategy:
        rules, state = self.team.rules, query.question.state
        seat, strategy = check_decision(self.game, state), {}
        for private in np.flatnonzero(rules.possible(state[None])[0, seat]).tolist():
            actions = rules.private_actions(state, private)
            shares = decision.policy[private, list(actions.values())]
            shares = threshold(shares, query.floor) if query.floor else shares
            hand = rules.format_private(seat, private)
            strategy[hand] = dict(zip(actions, shares.tolist(), strict=True))
        return strategy

    def _read_allowed(self, question: Question, moves: str | Sequence[str]) -> frozenset[int]:
        wanted = super()._read_allowed(question, moves)
        searched = self.team.rules.private_actions(question.state, question.private)
        numbers = {self.team.played(question, action): action for action in searched.values()}
        if missing := wanted - numbers.keys():
            name = self.team.rules.format_action(question.state, min(missing))
            raise InputError(
                f"the league does not weigh {name}; allow some of {' '.join(searched)}"
            )
        return frozenset(numbers[action] for action in wanted)

    def _any_hand(self, state: State) -> str:
        rules, seat = self.team.rules, check_decision(self.game, state)
        return rules.format_private(seat, int(rules.possible(state[None])[0, seat].argmax()))


def _decide_in_time(
    team_search: TeamSearch, seconds: float, simulations: int, rule: str
) -> Selection:
    """As `TeamSearch.decide`, in growing slices until either budget or the memory is used up."""
    searchers, began = len(team_search.members), time.monotonic()
    count, given, spent, used = min(searchers, simulations), 0, -1, 0.0
    while used < 1 and (now_spent := int(team_search.search.spent.sum())) > spent:
        team_search.go_on(count, rule, used)
        given, spent, elapsed = given + count, now_spent, max(time.monotonic() - began, 1e-6)
        used = max(
            elapsed / seconds, given / simulations, team_search.search.bytes_used / _TIMED_BYTES
        )
        in_time = max(searchers, given * (seconds - elapsed) / elapsed)
        count = int(min(given // 2 + searchers, _LARGEST_SLICE, simulations - given, in_time))
    return team_search.selection(rule)


def _restricted(decision: Decision, allowed: Collection[int]) -> Decision:
    """The policy, given that an allowed move is played. Where none ever is, the best of them."""
    is_allowed = np.isin(np.arange(decision.policy.shape[1]), list(allowed))
    best = np.where(is_allowed, decision.action_values, -np.inf).argmax(axis=1)
    shares = decision.policy * is_allowed
    never = np.flatnonzero(shares.sum(axis=1) == 0)
    shares[never, best[never]] = 1
    return decision._replace(policy=shares / shares.sum(axis=1, keepdims=True))
