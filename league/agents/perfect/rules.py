"""AZdb's sub-additive planning: each member searches alone, and the best by some score plays."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from league.agents.perfect.selector import (
    Choices,
    Searchers,
    Selection,
    Selector,
    TeamSearch,
    best_choices,
)
from league.search.config import PlayConfig
from league.search.mcts.roots import Roots
from league_base.arrays import Array, Doubles, States
from league_envs.own.faults import RulesError, locate

if TYPE_CHECKING:
    from league.agents.perfect.tree_agent import TreeAgent

_SOLVED = 1e12


class SplitSearch(TeamSearch):
    """A tree for each searcher, with equal shares of the budget. The highest score plays."""

    def __init__(
        self,
        agent: "TreeAgent",
        states: States,
        searchers: Searchers,
        score: Callable[[Roots], Array],
    ) -> None:
        super().__init__(agent.separate_trees(states, searchers), searchers.members, len(states))
        self._score, self._max_payoff = score, agent.game.max_payoff
        self._firsts = np.arange(len(states)) * self.trees_each

    def selection(self) -> Selection:
        roots = self.search.roots()
        return self._selection(roots, roots)

    def _selection(self, proposed: Roots, final: Roots) -> Selection:
        shape = self.positions, -1
        proposals = Choices(*(c.reshape(shape) for c in best_choices(proposed, self._max_payoff)))
        scores = self._score(proposed).reshape(shape)
        searchers = scores.argmax(axis=1)
        deciding = final.rows(trees := self._firsts + searchers)
        chosen = best_choices(deciding, self._max_payoff)
        shown = np.where(np.abs(scores) < _SOLVED / 2, scores, np.nan)
        return Selection(chosen, searchers, proposals, trees, deciding, self.spent(), shown)


class ScoringRule(Selector):
    """A selector that only has to say how far it trusts each member's finished search."""

    @abstractmethod
    def score(self, roots: Roots, settings: PlayConfig) -> Array:
        """One number for each row of `roots`, which is one member's search of one position."""

    def begin(self, agent: "TreeAgent", states: States, searchers: Searchers) -> TeamSearch:
        return SplitSearch(agent, states, searchers, partial(self.rank, settings=agent.settings))

    def rank(self, roots: Roots, settings: PlayConfig) -> Doubles:
        """A search that has proven its result outranks any estimate."""
        scores = np.asarray(self.score(roots, settings))
        if scores.shape != roots.is_solved.shape or scores.dtype.kind not in "biuf":
            raise RulesError(
                f"{locate(self, 'score')}: it gave an array of {scores.dtype} with shape "
                f"{scores.shape}, not one number for each of {len(roots.is_solved)} searches"
            )
        return np.where(roots.is_solved, proof_scores(roots), scores)


class Visit(ScoringRule):
    def score(self, roots: Roots, settings: PlayConfig) -> Array:
        return roots.visits.max(axis=1)


class Value(ScoringRule):
    def score(self, roots: Roots, settings: PlayConfig) -> Array:
        return _of_visited(roots, roots.values).max(axis=1)


class LowerBound(ScoringRule):
    def score(self, roots: Roots, settings: PlayConfig) -> Array:
        total = roots.visits.sum(axis=1, keepdims=True)
        uncertainty = settings.exploration * roots.prior * np.sqrt(total) / (1 + roots.visits)
        return _of_visited(roots, roots.values - uncertainty).max(axis=1)


class Gap(ScoringRule):
    def score(self, roots: Roots, settings: PlayConfig) -> Array:
        """With one move visited, the runner-up counts as a loss."""
        values = np.pad(_of_visited(roots, roots.values), ((0, 0), (1, 0)), constant_values=-1)
        second, best = np.sort(np.maximum(values, -1), axis=1)[:, -2:].T
        return best - second


def proof_scores(roots: Roots) -> Doubles:
    """Huge for a search that has proven its result, and highest for the best proof; else 0."""
    return np.where(roots.is_solved, _SOLVED + roots.ranking().max(axis=1), 0)


def _of_visited(roots: Roots, scores: Array) -> Array:
    return np.where(roots.is_allowed & (roots.visits > 0), scores, -_SOLVED)
