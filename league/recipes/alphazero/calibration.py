"""Fixing the run-off's thresholds on a league's own self-play."""

import numpy as np

from league.team.adaptive_budget import STAGES, fit_threshold, uncertainty
from league.team.tree_agent import TreeAgent
from league.training.config import TrainConfig
from league_envs._util.arrays import States
from league_envs.core.table import open_table, sample_rows

BUDGETS = (150, 600, 2400)
_ALLOWANCE = 0.95  # A little is held back for sampling error.
_OPEN_VALUE = 0.85
_PLAYING_SIMULATIONS = 16
_POSITIONS_AT_ONCE = 32


def calibrate(agent: TreeAgent, config: TrainConfig) -> dict[int, float]:
    """Thresholds by budget, which keep to the mean on positions that are not yet decided."""
    count = config.population.calibration_positions
    if not count:
        return {}
    states = _open_positions(agent, config, count)
    if len(states) < count:
        return {}
    marks = sorted({int(stage * budget) for budget in BUDGETS for stage in STAGES})
    uncertainties = np.empty((len(marks), count))
    for at in range(0, count, _POSITIONS_AT_ONCE):
        search = agent.begin_search(states[at : at + _POSITIONS_AT_ONCE], member=0).search
        for row, added in enumerate(np.diff(marks, prepend=0).tolist()):
            search.run(added)
            uncertainties[row, at : at + _POSITIONS_AT_ONCE] = uncertainty(search.roots())
    allowance = _ALLOWANCE - config.population.proposing_share
    return {
        budget: fit_threshold(
            uncertainties[[marks.index(int(s * budget)) for s in STAGES]], allowance
        )
        for budget in BUDGETS
    }


def _open_positions(agent: TreeAgent, config: TrainConfig, count: int) -> States:
    """From member 0's games against itself, which open at random as in training."""
    game, rng = agent.game, np.random.default_rng(config.seed)
    table, found = open_table(game, count, rng), [game.initial(0)]
    random_plies = rng.integers(config.self_play.random_plies + 1, size=count)
    for ply in range(config.self_play.max_plies):
        if not len(rows := np.flatnonzero(table.player() >= 0)):
            break
        choices, _ = agent.choose(table.states[rows], _PLAYING_SIMULATIONS, member=0)
        is_open = (np.abs(choices.values) < _OPEN_VALUE * game.max_payoff) & (choices.proof == 0)
        found.append(table.states[rows[is_open]])
        at_random = sample_rows(table.action_mask()[rows], rng)
        table.play(np.where(ply < random_plies[rows], at_random, choices.actions), rows)
    return rng.permutation(np.unique(np.concatenate(found), axis=0))[:count]
