"""What a selector is: it sees all the members, spends the budget, and names the move."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from league.search.mcts.roots import Roots, at_slots
from league.search.mcts.search import Search
from league.search.mcts.tree import NO_NODE
from league_base.arrays import Array, Ints, States

if TYPE_CHECKING:
    from league.agents.perfect.tree_agent import TreeAgent
    from league.population.league import League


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
    scores: Array | None = None  # [B, V] by which the rule chose, if it has any


class Kept(NamedTuple):
    """An earlier search, whose trees a new one may take over."""

    team_search: "TeamSearch"
    rows: Ints  # [B] the earlier position that led to each new one, or NO_NODE


class Searchers(NamedTuple):
    """Who is heard on each position: V members, or V copies of one."""

    members: list[int]
    seeds: Array | None = None  # [V] odd uint64. Each puts its own noise on a searcher's priors.


class TeamSearch(ABC):
    """B positions under way. Each owns the same number of neighbouring trees in `search`."""

    origin: object = None  # The same for two searches only if one can use the other's trees.

    def __init__(self, search: Search, members: Sequence[int], positions: int) -> None:
        self.search, self.members, self.positions = search, list(members), positions
        self.trees_each = len(search.spent) // positions

    def think(self, simulations: int) -> None:
        """Share this many more simulations per position equally among its trees."""
        self.search.run(simulations // self.trees_each)

    def decide(self, simulations: int) -> Selection:
        """Spend a whole budget."""
        self.think(simulations)
        return self.selection()

    def go_on(self, simulations: int, progress: float) -> None:
        """One slice of a search against the clock, of which the share `progress` has passed."""
        self.think(simulations)

    @abstractmethod
    def selection(self) -> Selection:
        """The answer as the search now stands."""

    def with_own_values(self, roots: Roots, trees: Array) -> Roots:
        """A move that these trees never tried gets one evaluation, which changes no choice."""
        values, at = roots.values.copy(), np.nonzero(roots.is_allowed & (roots.visits == 0))
        if len(at[0]):
            values[at] = self.search.values_after(trees[at[0]], roots.actions[at])
        return roots._replace(values=values, visits=np.maximum(roots.visits, 1))

    def reason(self, selection: Selection, row: int, names: list[str]) -> str | None:
        """Why the move was chosen, if there is more to say than the rule's name."""
        return None

    def inherit(self, kept: Kept) -> None:
        earlier, each = kept.team_search, self.trees_each
        if earlier.origin == self.origin:
            rows = np.asarray(kept.rows)[:, None]
            trees = np.where(rows == NO_NODE, NO_NODE, rows * each + np.arange(each))
            self.search.inherit(earlier.search, trees.astype(np.int32).reshape(-1))

    def restrict(self, allowed: Sequence[Collection[int] | None]) -> None:
        actions = self.search.roots().actions[:: self.trees_each]
        masks = [np.isin(a, list(some or a)) for a, some in zip(actions, allowed, strict=True)]
        self.search.restrict(np.repeat(masks, self.trees_each, axis=0))

    def spent(self) -> Array:
        """[B] simulations."""
        return self.search.spent.reshape(self.positions, -1).sum(axis=1)

    def is_solved(self) -> Array:
        """[B] whether one of the position's trees has proven its result."""
        return np.any(self.search.roots().is_solved.reshape(self.positions, -1), axis=1)


class Selector(ABC):
    """One is built for a league, so it may hold weights. Threads share it."""

    def __init__(self, league: "League") -> None:
        self.league = league

    @abstractmethod
    def begin(self, agent: "TreeAgent", states: States, searchers: Searchers) -> TeamSearch:
        """Set up the trees, from `agent.evaluator` and `agent.settings`. Nothing is spent yet."""


def best_choices(roots: Roots, max_payoff: float) -> Choices:
    slots = roots.best_slots()
    values = at_slots(roots.values, slots) * max_payoff
    return Choices(at_slots(roots.actions, slots), values, at_slots(roots.proof, slots))
