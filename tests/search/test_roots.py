"""The kernels that rank a root's moves, against their slow twins."""

import numpy as np
import pytest

from league.search.roots import Roots


def slow_support(roots):
    is_open = roots.is_allowed & ~roots.is_lost
    visits = np.where(is_open, roots.visits, 0)
    most = visits.max(axis=1, keepdims=True)
    bounds, is_trusted = roots.ranks, is_open
    if roots.ranks is None:
        bounds, is_trusted = roots.values - 0.3 / np.maximum(visits, 1) ** 0.5, visits > 0.1 * most
    best = np.where(is_trusted, bounds, -np.inf).argmax(axis=1, keepdims=True)
    is_behind = is_trusted & (np.arange(visits.shape[1]) == best)
    is_behind &= (visits < most) | ((visits == most).sum(axis=1, keepdims=True) > 1)
    return np.where(is_behind, most + 1, visits) + 1e-3 * roots.prior.astype(float)


def slow_ranking(roots):
    liked = slow_support(roots) if roots.ranks is None else roots.ranks
    ranks = np.where(roots.is_solved[:, None], roots.values, liked)
    ranks = np.where(roots.is_won, 1e9 - roots.proof, ranks)
    ranks = np.where(roots.is_lost, roots.proof - 1e9, ranks)
    return np.where(roots.is_allowed, ranks, -np.inf)


@pytest.mark.parametrize("has_ranks", [False, True])
def test_on_random_roots(has_ranks):
    rng, shape = np.random.default_rng(0), (3000, 4)
    is_allowed = (rng.random(shape) < 0.7) | (np.arange(4) == 0)
    proof = rng.integers(1, 5, shape) * (rng.random(shape) < 0.3)
    values = np.where(proof, rng.integers(-1, 2, shape), rng.uniform(-1, 1, shape))
    visits, prior = rng.choice([0, 1, 5, 60], shape), np.float32(rng.random(shape))
    ranks = rng.normal(size=shape) if has_ranks else None
    roots = Roots(0 * visits, is_allowed, prior, visits, np.float32(values), proof, ranks)
    support, ranking = slow_support(roots), slow_ranking(roots)
    np.testing.assert_allclose(roots.support(), support)
    np.testing.assert_allclose(roots.ranking(), ranking, rtol=1e-12)
    weights = support * (is_allowed & ~roots.is_lost)
    is_best = ranking == ranking.max(axis=1, keepdims=True)
    weights = np.where(roots.is_solved[:, None], is_best, weights)
    np.testing.assert_allclose(roots.policy(), weights / weights.sum(1, keepdims=True), atol=1e-6)
