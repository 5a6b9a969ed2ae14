"""A league of a perfect-information game, with any searcher."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from league.agents.advice import Advice, Choices
from league.agents.agent import Agent, Answer, Assessment, Mover
from league.agents.perfect.advice import explain, win_draw_loss
from league.agents.perfect.mover import SearchMover
from league.agents.perfect.selector import Team, TeamSearch
from league.agents.perfect.timed_search import search_within
from league.agents.requests import MoveRequest, Position, SearchJob, TreeCache, check_decision
from league.population.league import League
from league.population.registries import OWN_SEARCHER, SEARCHERS
from league.population.specialists import OPENING_RULE
from league.search.deadline import watching
from league.search.interface import ALL_LINES, JOINT, Scope, Searcher
from league.search.limits import Limits
from league.search.roots import Line, at_slots
from league_base.arrays import Array, Ints, States
from league_base.errors import InputError
from league_base.memory import host_memory
from league_envs.core.game import PAD

VALUE_MARGIN = 0.1  # Of the largest payoff: the search cannot tell a closer move from the best.
_REPORT_SECONDS = 0.25
_MEMORY_SHARE = 0.2  # Of the machine's, for one question. A search may set aside twice its limit.
_BATCH_MEGABYTES = 256  # For timed questions that are searched together.


class SearchAgent(Team, Agent):
    """Any member can take over in any position, and a search can stop at any moment.

    `searcher` is the league's own. A plug-in that the config names takes its place.
    """

    def __init__(self, league: League, searcher: Searcher) -> None:
        super().__init__(league, searcher)
        self.own_searcher = searcher
        self._use(league.config.searcher or OWN_SEARCHER)

    @staticmethod
    def required(agent: Agent, user: str) -> "SearchAgent":
        if not isinstance(agent, SearchAgent):
            raise InputError(f"{user} needs a league that does not search by GT-CFR")
        return agent

    def _use(self, name: str) -> None:
        own = searcher = self.own_searcher
        if name != OWN_SEARCHER:
            searcher = SEARCHERS.build(name, self.league, own.network)
        self.searcher, self.simulations_at_once = searcher, searcher.simulations_at_once
        self.default_simulations = searcher.default_simulations
        self.advice_simulations = searcher.advice_simulations
        self.max_simulations, self.sharpness = searcher.max_simulations, searcher.sharpness
        self.max_served_simulations = searcher.max_served_simulations

    def _change_search(self, settings: Mapping[str, Any]) -> None:
        if "searcher" in (settings := dict(settings)):
            self._use(settings.pop("searcher"))
        if settings:
            self.searcher = self.searcher.with_settings(settings)

    # Advice

    def _pose(self, request: MoveRequest, limits: Limits, floor: float) -> SearchJob:
        if request.hand is not None or request.board or floor or request.strategy:
            raise InputError(
                f"{self.league.config.game} hides nothing, so leave out the hand, board, purify "
                f"and threshold{', and ask for no strategy' if request.strategy else ''}"
            )
        rule, member = self.check_rule(request.rule), request.member
        states, branches = self.game.history(request.position, request.moves)
        check_decision(self.game, states[-1])
        if member is None and not request.rule:
            member = self.league.specialists.find(self.game, list(states))
            rule = rule if member is None else OPENING_RULE
        return SearchJob(Position(states[-1], tuple(branches), 0), limits, rule, member)

    def _positions_at_once(self, simulations: int) -> int:
        return self.searcher.positions_at_once(simulations)

    def _search(self, jobs: list[SearchJob]) -> list[Answer]:
        return self._finish_search(jobs, *self._begin(jobs))

    def _think(
        self, job: SearchJob, cache: TreeCache, on_progress: Callable[[Advice], None] | None
    ) -> Answer:
        kept, states = cache.take(), job.position.state[None]
        earlier = (kept, np.zeros(1, np.int32)) if isinstance(kept, TeamSearch) else None
        team_search, limits = self._begin([job], earlier)
        due = time.monotonic() + _REPORT_SECONDS

        def report() -> None:
            nonlocal due
            if on_progress and time.monotonic() > due and team_search.spent()[0]:
                on_progress(*explain(self, states, team_search, team_search.selection(), job.rule))
                due = time.monotonic() + _REPORT_SECONDS

        try:
            with watching(report):
                return self._finish_search([job], team_search, limits)[0]
        finally:
            cache.kept, cache.bytes_used = team_search, team_search.search.bytes_used

    def _begin(
        self, jobs: list[SearchJob], earlier: tuple[TeamSearch, Ints] | None = None
    ) -> tuple[TeamSearch, Limits]:
        job, limits = jobs[0], jobs[0].limits.from_now()
        if limits.is_timed and len(jobs) > 1:
            limits.megabytes = _BATCH_MEGABYTES
        elif limits.is_timed or limits.simulations > self.simulations_at_once:
            limits.megabytes = _MEMORY_SHARE * host_memory() / 2**20
        allowed = [job.allowed for job in jobs]
        scope = Scope(limits, allowed if any(allowed) else None, job.lines or ALL_LINES)
        states = np.stack([job.position.state for job in jobs])
        return self.begin_search(states, job.rule, job.member, scope=scope, earlier=earlier), limits

    def _finish_search(
        self, jobs: list[SearchJob], team_search: TeamSearch, limits: Limits
    ) -> list[Answer]:
        if limits.is_timed:
            search_within(self.searcher, team_search, limits)
            selection = team_search.selection()
        else:
            selection = team_search.decide(int(limits.simulations))
        states = np.stack([job.position.state for job in jobs])
        found = explain(self, states, team_search, selection, jobs[0].rule)
        if team_search.search.is_out_of_memory:
            found = [each if each.proven else replace(each, ended_by="memory") for each in found]
        return list(map(Answer, found))

    def _with_move(self, advice: Advice, job: SearchJob, move: str) -> Advice:
        advice, state = super()._with_move(advice, job, move), job.position.state
        line = Line([self.game.parse_move(state, move)], advice.value / self.game.max_payoff)
        if advice.rule == JOINT:  # Its scores are the members' shares for the move played.
            only = job._replace(allowed=frozenset(line.moves), limits=Limits(simulations=1))
            shares = {p.member: p.score for p in self._search([only])[0].advice.members}
            members = tuple(replace(p, score=shares.get(p.member)) for p in advice.members)
            advice = replace(advice, members=members)
        return replace(advice, wdl=win_draw_loss(self, state, line))

    # Play and measurement

    def mover(
        self,
        simulations: int | None,
        rule: str | None,
        member: int | None,
        rng: np.random.Generator,
    ) -> Mover:
        if member is not None:
            self.league.check_member(member)
        return SearchMover(self, self.check_simulations(simulations), rule, member)

    def choose(
        self,
        states: States,
        simulations: int,
        rule: str | None = None,
        member: int | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> tuple[Choices, Array]:
        rule, count = self.check_rule(rule), self.searcher.positions_at_once(simulations)
        begin = partial(self.begin_search, homogeneous_seed=homogeneous_seed, size=size)
        selections = [
            begin(states[at : at + count], rule, member).decide(simulations)
            for at in range(0, len(states), count)
        ]
        columns = zip(*(selection.chosen for selection in selections), strict=True)
        spent = np.concatenate([selection.spent for selection in selections])
        return Choices(*(np.concatenate(column) for column in columns)), spent

    def outputs(self, states: States) -> tuple[Array, Array]:
        """With no search: each member's policy [B, M, L], and its value [B, M] from -1 to 1."""
        network, count = self.searcher.network, self.league.members
        members = np.tile(np.arange(count, dtype=np.int32), len(states))
        values = network.values(np.repeat(states, count, axis=0), members)
        return network.policies(states), values.reshape(len(states), count)

    def act_with_noise(
        self, states: States, members: Ints, seeds: Array, simulations: int
    ) -> Array:
        """Each position's move by a noisy copy of its own member, from its own seed."""
        count, actions = self.searcher.positions_at_once(simulations), []
        for rows in (slice(at, at + count) for at in range(0, len(states), count)):
            noise = seeds[rows] | np.uint64(1)
            search = self.searcher.begin(states[rows], members[rows], noise, Scope())
            search.run(simulations)
            roots = search.roots()
            actions.append(at_slots(roots.actions, roots.best_slots()))
        return np.concatenate(actions)

    def assessor(self, simulations: int | None) -> Callable[[Position], Assessment]:
        return partial(self._assess, self.check_simulations(simulations))

    def _assess(self, simulations: int, position: Position) -> Assessment:
        team_search = self.begin_search(position.state[None], None, 0, scope=Scope(lines=ALL_LINES))
        roots = team_search.decide(simulations).roots
        best, values = roots.best_slots(), roots.values[0]
        is_legitimate = (roots.visits[0] > 0) & (values >= values[best] - VALUE_MARGIN)
        is_legitimate &= ((roots.proof[0] == 0) | (values > 0)) & ~roots.is_solved[0]
        weights = is_legitimate | (np.arange(len(values)) == best)
        plies = int((team_search.search.lines(np.zeros(1, int), best) != PAD).sum())
        return Assessment(roots.actions[0], is_legitimate, weights, max(1, plies - 1))
