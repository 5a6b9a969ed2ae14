"""Choosing specialists from scores [openings, seats, members, seeds], and judging the choice."""

import math

import numpy as np

from league.evaluation.intervals import Estimate
from league.evaluation.matches.elo import elo_of
from league_base.arrays import Array, Doubles
from league_base.intervals import student_margin

_SURE_SCORE = 0.999  # Keeps an Elo finite.


def choose_specialists(scores: Doubles, looks_ahead: bool = True) -> Array:
    """[openings, seats] the best member; member 0 on a tie.

    A few games say little, so a member's score is drawn toward its score over all openings, by as
    much as the spread between openings is noise. `looks_ahead` counts later openings too.
    """
    leads = scores - scores.mean(axis=2, keepdims=True)
    local, overall = leads.mean(axis=3), leads.mean(axis=(0, 3))
    seeds, spread = scores.shape[3], ((local - overall) ** 2).mean()
    noise = leads.var(axis=3, ddof=1).mean() / seeds if seeds > 1 else spread / 2
    trust = max(0.0, 1 - noise / spread) if spread else 0.0
    if not looks_ahead:
        counts = np.arange(1, len(local) + 1)[:, None, None]
        overall = local.cumsum(axis=0) / counts
    return (overall + trust * (local - overall)).round(9).argmax(axis=2)


def held_out_gains(scores: Doubles) -> Doubles:
    """[openings, seats, seeds] over member 0, on each seed, of the other seeds' choice."""
    gains = np.empty_like(scores[:, :, 0])
    for seed in range(scores.shape[3]):
        # If two openings each swayed the other's choice, their gains would be correlated.
        chosen = choose_specialists(np.delete(scores, seed, axis=3), looks_ahead=False)
        own = np.take_along_axis(scores[..., seed], chosen[..., None], axis=2)[..., 0]
        gains[..., seed] = own - scores[:, :, 0, seed]
    return gains


def estimate_gain(scores: Doubles) -> Estimate:
    """In Elo. Member 0 scores a half against itself, so a gain of g is a score of a half plus g."""
    return _as_elo(held_out_gains(scores).mean(axis=1))


def against_rival(scores: Doubles, specialists: Array) -> dict[str, Estimate]:
    """From games that chose nobody: the specialists' Elo, member 0's, and the paired gain."""
    own = np.take_along_axis(scores, specialists[:, :, None, None], axis=2).mean(axis=(1, 2))
    main = scores[:, :, 0].mean(axis=1)
    leads = {"specialists": own - 0.5, "member_0": main - 0.5, "gain": own - main}
    return {name: _as_elo(lead) for name, lead in leads.items()}


def _as_elo(gains: Doubles) -> Estimate:
    """[openings, seeds] above a half. Student's interval is over the openings, or one's seeds."""
    units = gains.mean(axis=1) if len(gains) > 1 else gains[0]
    mean, count = float(units.mean()), len(units)
    # One game's worth of spread is added, so that a run of ties leaves some doubt.
    variance = units.var(ddof=1) / count + (0.5 / gains.size) ** 2
    margin = student_margin(math.sqrt(variance), count)
    scored = np.clip(0.5 + mean + np.array([0, -margin, margin]), 1 - _SURE_SCORE, _SURE_SCORE)
    return Estimate(*map(elo_of, scored.tolist()))
