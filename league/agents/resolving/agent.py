"""A league that searches by GT-CFR: its members' tilts, its selector, and its advice.

Trained member i solves the game with a small zero-sum tilt toward its own diversity features, so
its exploitability rises by at most the tilt's range. Member 0 has none. In poker, the members after
the trained ones are counter-strategies.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import sqrt
from typing import Any

import numpy as np

from league.agents.advice import Advice, Choices, Proposal
from league.agents.agent import Answer, Assessment, MixedAgent, Mover
from league.agents.poker.counter_selector import CounterSelector
from league.agents.poker.earlier_hands import read_earlier
from league.agents.requests import (
    MoveRequest,
    Position,
    SearchJob,
    TreeCache,
    check_decision,
    read_question,
)
from league.agents.resolving.advice import belief, candidates, restricted, strategy
from league.agents.resolving.mover import ResolvingMover
from league.population.config import LeagueConfig
from league.population.diversity import IntrinsicReward
from league.population.joining import rewards_as_trained
from league.population.league import League
from league.population.payoff_table import PayoffTable
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.resolving import Decision, Memory, Request, batch_size, resolve
from league.search.gtcfr.search import GTCFR
from league.search.limits import Limits
from league_base.arrays import Array, Doubles, State, States
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.core.open_game import with_private_states
from league_envs.core.searched import SearchedGame

LEAST_PROBABILITY = 0.05  # A move that is played less often counts as ruled out.
_MARGINS = {"lcb": 2.0, "value": 0.0}  # The standard errors by which a member must beat member 0.
_ADAPT = "adapt"  # The rule lcb, with counter-strategies even where their bound is not measured.
_FIRST_TIMED_SOLVE = 4
_REMEMBERED = 2000
_CACHED_DECISIONS = 8


def tilts(game: Game, config: LeagueConfig, reward: IntrinsicReward) -> Doubles:
    """[M, D] what each member's search pays a mover for each diversity feature."""
    scale = config.gtcfr.tilt * game.max_payoff
    return scale * reward.strengths[:, None].astype(np.float64) * reward.directions


class ResolvingAgent(MixedAgent):
    """It adds the members' tilts to `search`, whose game has the league's diversity features."""

    max_simulations, max_served_simulations = 100_000, 5_000

    def __init__(
        self,
        league: League,
        search: GTCFR,
        advice_simulations: int,
        counter_selector: CounterSelector | None = None,
    ) -> None:
        super().__init__(league)
        self.counter_selector = counter_selector
        if counter_selector:
            self.counters = {kind.name: m for m, kind in counter_selector.kinds.items()}
        self.rules = rules = search.game
        config = league.config
        self.default_simulations = config.gtcfr.simulations
        self.advice_simulations = max(advice_simulations, self.default_simulations)
        if isinstance(rules, SearchedGame):
            self.max_simulations = rules.max_simulations
        self.payoff_table = PayoffTable(rules, config.population)
        if league.standings:
            self.payoff_table.restore(league.standings)
        self._reward = rewards_as_trained(league, self.payoff_table.occupancy)
        self.search = search
        self._change_search({})

    @property
    def selector_rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.league.config.population.selector or "lcb", *_MARGINS]))

    def check_rule(self, rule: str | None) -> str:
        name = (rule := rule or self.selector_rules[0]).lower()
        if name not in _MARGINS and not (name == _ADAPT and self.counters):
            raise InputError(f"a GT-CFR league selects by {' or '.join(_MARGINS)}, not by '{rule}'")
        return name

    def _change_search(self, settings: Mapping[str, Any]) -> None:
        gtcfr = GTCFRConfig.parse({**self.search.config.model_dump(), **settings})
        config = self.league.config.model_copy(update={"gtcfr": gtcfr})
        leanings = tilts(self.game, config, self._reward)
        self.search = type(self.search)(self.rules, self.search.evaluator, gtcfr, leanings)

    # Searches

    def searcher(self, member: int) -> GTCFR:
        if self.counter_selector and member in self.counter_selector.kinds:
            return self.counter_selector.searcher(self.search, member)
        return self.search

    def select(self, rule: str | None = None, member: int | None = None) -> tuple[int, int]:
        """Each seat's member against a stranger: the payoff table's best worst case, or `member`.

        Nothing that happens in a hand can change the choice. If it could, the ranges that the
        member's searches assumed would be false.
        """
        rule = self.check_rule(rule)
        if member is not None:
            self.check_member(member)
            return member, member
        if self.league.specialists:  # Here the only opening is the start.
            first, second = self.league.specialists.openings[0].members
            return first or 0, second or 0
        games = np.minimum(self.payoff_table.payoff_games, self.league.config.population.memory)
        errors = _MARGINS.get(rule, _MARGINS["lcb"])
        uncertainty = errors / np.sqrt(np.maximum(games, 1))  # Payoffs lie in [-1, 1].
        table, chosen = self.payoff_table.payoffs, []
        for payoffs, margin, played in (
            (table, uncertainty, games),
            (-table.T, uncertainty.T, games.T),
        ):
            bounds = np.vstack([(payoffs + margin)[:1], (payoffs - margin)[1:]])
            worst = np.where(played > 0, bounds, np.inf).min(axis=1)
            chosen.append(int(np.where(played[:, 0] > 0, worst, -np.inf).argmax()))
        return chosen[0], chosen[1]

    def solve(
        self,
        positions: Sequence[Position],
        members: Sequence[int],
        simulations: int,
        seed: int = 0,
        memory: Memory | None = None,
    ) -> list[Decision]:
        """Each position's answer for every private state, by its own member."""
        states = np.stack([position.state for position in positions])
        if self.rules.num_private == 1:
            return self._solve_in_the_open(states, np.array(members), simulations, seed)
        rows = zip(members, self.game.player(states).tolist(), positions, strict=True)
        requests = [Request(member, seat, position.branches) for member, seat, position in rows]
        # The trained members share one searcher, and so their batches.
        groups = [member if member >= self.league.members else 0 for member in members]
        decisions: dict[Request, Decision] = {}
        for group in dict.fromkeys(groups):
            own = [request for request, g in zip(requests, groups, strict=True) if g == group]
            solved = resolve(self.searcher(group), own, simulations, seed, memory)
            decisions.update(zip(own, solved, strict=True))
        return [decisions[request] for request in requests]

    # Advice

    def _answer(self, job: SearchJob, decisions: Mapping[int, Decision], budget: int) -> Answer:
        """From each member's decision. The seed only draws the move, so a hand's answers agree."""
        rules, (state, branches, _) = self.rules, job.position
        seat = check_decision(self.game, state)
        chosen = self.select(job.rule, job.member)[seat]
        if job.allowed:
            decisions = {m: restricted(rules, job, own) for m, own in decisions.items()}
        options = {member: candidates(rules, job, own) for member, own in decisions.items()}
        values = {m: sum(c.probability * c.value for c in own) for m, own in options.items()}
        roles = {member: f"counters {kind}" for kind, member in self.counters.items()}
        # With the history in the seed, one seed gives independent draws through a hand.
        entropy = None if job.seed is None else [job.seed, len(branches), *branches]
        shares = [candidate.probability for candidate in options[chosen]]
        drawn = np.random.default_rng(entropy).choice(len(shares), p=shares)
        proposals = (Proposal(m, options[m][0].move, values[m], roles.get(m)) for m in options)
        advice = Advice(
            move=options[chosen][drawn if rules.num_private > 1 else 0].move,
            member=chosen,
            value=values[chosen],
            candidates=options[chosen],
            members=tuple(proposals),
            player=seat,
            rule=job.rule if len(options) > 1 else None,
            simulations=budget,
            belief=belief(rules, state, 1 - seat, decisions[chosen]),
        )
        by_hand = strategy(rules, job, decisions[chosen]) if job.wants_strategy else None
        return Answer(advice, by_hand)

    def _pose(self, request: MoveRequest, limits: Limits, floor: float) -> SearchJob:
        position = read_question(
            self.game, request.position, request.moves, request.hand, request.board
        )
        rule, member, reason = self.check_rule(request.rule), request.member, None
        if request.earlier and self.counter_selector:
            hands = read_earlier(with_private_states(self.game), request.earlier)
            if member is None:
                member, reason = self.counter_selector.choose(hands)
        job = SearchJob(
            position, limits, rule, member, floor=floor, seed=request.seed, reason=reason
        )
        return job._replace(wants_strategy=request.strategy)

    def _think(
        self, job: SearchJob, cache: TreeCache, on_progress: Callable[[Advice], None] | None
    ) -> Answer:
        """What is cached changes no answer. It saves solving the earlier decisions again."""
        origin = self.search.evaluator, job.batch
        earlier, memory = cache.kept or (None, None)
        memory = memory if memory and earlier == origin else Memory()
        (answer,) = self._search([job], memory)
        memory = dict(list(memory.items())[-_CACHED_DECISIONS * self.league.members :])
        parts = (part for s in memory.values() for part in (*(s.decision or ()), *s.successors))
        cache.kept, cache.bytes_used = (origin, memory), sum(np.asarray(p).nbytes for p in parts)
        return answer

    def _search(self, jobs: list[SearchJob], memory: Memory | None = None) -> list[Answer]:
        first = jobs[0]
        members = list(range(self.league.members)) if first.member is None else [first.member]
        positions = [job.position for job in jobs for _ in members]
        decisions, budget = self._solve_within(positions, members * len(jobs), first.limits, memory)
        in_order = iter(decisions)
        return [self._answer(job, {m: next(in_order) for m in members}, budget) for job in jobs]

    def _solve_within(
        self, positions: list[Position], members: list[int], limits: Limits, memory: Memory | None
    ) -> tuple[list[Decision], int]:
        """A solve cannot stop half way through a history, so time buys ever larger whole ones."""
        most = int(limits.simulations)
        if not limits.is_timed:
            return self.solve(positions, members, most, 0, memory), most
        budget = min(_FIRST_TIMED_SOLVE, most)
        deadline = time.monotonic() + limits.seconds
        while True:
            began = time.monotonic()
            decisions = self.solve(positions, members, budget)
            ended = time.monotonic()
            # Each update walks a tree that grows with the budget, so the cost may be quadratic.
            growth = sqrt(max(deadline - ended, 0) / max(ended - began, 1e-6))
            larger = min(int(budget * growth), most)
            if larger < 1.2 * budget:
                return decisions, budget
            budget = larger

    def _read_allowed(self, position: Position, moves: str | Sequence[str]) -> frozenset[int]:
        wanted = super()._read_allowed(position, moves)
        searched = self.rules.private_actions(position.state, position.private)
        real = partial(self.rules.real_action, position.state, position.private)
        numbers = {real(action): action for action in searched.values()}
        if missing := wanted - numbers.keys():
            name = self.rules.format_action(position.state, min(missing))
            raise InputError(
                f"the league does not weigh {name}; allow some of {' '.join(searched)}"
            )
        return frozenset(numbers[action] for action in wanted)

    def _any_hand(self, state: State) -> str:
        rules, seat = self.rules, check_decision(self.game, state)
        return rules.format_private(seat, int(rules.possible(state[None])[0, seat].argmax()))

    # Play and measurement

    def choose(
        self,
        states: States,
        simulations: int,
        rule: str | None = None,
        member: int | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> tuple[Choices, Array]:
        """Each position's likeliest move."""
        if homogeneous_seed is not None:
            member = 0
        members = np.array(self.select(rule, member))[self.game.player(states)]
        members[members >= (size or self.league.members)] = 0
        seed = 0 if homogeneous_seed is None else homogeneous_seed + 1
        decisions = self._solve_in_the_open(states, members, max(simulations, 1), seed)
        actions = np.array([decision.policy[0].argmax() for decision in decisions], np.int32)
        values = np.array([d.action_values[0, a] for d, a in zip(decisions, actions, strict=True)])
        return Choices(actions, values, np.zeros_like(actions)), np.full(len(states), simulations)

    def _solve_in_the_open(
        self, states: States, members: Array, simulations: int, seed: int
    ) -> list[Decision]:
        roots, size = Roots.fresh(self.rules, states, members), batch_size(self.rules, simulations)
        decisions: list[Decision] = []
        for at in range(0, len(states), size):
            solution = self.search.search(roots.take(slice(at, at + size)), simulations, seed)
            decisions += map(Decision, solution.policy, solution.action_values, solution.beliefs)
        return decisions

    def policies(
        self, positions: Sequence[Position], member: int, simulations: int, seed: int
    ) -> list[Doubles]:
        decisions = self.solve(positions, [member] * len(positions), simulations, seed)
        return [d.policy[q.private] for d, q in zip(decisions, positions, strict=True)]

    def mover(
        self,
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> Mover:
        budget, selector = self.check_simulations(simulations), self.counter_selector
        solve = partial(self.solve, simulations=budget, memory=Memory())
        is_wanted = self.check_rule(rule) == _ADAPT or (selector and selector.is_on_by_default)
        selector = selector if is_wanted and member is None else None
        return ResolvingMover(self.rules, solve, self.select(rule, member), selector, rng)

    def assessor(self, simulations: int | None) -> Callable[[Position], Assessment]:
        """A mixed strategy has no single line, so its lookahead is 1."""
        budget, memory = self.check_simulations(simulations), Memory()

        def assess(position: Position) -> Assessment:
            if len(memory) > _REMEMBERED:
                memory.clear()
            (decision,) = self.solve([position], [0], budget, memory=memory)
            moves = self.rules.moves(position.state[None])
            actions = moves.action[moves.private == position.private]
            shares = decision.policy[position.private, actions]
            is_legitimate = shares >= min(LEAST_PROBABILITY, shares.max() / 2)
            return Assessment(actions, is_legitimate, shares, 1, decision.policy)

        return assess
