"""AZdb's four selection rules: each scores a member by its own search, and the highest plays."""

from collections.abc import Callable

import numpy as np

from league.search.mcts.roots import Roots
from league_envs._util.arrays import Array, Doubles
from league_envs._util.errors import InputError, suggest

RUN_OFF = "run-off"
_SOLVED = 1e12


def _visit(roots: Roots, exploration: float) -> Array:
    return roots.visits.max(axis=1)


def _value(roots: Roots, exploration: float) -> Array:
    return _of_visited(roots, roots.values).max(axis=1)


def _lcb(roots: Roots, exploration: float) -> Array:
    total = roots.visits.sum(axis=1, keepdims=True)
    uncertainty = exploration * roots.prior * np.sqrt(total) / (1 + roots.visits)
    return _of_visited(roots, roots.values - uncertainty).max(axis=1)


def _gap(roots: Roots, exploration: float) -> Array:
    """With one move visited, the runner-up counts as a loss."""
    values = np.pad(_of_visited(roots, roots.values), ((0, 0), (1, 0)), constant_values=-1)
    second, best = np.sort(np.maximum(values, -1), axis=1)[:, -2:].T
    return best - second


def _of_visited(roots: Roots, scores: Array) -> Array:
    return np.where(roots.is_allowed & (roots.visits > 0), scores, -_SOLVED)


_SCORES: dict[str, Callable[[Roots, float], Array]] = {
    "visit": _visit,
    "value": _value,
    "lcb": _lcb,
    "gap": _gap,
}
RULES = (RUN_OFF, *_SCORES)


def check_rule(rule: str | None) -> str:
    name = (rule or RUN_OFF).lower()
    if name not in RULES:
        raise InputError(f"unknown rule '{rule}'. {suggest(name, RULES)}")
    return name


def score_members(roots: Roots, rule: str, exploration: float) -> Doubles:
    """[B] by one of the four rules. A search that has proven its result outranks any estimate."""
    exact = _SOLVED + roots.ranking().max(axis=1)
    return np.where(roots.is_solved, exact, _SCORES[rule](roots, exploration))
