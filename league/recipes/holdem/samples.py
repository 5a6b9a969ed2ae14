"""What hold'em's network learns from: the sums that fix a line through each group's hands."""

import numpy as np

from league.nets.runtime.backend import Columns
from league.recipes.holdem.inference import Reading
from league.search.gtcfr.beliefs import Roots, Solution
from league.training.rollouts import join_columns
from league_base.arrays import Array, Doubles
from league_envs.games.holdem.searched import SearchedHoldem

_LEAST_SHARE = 1e-4  # A legal move stays above 0 in half precision, which marks it as legal.


def search_samples(game: SearchedHoldem, roots: Roots, solution: Solution) -> Columns:
    """One for each search."""
    roots = roots._replace(beliefs=solution.beliefs)
    weights = game.compatible(roots.states, roots.beliefs)
    evs = solution.evs / game.at_stake(roots.states)[:, None, None]
    return _samples(game, roots, evs, weights, solution.policy)


def deal_samples(game: SearchedHoldem, before: Roots, after: Roots, solution: Solution) -> Columns:
    """The expected value before a deal, from the search after one sampled deal.

    Most of the luck of the cards is the change in each hand's equity. That has a mean of 0, so it
    is taken out.
    """
    evs = solution.evs / game.at_stake(after.states)[:, None, None]
    evs += _equities(game, before) - _equities(game, after)
    weights = game.compatible(after.states, before.beliefs)
    return _samples(game, before, evs, weights, np.zeros_like(solution.policy))


def _equities(game: SearchedHoldem, roots: Roots) -> Doubles:
    equity, compatible = np.empty(roots.beliefs.shape), game.compatible(roots.states, roots.beliefs)
    for rows, buckets in game.board_buckets(roots.states):
        equity[rows] = Reading.of(buckets, roots.beliefs[rows], compatible[rows]).equity
    return equity


def _samples(
    game: SearchedHoldem, roots: Roots, evs: Doubles, weights: Doubles, policy: Doubles
) -> Columns:
    parts, compatible = [], game.compatible(roots.states, roots.beliefs)
    for rows, buckets in game.board_buckets(roots.states):
        shares, centres, equity = Reading.of(buckets, roots.beliefs[rows], compatible[rows])
        members = (buckets.group[:, None] == np.arange(len(buckets.edge))).astype(np.float64)
        lead, weight = equity - centres[:, :, buckets.group], weights[rows]
        total = weight @ members
        terms = np.stack([lead, evs[rows], lead * lead, lead * evs[rows]])
        mean_lead, mean_evs, squares, products = weight * terms @ members / (total + 1e-12)
        played = members.T @ policy[rows]
        played /= played.sum(axis=2, keepdims=True) + 1e-12
        columns: dict[str, Array] = {
            "features": game.observe(roots.states[rows]),
            "shares": shares,
            "centres": centres,
            "weight": total * len(buckets.edge) / game.num_private,
            "lead": mean_lead,
            "evs": mean_evs,
            "lead_variance": np.maximum(squares - mean_lead**2, 0),
            "covariance": products - mean_lead * mean_evs,
            "policy": np.where(played > 0, np.maximum(played, _LEAST_SHARE), 0),
        }
        halved = {name: column.astype(np.float16) for name, column in columns.items()}
        parts.append(halved | {"member": roots.members[rows]})
    return join_columns(parts)
