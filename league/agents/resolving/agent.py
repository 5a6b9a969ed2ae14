"""A league that searches by GT-CFR, and re-solves at every public state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from league.agents.advice import Advice, Choices
from league.agents.agent import Answer
from league.agents.poker.counter_selector import CounterSelector
from league.agents.requests import (
    Position,
    SearchJob,
    TreeCache,
)
from league.agents.resolving.advice import belief, candidates, restricted, strategy
from league.agents.resolving.range_agent import RangeAgent, tilts
from league.population.league import League
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.resolving import Decision, Memory, Request, batch_size, resolve
from league.search.gtcfr.restricted import RestrictedGTCFR
from league.search.gtcfr.search import GTCFR
from league_base.arrays import Array, States
from league_base.errors import InputError

_CACHED_DECISIONS = 8


class ResolvingAgent(RangeAgent):
    """It adds the members' tilts to `search`, whose game has the league's diversity features."""

    def __init__(
        self,
        league: League,
        search: GTCFR,
        advice_simulations: int,
        counter_selector: CounterSelector | None = None,
    ) -> None:
        super().__init__(league, search.game, advice_simulations, counter_selector)
        self.search = search
        self._change_search({})

    def _change_search(self, settings: Mapping[str, Any]) -> None:
        gtcfr = GTCFRConfig.parse({**self.search.config.model_dump(), **settings})
        config = self.league.config.model_copy(update={"gtcfr": gtcfr})
        leanings = tilts(self.game, config, self._reward)
        self.search = type(self.search)(self.rules, self.search.evaluator, gtcfr, leanings)

    # Searches

    def searcher(self, member: int) -> GTCFR:
        if self.counter_selector and member in self.counter_selector.kinds:
            chance = self.counter_selector.kinds[member].chance
            return RestrictedGTCFR(self.search, self.counter_selector.model(member), chance)
        return self.search

    def solve(
        self,
        positions: Sequence[Position],
        members: Sequence[int],
        simulations: int,
        seed: int = 0,
        memory: Memory | None = None,
    ) -> list[Decision]:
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
        rules, chosen = self.rules, self._chosen(job)
        if job.allowed:
            decisions = {m: restricted(rules, job, own) for m, own in decisions.items()}
        options = {member: candidates(rules, job, own) for member, own in decisions.items()}
        advice = self._advice(job, options, budget)
        hidden = belief(rules, job.position.state, 1 - advice.player, decisions[chosen])
        by_hand = strategy(rules, job, decisions[chosen]) if job.wants_strategy else None
        return Answer(replace(advice, belief=hidden), by_hand)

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
        limits, members = jobs[0].limits, self._asked(jobs[0])
        positions = [job.position for job in jobs for _ in members]
        memory = None if limits.is_timed else memory  # It serves one budget.
        solve = partial(self.solve, positions, members * len(jobs), memory=memory)
        decisions, budget = self._within(limits, solve)
        in_order = iter(decisions)
        return [self._answer(job, {m: next(in_order) for m in members}, budget) for job in jobs]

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
