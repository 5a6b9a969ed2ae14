"""What a selector is: it sees all the members, spends the budget, and names the move."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from league.agents.advice import Choices
from league.population.league import League
from league.population.registries import SELECTORS
from league.search.interface import VALUE, Scope, Search, Searcher
from league.search.roots import Roots, at_slots
from league_base.arrays import Array, Bools, Doubles, Ints, States
from league_base.errors import InputError
from league_base.settings import Settings

SOLVED = 1e12  # Above any score that a rule gives.


class Selection(NamedTuple):
    """The selector's answer for B positions."""

    chosen: Choices  # [B]
    searchers: Array  # [B] whose proposal that is
    proposals: Choices  # [B, V] every searcher's own
    trees: Array  # [B] the row of the search that decided
    roots: Roots  # [B, W] of those rows
    spent: Array  # [B] simulations, over all searchers
    scores: Array | None = None  # [B, V] by which the rule chose, if it has any


class Searchers(NamedTuple):
    """Who is heard on each position: V members, or V copies of one."""

    members: list[int]
    seeds: Array | None = None  # [V] odd uint64. Each makes its searcher a noisy copy.

    @staticmethod
    def of(count: int, homogeneous_seed: int | None) -> "Searchers":
        if homogeneous_seed is None:
            return Searchers(list(range(count)))
        seeds = np.random.SeedSequence(homogeneous_seed).generate_state(count, np.uint64)
        return Searchers([0] * count, seeds | np.uint64(1))


class TeamSearch(ABC):
    """B positions under way. Each owns the same number of neighbouring rows in `search`."""

    origin: object = None  # The same for two searches only if one can go on from the other.

    def __init__(self, search: Search, members: Sequence[int], positions: int) -> None:
        self.search, self.members, self.positions = search, list(members), positions
        self.trees_each = len(search.spent) // positions

    def think(self, simulations: int) -> None:
        """Share this many more simulations per position equally among its rows."""
        self.search.run(simulations // self.trees_each)

    def decide(self, simulations: int) -> Selection:
        """Spend a whole budget."""
        self.think(simulations)
        return self.selection()

    @abstractmethod
    def selection(self) -> Selection:
        """The answer as the search now stands."""

    def reason(self, selection: Selection, row: int, names: list[str]) -> str | None:
        """Why the move was chosen, if there is more to say than the rule's name."""
        return None

    def with_own_values(self, roots: Roots, trees: Array) -> Roots:
        """A move that these rows never tried gets one evaluation, which changes no choice."""
        values, at = roots.values.copy(), np.nonzero(roots.is_allowed & (roots.visits == 0))
        if len(at[0]):
            values[at] = self.search.values_after(trees[at[0]], roots.actions[at])
        return roots._replace(values=values, visits=np.maximum(roots.visits, 1))

    def spent(self) -> Array:
        """[B] simulations."""
        return self.search.spent.reshape(self.positions, -1).sum(axis=1)

    def is_finished(self) -> Bools:
        """[B] whether one of the position's rows has nothing left to find."""
        return np.any(self.search.is_finished().reshape(self.positions, -1), axis=1)


class Team:
    """A league's members, with the search that they share. This is a selector's `agent`."""

    scope = Scope()  # Of the search that a selector is beginning.

    def __init__(self, league: League, searcher: Searcher) -> None:
        self.league, self.game, self.searcher = league, league.game, searcher
        self._selector = lru_cache(16)(lambda rule: SELECTORS.build(rule, league))

    @property
    def settings(self) -> Settings:
        return self.searcher.settings

    @property
    def selector_rules(self) -> tuple[str, ...]:
        """The default comes first."""
        rules, named = (*self.searcher.rules, VALUE), self.league.config.population.selector
        is_usable = named and (named in rules or not SELECTORS.is_builtin(named))
        return tuple(dict.fromkeys([named, *rules] if named and is_usable else rules))

    def check_rule(self, rule: str | None) -> str:
        rules = self.selector_rules
        name = rule or rules[0]
        name = name if name in SELECTORS.builtin else SELECTORS.check(name)
        if name not in rules and SELECTORS.is_builtin(name):
            raise InputError(f"this search selects by {' or '.join(rules)}, not by '{name}'")
        return name

    def begin_search(
        self,
        states: States,
        rule: str | None = None,
        member: int | None = None,
        *,
        scope: Scope | None = None,
        earlier: tuple[TeamSearch, Ints] | None = None,
        homogeneous_seed: int | None = None,
        size: int | None = None,
    ) -> TeamSearch:
        """A search that the caller drives, by the selector or by one `member`.

        `earlier` is a search to go on from, and which of its positions each new one follows, or -1.
        With `homogeneous_seed`, noisy copies of member 0 stand in for the members. `size` leaves
        out the later members.
        """
        rule, team = rule or self.selector_rules[0], copy.copy(self)
        origin = self.searcher.network, type(self.searcher), self.settings, rule, member
        team.scope = scope or self.scope
        if earlier and earlier[0].origin == origin:
            team.scope = replace(team.scope, earlier=earlier[0].search, earlier_rows=earlier[1])
        team_search: TeamSearch
        if member is None:
            searchers = Searchers.of(size or self.league.members, homogeneous_seed)
            team_search = self._selector(rule).begin(team, states, searchers)
        else:
            self.league.check_member(member)
            team_search = SplitSearch(team, states, Searchers([member]), proof_scores)
        team_search.origin = origin
        return team_search

    def separate_trees(self, states: States, searchers: Searchers) -> Search:
        """A row for each position and searcher, with a position's rows side by side."""
        (members, seeds), scope, each = searchers, self.scope, len(searchers.members)
        if scope.allowed is not None:
            scope = replace(scope, allowed=[some for some in scope.allowed for _ in members])
        if scope.earlier_rows is not None:
            rows = scope.earlier_rows[:, None]
            rows = np.where(rows < 0, -1, rows * each + np.arange(each)).astype(np.int32)
            scope = replace(scope, earlier_rows=rows.reshape(-1))
        own_members = np.tile(np.array(members, np.int32), len(states))
        own_seeds = None if seeds is None else np.tile(seeds, len(states))
        return self.searcher.begin(np.repeat(states, each, axis=0), own_members, own_seeds, scope)


class Selector(ABC):
    """One is built for a league, so it may hold weights. Threads share it."""

    def __init__(self, league: League) -> None:
        self.league = league

    @abstractmethod
    def begin(self, agent: Team, states: States, searchers: Searchers) -> TeamSearch:
        """Begin by `agent.separate_trees` or `agent.begin_search`. Nothing is spent yet."""


class SplitSearch(TeamSearch):
    """A row for each searcher, with equal shares of the budget. The highest score plays."""

    def __init__(
        self, team: Team, states: States, searchers: Searchers, score: Callable[[Roots], Array]
    ) -> None:
        super().__init__(team.separate_trees(states, searchers), searchers.members, len(states))
        self._score, self._max_payoff = score, team.game.max_payoff
        self._firsts = np.arange(len(states)) * self.trees_each

    def selection(self) -> Selection:
        roots, shape = self.search.roots(), (self.positions, -1)
        proposals = Choices(*(c.reshape(shape) for c in best_choices(roots, self._max_payoff)))
        scores = self._score(roots).reshape(shape)
        searchers = scores.argmax(axis=1)
        deciding = roots.rows(trees := self._firsts + searchers)
        chosen = best_choices(deciding, self._max_payoff)
        shown = np.where(np.abs(scores) < SOLVED / 2, scores, np.nan)
        return Selection(chosen, searchers, proposals, trees, deciding, self.spent(), shown)


def best_choices(roots: Roots, max_payoff: float) -> Choices:
    slots = roots.best_slots()
    values = at_slots(roots.values, slots) * max_payoff
    return Choices(at_slots(roots.actions, slots), values, at_slots(roots.proof, slots))


def proof_scores(roots: Roots) -> Doubles:
    """Huge for a search that has proven its result, and highest for the best proof; else 0."""
    return np.where(roots.is_solved, SOLVED + roots.ranking().max(axis=1), 0)
