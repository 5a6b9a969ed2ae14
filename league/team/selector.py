"""Sub-additive planning: every member searches, and a rule picks the one whose move is played."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from league.nets.policy_value import build_evaluator
from league.search.mcts.roots import Roots, at_slots
from league.search.mcts.search import MAX_LEAVES, Search
from league.storage.league_file import League
from league.team.adaptive_budget import AdaptiveBudget, uncertainty
from league.team.rules import RUN_OFF, check_rule, score_members
from league_envs._util.arrays import Array, Bools, Ints, States
from league_envs._util.errors import InputError

DEFAULT_SIMULATIONS = 600
MAX_SIMULATIONS = 2_000_000
_NODES_AT_ONCE = 100_000


class Choices(NamedTuple):
    """One move per position, or per position and searcher."""

    actions: Array
    values: Array  # For the side to move, in payoff units.
    proof: Array  # Plies to the end if the value is exact, else 0.


class Selection(NamedTuple):
    """The selector's answer for B positions."""

    chosen: Choices  # [B]
    searchers: Array  # [B] whose proposal that is
    proposals: Choices  # [B, V] every searcher's own
    trees: Array  # [B] the search that decided, for `TeamSearch.search.line`
    roots: Roots  # [B, W] of those searches
    spent: Array  # [B] simulations, over all searchers


class TeamSearch:
    """B positions, each with V searchers: members, or copies of one. Searcher 0 is the judge."""

    def __init__(
        self, search: Search, members: Sequence[int], league: League, is_solo: bool
    ) -> None:
        self.search, self.members = search, list(members)
        self._league, self._is_solo = league, is_solo
        self._settings = league.config.population
        self._judges = np.arange(0, len(search.spent), len(members))
        self._proposals: Roots | None = None  # Fixed once the judge has taken over.

    def think(self, simulations: int) -> None:
        """Share this many more simulations per position equally among the searchers."""
        self.search.run(simulations // len(self.members))

    def decide(self, simulations: int, rule: str = RUN_OFF) -> Selection:
        """Only a calibrated run-off may spend more than this on a position."""
        if rule == RUN_OFF and not self._is_solo:
            self._run_off(simulations)
        else:
            self.think(simulations)
        return self.selection(rule)

    def go_on(self, simulations: int, rule: str, progress: float) -> None:
        """One slice of a search against the clock, of which the share `progress` has passed."""
        if rule == RUN_OFF and progress >= self._settings.proposing_share:
            self._hear_proposals()
            self._search_as_judge(simulations)
        else:
            self.think(simulations)

    def selection(self, rule: str = RUN_OFF) -> Selection:
        """The answer as the search now stands."""
        shape, roots = (-1, len(self.members)), self.search.roots()
        own = self._proposals or roots
        proposals = Choices(*(field.reshape(shape) for field in self._choices(own)))
        if rule == RUN_OFF:
            scores = np.where(own.is_solved, score_members(own, "visit", 0), 0)
        else:
            scores = score_members(own, rule, self._league.config.search.exploration)
        searchers = scores.reshape(shape).argmax(axis=1)
        trees = self._judges + searchers
        deciding = roots.rows(trees)
        chosen = self._choices(deciding)
        if rule == RUN_OFF:
            searchers = (proposals.actions == chosen.actions[:, None]).argmax(axis=1)
            for proposed, final in zip(proposals, chosen, strict=True):
                proposed[searchers == 0, 0] = final[searchers == 0]
        return Selection(chosen, searchers, proposals, trees, deciding, self._spent())

    def _run_off(self, simulations: int) -> None:
        """All propose a move. While the choice is in doubt, the judge searches on."""
        searchers, pace = len(self.members), AdaptiveBudget.of(self._league.thresholds, simulations)
        shared = self._settings.proposing_share * simulations
        each = int(shared / (searchers - 1)) if searchers > 1 else 0
        self.search.run(each)
        is_going, given = ~self._hear_proposals(), each
        for stage in pace.stages:
            total = min(
                int(stage * simulations), pace.stages[-1] * simulations - each * (searchers - 1)
            )
            self._search_as_judge(max(0, int(total) - given) * is_going)
            given = max(given, int(total))
            is_going &= pace.goes_on(uncertainty(self.search.roots().rows(self._judges)), stage)
            if not is_going.any():
                break

    def _hear_proposals(self) -> Bools:
        """The judge's priors lean toward the others' searches. Returns where one has a proof."""
        shape = len(self._judges), len(self.members)
        if self._proposals is None:
            self._proposals = self.search.roots()
            if len(self.members) > 1 and (weight := self._settings.proposal_weight):
                others = self._proposals.policy().reshape(*shape, -1)[:, 1:].mean(axis=1)
                self.search.mix_priors(np.repeat(others, shape[1], axis=0), weight)
        return np.any(self._proposals.is_solved.reshape(shape), axis=1)

    def _search_as_judge(self, simulations: int | Array) -> None:
        budgets = np.zeros(len(self._judges) * len(self.members), np.int64)
        budgets[self._judges] = simulations
        self.search.run(budgets)

    def _spent(self) -> Array:
        return self.search.spent.reshape(-1, len(self.members)).sum(axis=1)

    def _choices(self, roots: Roots) -> Choices:
        slots = roots.best_slots()
        values = at_slots(roots.values, slots) * self._league.game.max_payoff
        return Choices(at_slots(roots.actions, slots), values, at_slots(roots.proof, slots))


class Team:
    """A league of a perfect-information game, ready to search. It follows outcomes alone."""

    def __init__(self, league: League, device: str | None = None) -> None:
        self.league, self.game = league, league.game
        self._evaluate = build_evaluator(
            self.game, league.config.network, league.members, league.weights, device
        )

    def begin_search(
        self,
        states: States,
        member: int | None = None,
        *,
        homogeneous_seed: int | None = None,
        size: int | None = None,
        allowed: Sequence[Collection[int] | None] | None = None,
    ) -> TeamSearch:
        """All members, or one; or, given a seed, as many copies of member 0 with noisy priors.

        `size` leaves out the later members. `allowed` limits each position to some of its moves.
        """
        members, jitter = list(range(size or self.league.members)), None
        if member is not None:
            self.league.check_member(member)
            members = [member]
        elif homogeneous_seed is not None:
            seeds = np.random.SeedSequence(homogeneous_seed).generate_state(len(members), np.uint64)
            members, jitter = [0] * len(members), np.tile(seeds | np.uint64(1), len(states))
        latents = np.tile(np.array(members, np.int32), len(states))
        search = self._search(np.repeat(states, len(members), axis=0), latents, jitter)
        if allowed is not None:
            actions = search.roots().actions[:: len(members)]
            masks = [np.isin(a, list(some or a)) for a, some in zip(actions, allowed, strict=True)]
            search.restrict(np.repeat(masks, len(members), axis=0))
        return TeamSearch(search, members, self.league, is_solo=member is not None)

    def choose(
        self,
        states: States,
        simulations: int,
        rule: str | None = None,
        member: int | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> tuple[Choices, Array]:
        """Moves for any number of positions, in bounded memory, and the simulations spent."""
        rule, count = check_rule(rule), max(1, _NODES_AT_ONCE // max(simulations, 200))
        begin_search = partial(
            self.begin_search, member=member, homogeneous_seed=homogeneous_seed, size=size
        )
        selections = [
            begin_search(states[at : at + count]).decide(simulations, rule)
            for at in range(0, len(states), count)
        ]
        columns = zip(*(selection.chosen for selection in selections), strict=True)
        spent = np.concatenate([selection.spent for selection in selections])
        return Choices(*(np.concatenate(column) for column in columns)), spent

    def vary(self, states: States, members: Ints, seeds: Array, simulations: int) -> Array:
        """Each position's move by its own member, with noise on the priors from its own seed."""
        count, actions = max(1, _NODES_AT_ONCE // max(simulations, 200)), []
        for rows in (slice(at, at + count) for at in range(0, len(states), count)):
            search = self._search(states[rows], members[rows], seeds[rows] | np.uint64(1))
            search.run(simulations)
            roots = search.roots()
            actions.append(at_slots(roots.actions, roots.best_slots()))
        return np.concatenate(actions)

    def _search(self, states: States, members: Ints, jitter: Array | None) -> Search:
        parts = self.game, states, members, self._evaluate, self.league.config.search
        return Search(*parts, max_leaves=MAX_LEAVES, jitter=jitter)


def check_simulations(simulations: int | None) -> int:
    if simulations is None:
        return DEFAULT_SIMULATIONS
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"simulations is {simulations}; give 1 to {MAX_SIMULATIONS:,}")
    return simulations
