"""AZdb's sub-additive planning: each member searches alone, and the best by some score plays."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from league.agents.perfect.selector import (
    SOLVED,
    Searchers,
    Selector,
    SplitSearch,
    Team,
    TeamSearch,
    proof_scores,
)
from league.search.roots import Roots
from league_base.arrays import Array, Doubles, States
from league_envs.own.faults import RulesError, locate


class ScoringRule(Selector):
    """A selector that only has to say how far it trusts each member's finished search."""

    lines = 1  # So many of a search's best moves need a value of their own.

    @abstractmethod
    def score(self, roots: Roots, settings: Any) -> Array:
        """One number for each row of `roots`, which is one member's search of one position."""

    def begin(self, agent: Team, states: States, searchers: Searchers) -> TeamSearch:
        agent.scope = replace(agent.scope, lines=max(agent.scope.lines, self.lines))
        return SplitSearch(agent, states, searchers, partial(self.rank, settings=agent.settings))

    def rank(self, roots: Roots, settings: Any) -> Doubles:
        """A search that has proven its result outranks any estimate."""
        scores = np.asarray(self.score(roots, settings))
        if scores.shape != roots.is_solved.shape or scores.dtype.kind not in "biuf":
            raise RulesError(
                f"{locate(self, 'score')}: it gave an array of {scores.dtype} with shape "
                f"{scores.shape}, not one number for each of {len(roots.is_solved)} searches"
            )
        return np.where(roots.is_solved, proof_scores(roots), scores)


class Visit(ScoringRule):
    def score(self, roots: Roots, settings: Any) -> Array:
        return roots.visits.max(axis=1)


class Value(ScoringRule):
    def score(self, roots: Roots, settings: Any) -> Array:
        return _of_visited(roots, roots.values).max(axis=1)


class LowerBound(ScoringRule):
    def score(self, roots: Roots, settings: Any) -> Array:
        total = roots.visits.sum(axis=1, keepdims=True)
        uncertainty = settings.exploration * roots.prior * np.sqrt(total) / (1 + roots.visits)
        return _of_visited(roots, roots.values - uncertainty).max(axis=1)


class Gap(ScoringRule):
    lines = 2

    def score(self, roots: Roots, settings: Any) -> Array:
        """With one move visited, the runner-up counts as a loss."""
        values = np.pad(_of_visited(roots, roots.values), ((0, 0), (1, 0)), constant_values=-1)
        second, best = np.sort(np.maximum(values, -1), axis=1)[:, -2:].T
        return best - second


def _of_visited(roots: Roots, scores: Array) -> Array:
    return np.where(roots.is_allowed & (roots.visits > 0), scores, -SOLVED)
