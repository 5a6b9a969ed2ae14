"""A league of a perfect-information game that plays by tree search."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from league.agents.advice import Advice
from league.agents.agent import Agent, Answer, Assessment, Mover
from league.agents.perfect.joint import JOINT, member_priors
from league.agents.perfect.mover import TreeMover
from league.agents.perfect.rules import SplitSearch, proof_scores
from league.agents.perfect.run_off import RUN_OFF
from league.agents.perfect.selector import Choices, Kept, Searchers, Selection, TeamSearch
from league.agents.perfect.timed_search import Budget, search_within
from league.agents.perfect.tree_advice import explain, win_draw_loss
from league.agents.requests import MoveRequest, Plan, Position, Recall, SearchJob, check_decision
from league.nets.all_heads import AllHeads, RepeatedHeads
from league.nets.policy_value import build_evaluator, build_heads
from league.nets.runtime.device import current_place
from league.population.diversity import intrinsic_reward
from league.population.league import League
from league.population.registries import SELECTORS
from league.population.specialists import OPENING_RULE
from league.search.config import PlayConfig
from league.search.deadline import watching
from league.search.mcts.evaluator import Evaluator
from league.search.mcts.roots import at_slots
from league.search.mcts.search import MAX_LEAVES, Search
from league_base.arrays import Array, Doubles, Floats, Ints, States
from league_base.errors import InputError

VALUE_MARGIN = 0.1  # Of the largest payoff: the search cannot tell a closer move from the best.
_NODES_AT_ONCE = 100_000
_REPORT_SECONDS = 0.25
_TIMED_MEGABYTES = 256  # Timed advice also ends when its trees fill this.


class TreeAgent(Agent):
    """`evaluator` is by default the league's policy-and-value network."""

    default_simulations, max_simulations, max_served_simulations = 600, 2_000_000, 50_000
    is_anytime = True

    def __init__(self, league: League, evaluator: Evaluator | None = None) -> None:
        super().__init__(league)
        config = league.config
        parts = self.game, config.network, league.members, league.weights
        self.evaluator = own = evaluator or build_evaluator(*parts)
        self._heads: Callable[[], AllHeads] = partial(RepeatedHeads, self.game, own)
        if isinstance(own, AllHeads):
            self._heads = lambda: own
        elif evaluator is None and isinstance(device := current_place(), str):
            self._heads = cache(partial(build_heads, *parts, device))
        self.settings = config.play
        # Members without roles share their blind spots, so hearing them all would only cost time.
        has_differing_members = config.population.roles or league.parts
        default = config.population.selector or (JOINT if has_differing_members else RUN_OFF)
        self.selector_rules = tuple(dict.fromkeys([default, *SELECTORS.builtin]))
        self._selector = lru_cache(16)(lambda rule: SELECTORS.build(rule, league))

    @property
    def heads(self) -> AllHeads:
        return self._heads()

    def check_rule(self, rule: str | None) -> str:
        rule = rule or self.selector_rules[0]
        return rule if rule in SELECTORS.builtin else SELECTORS.check(rule)

    def _change_search(self, settings: Mapping[str, Any]) -> None:
        self.settings = PlayConfig.parse({**self.settings.model_dump(), **settings})

    # Searches

    def begin_search(
        self,
        states: States,
        rule: str | None = None,
        member: int | None = None,
        *,
        allowed: Sequence[Collection[int] | None] | None = None,
        kept: Kept | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> TeamSearch:
        team_search: TeamSearch
        if member is not None:
            self.league.check_member(member)
            team_search = SplitSearch(self, states, Searchers([member]), proof_scores)
        else:
            searchers = _searchers(size or self.league.members, homogeneous_seed)
            selector = self._selector(rule or self.selector_rules[0])
            team_search = selector.begin(self, states, searchers)
        team_search.origin = self.evaluator, self.settings, type(team_search), team_search.members
        if kept and self.settings.keep_tree:
            team_search.inherit(kept)
        if allowed is not None:
            team_search.restrict(allowed)
        return team_search

    def separate_trees(self, states: States, searchers: Searchers) -> Search:
        """A tree for each position and searcher, with a position's trees side by side."""
        members, seeds = searchers
        latents = np.tile(np.array(members, np.int32), len(states))
        jitter = None if seeds is None else np.tile(seeds, len(states))
        return self._trees(np.repeat(states, len(members), axis=0), latents, jitter)

    def _trees(self, states: States, members: Ints, jitter: Array | None) -> Search:
        parts = self.game, states, members, self.evaluator, self.settings
        options: dict[str, Any] = {"max_leaves": MAX_LEAVES, "jitter": jitter}
        if self.settings.style and self.league.standings:
            options |= self._styles(members)
        return Search(*parts, discount=self.league.config.search.discount, **options)

    def _styles(self, members: Ints) -> dict[str, Any]:
        """The intrinsic rewards with which the members ended their training."""
        config = self.league.config
        game = config.with_diversity(self.game)
        styles = intrinsic_reward(self.league.standings["occupancy"], config.population)

        def reward(states: States, searchers: Ints, latents: Ints) -> Floats:
            return styles.rewards(game.occupancy(states, searchers), latents)

        return {"reward": reward, "strengths": self.settings.style * styles.strengths[members]}

    # Advice

    def _pose(self, ask: MoveRequest, floor: float) -> SearchJob:
        if ask.hand is not None or ask.board or floor or ask.strategy:
            raise InputError(
                f"{self.league.config.game} hides nothing, so leave out the hand, board, purify "
                f"and threshold{', and ask for no strategy' if ask.strategy else ''}"
            )
        budget, rule = self.check_simulations(ask.simulations), self.check_rule(ask.rule)
        states, branches = self.game.history(ask.position, ask.moves)
        check_decision(self.game, states[-1])
        question = Position(states[-1], tuple(branches), 0)
        member = ask.member
        if member is None and not ask.rule:
            member = self.league.specialists.find(self.game, list(states))
            rule = rule if member is None else OPENING_RULE
        return SearchJob(question, Plan(budget, ask.seconds, rule, member))

    def _search(self, queries: list[SearchJob]) -> list[Answer]:
        plan, allowed = queries[0].plan, [query.allowed for query in queries]
        states = np.stack([query.question.state for query in queries])
        team_search = self.begin_search(
            states, plan.rule, plan.member, allowed=allowed if any(allowed) else None
        )
        selection = _spend(team_search, plan)
        return list(map(Answer, explain(self, states, team_search, selection, plan.rule)))

    def _think(
        self, query: SearchJob, recall: Recall, on_progress: Callable[[Advice], None] | None
    ) -> Answer:
        plan, states = query.plan, query.question.state[None]
        allowed = [query.allowed] if query.allowed else None
        kept = recall.kept if isinstance(recall.kept, Kept) else None
        team_search = self.begin_search(states, plan.rule, plan.member, allowed=allowed, kept=kept)
        due = time.monotonic() + _REPORT_SECONDS

        def report() -> None:
            nonlocal due
            if on_progress and time.monotonic() > due and team_search.spent()[0]:
                on_progress(*explain(self, states, team_search, team_search.selection(), plan.rule))
                due = time.monotonic() + _REPORT_SECONDS

        try:
            with watching(report):
                selection = _spend(team_search, plan)
        finally:
            recall.kept = Kept(team_search, np.zeros(1, np.int32))
            recall.bytes_used = team_search.search.bytes_used
        return Answer(explain(self, states, team_search, selection, plan.rule)[0])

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
        return TreeMover(self, self.check_simulations(simulations), rule, member)

    def choose(
        self,
        states: States,
        simulations: int,
        rule: str | None = None,
        member: int | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> tuple[Choices, Array]:
        rule, count = self.check_rule(rule), max(1, _NODES_AT_ONCE // max(simulations, 200))
        begin_search = partial(
            self.begin_search,
            rule=rule,
            member=member,
            homogeneous_seed=homogeneous_seed,
            size=size,
        )
        selections = [
            begin_search(states[at : at + count]).decide(simulations)
            for at in range(0, len(states), count)
        ]
        columns = zip(*(selection.chosen for selection in selections), strict=True)
        spent = np.concatenate([selection.spent for selection in selections])
        return Choices(*(np.concatenate(column) for column in columns)), spent

    def win_draw_loss(self, states: States, chosen: Choices) -> Doubles | None:
        return win_draw_loss(self, states, chosen)

    def outputs(self, states: States) -> tuple[Array, Array]:
        members = np.arange(self.league.members, dtype=np.int32)
        values = self.heads.opinions(states, members).values
        return member_priors(self, states, members.tolist()), values

    def vary(self, states: States, members: Ints, seeds: Array, simulations: int) -> Array:
        count, actions = max(1, _NODES_AT_ONCE // max(simulations, 200)), []
        for rows in (slice(at, at + count) for at in range(0, len(states), count)):
            search = self._trees(states[rows], members[rows], seeds[rows] | np.uint64(1))
            search.run(simulations)
            roots = search.roots()
            actions.append(at_slots(roots.actions, roots.best_slots()))
        return np.concatenate(actions)

    def assessor(self, simulations: int | None) -> Callable[[Position], Assessment]:
        return partial(self._assess, self.check_simulations(simulations))

    def _assess(self, simulations: int, question: Position) -> Assessment:
        search = self.separate_trees(question.state[None], Searchers([0]))
        search.run(simulations)
        roots = search.roots()
        best, values = int(roots.best_slots()[0]), roots.values[0]
        is_legitimate = (roots.visits[0] > 0) & (values >= values[best] - VALUE_MARGIN)
        is_legitimate &= ((roots.proof[0] == 0) | (values > 0)) & ~roots.is_solved[0]
        weights = is_legitimate | (np.arange(len(values)) == best)
        lookahead = max(1, len(search.line(0, best)) - 1)
        return Assessment(roots.actions[0], is_legitimate, weights, lookahead)


def _spend(team_search: TeamSearch, plan: Plan) -> Selection:
    if not plan.seconds:
        return team_search.decide(plan.simulations)
    search_within(team_search, Budget(plan.seconds, plan.simulations), _TIMED_MEGABYTES)
    return team_search.selection()


def _searchers(count: int, homogeneous_seed: int | None) -> Searchers:
    if homogeneous_seed is None:
        return Searchers(list(range(count)))
    seeds = np.random.SeedSequence(homogeneous_seed).generate_state(count, np.uint64)
    return Searchers([0] * count, seeds | np.uint64(1))
