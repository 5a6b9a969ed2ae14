"""One Bradley-Terry fit of all the games of a tournament, with 95% intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from league.evaluation.intervals import Estimate
from league_base.arrays import Doubles
from league_base.intervals import normal_margin

_ELO = 400 / math.log(10)  # in a unit of log odds
_EVEN_PAIR_VARIANCE = 0.125  # of the mean score of two coin tosses
_MOST_STEPS, _LONGEST_STEP = 200, 1.0


class Pairing(NamedTuple):
    first: int
    second: int
    scores: Doubles  # [N] the first player's mean, from 0 to 1, in each pair of games
    distinct: float = 1  # The share of the games that count as evidence, the others being repeats.


def fit_ratings(players: int, pairings: Sequence[Pairing]) -> list[Estimate]:
    """Player 0 is rated 0, and each interval is of the lead over it. Pairings must link them all.

    Each player is given about one drawn game, shared among its pairings, so a sweep is finite.
    """
    design = np.zeros((len(pairings), players))
    for row, pairing in zip(design, pairings, strict=True):
        row[pairing.first], row[pairing.second] = 1, -1
    draws = np.abs(design) @ (0.5 / np.abs(design).sum(axis=0))
    games = np.array([2 * p.distinct * len(p.scores) for p in pairings]) + draws
    points = np.array([2 * p.distinct * p.scores.sum() for p in pairings]) + draws / 2
    design, strengths = design[:, 1:], np.zeros(players - 1)
    for _ in range(_MOST_STEPS):
        expected = 1 / (1 + np.exp(-design @ strengths))
        information = design.T @ (design * (games * expected * (1 - expected))[:, None])
        step = np.linalg.solve(information, design.T @ (points - games * expected))
        strengths += step / max(1, np.abs(step).max() / _LONGEST_STEP)
        if np.abs(step).max() < 1e-9:
            break
    errors = np.sqrt(_dispersion(pairings) * np.diag(np.linalg.inv(information)))
    margins = (normal_margin(_ELO * error) for error in errors)
    found = zip((_ELO * strengths).tolist(), margins, strict=True)
    return [Estimate(0.0, 0.0, 0.0), *(Estimate(elo, elo - m, elo + m) for elo, m in found)]


def _dispersion(pairings: Sequence[Pairing]) -> float:
    """The variance of a pair's score, against that of coin tosses.

    Draws lower it, and so does an opening that favours one side. One pair of tosses is added.
    """
    seen = tossed = _EVEN_PAIR_VARIANCE
    for _, _, scores, distinct in pairings:
        mean, count = scores.mean(), distinct * len(scores)
        seen += count * scores.var()
        tossed += (count - 0.5) * mean * (1 - mean) / 2 * (round(count) > 1)
    return seen / tossed
