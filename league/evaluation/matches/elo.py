"""An Elo difference and its 95% interval, from games that come in pairs."""

import math
from collections.abc import Sequence

import numpy as np

from league.evaluation.intervals import Estimate
from league_base.intervals import student_margin, wilson_interval


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def estimate_elo(pairs: Sequence[Sequence[float]], distinct: float = 1) -> Estimate:
    """`pairs` holds the scores, from 0 to 1, of the one or two games from each opening.

    The pair is the unit of sampling, as an opening that favours one side ties its games together.
    Half a pair won and half a pair lost are added, so that a sweep has a finite rating and a run of
    draws has some variance. The interval is Wilson's, for coin tosses of the same variance.
    Only the share `distinct` of the games counts as evidence, the others being repeats.
    """
    scores = np.array([*map(np.mean, pairs), 0.0, 1.0])
    weights = np.array([*(distinct * len(pair) / 2 for pair in pairs), 0.5, 0.5])
    score = float(np.average(scores, weights=weights))
    variance = float(np.average((scores - score) ** 2, weights=weights)) / (weights.sum() - 1)
    low, high = wilson_interval(score, score * (1 - score) / variance)
    return Estimate(elo_of(score), elo_of(low), elo_of(high))


def estimate_payoff(
    pairs: Sequence[Sequence[float]], max_payoff: float, distinct: float = 1
) -> Estimate:
    """The mean payoff of a game, with Student's interval over the pairs."""
    mean, margin = float(np.concatenate(pairs).mean()), math.inf
    if (count := round(distinct * len(pairs))) > 1:
        error = np.std([np.mean(pair) for pair in pairs]) / math.sqrt(count - 1)
        margin = student_margin(error, count)
    return Estimate(mean, max(mean - margin, -max_payoff), min(mean + margin, max_payoff))
