"""Fitting the selector to a league's own self-play: whom to trust where, and when to stop."""

from dataclasses import replace

import numpy as np

from league.agents.perfect.adaptive_budget import STAGES, fit_threshold, uncertainty
from league.population.league import League
from league.population.mixture_weights import MixtureWeights, fit_mixture_weights
from league.population.registries import OWN_SEARCHER
from league.recipes.alphazero.searcher import TreeAgent
from league.search.interface import JOINT
from league.search.roots import at_slots
from league.training.config import TrainConfig
from league_base.arrays import States
from league_envs.core.table import open_table, sample_rows

BUDGETS = (150, 600, 2400)
_ALLOWANCE = 0.95  # A little is held back for sampling error.
_OPEN_VALUE = 0.85
_PLAYING_SIMULATIONS = 16
_DEEP_SIMULATIONS = 400
_POSITIONS_AT_ONCE = 32
_MOST_GAMES = 256
_MOST_PACED_POSITIONS = 128  # Each costs four times the largest budget.


def calibrate(agent: TreeAgent, config: TrainConfig) -> League | None:
    count = config.population.calibration_positions
    agent = agent.with_search({"searcher": OWN_SEARCHER})
    if not count or len(states := _open_positions(agent, config, count)) < count:
        return None
    weights = _mixture_weights(agent, states) if agent.league.members > 1 else None
    thresholds = _thresholds(agent, states[:_MOST_PACED_POSITIONS])
    return replace(agent.league, thresholds=thresholds, mixture_weights=weights)


def _mixture_weights(agent: TreeAgent, states: States) -> MixtureWeights:
    """A member earns trust where it foresaw what a deep search then found."""
    league, parts = agent.league, []
    members = np.arange(league.members, dtype=np.int32)
    for at in range(0, len(states), _POSITIONS_AT_ONCE):
        some = states[at : at + _POSITIONS_AT_ONCE]
        roots = agent.begin_search(some, JOINT).decide(_DEEP_SIMULATIONS).roots
        best = roots.best_slots()
        priors = agent.network.policies(some)[np.arange(len(some)), :, best]
        parts.append(
            (
                agent.network.heads.opinions(some, members).values,
                priors,
                at_slots(roots.values, best),
            )
        )
    before = MixtureWeights.by_roles(league.config.population.member_roles, league.members)
    return fit_mixture_weights(before, *map(np.concatenate, zip(*parts, strict=True)))


def _thresholds(agent: TreeAgent, states: States) -> dict[int, float]:
    """The run-off's by budget, which keep to the mean on positions that are not yet decided."""
    marks = sorted({int(stage * budget) for budget in BUDGETS for stage in STAGES})
    uncertainties = np.empty((len(marks), len(states)))
    for at in range(0, len(states), _POSITIONS_AT_ONCE):
        search = agent.begin_search(states[at : at + _POSITIONS_AT_ONCE], member=0).search
        for row, added in enumerate(np.diff(marks, prepend=0).tolist()):
            search.run(added)
            uncertainties[row, at : at + _POSITIONS_AT_ONCE] = uncertainty(search.roots())
    allowance = _ALLOWANCE - agent.league.config.population.proposing_share
    return {
        budget: fit_threshold(
            uncertainties[[marks.index(int(s * budget)) for s in STAGES]], allowance
        )
        for budget in BUDGETS
    }


def _open_positions(agent: TreeAgent, config: TrainConfig, count: int) -> States:
    """From member 0's games against itself, which open at random as in training."""
    game, rng = agent.game, np.random.default_rng(config.seed)
    games = min(count, _MOST_GAMES)
    table, found = open_table(game, games, rng), [game.initial(0)]
    random_plies = rng.integers(config.self_play.random_plies + 1, size=games)
    for ply in range(config.self_play.max_plies):
        if not len(rows := np.flatnonzero(table.player() >= 0)):
            break
        choices, _ = agent.choose(table.states[rows], _PLAYING_SIMULATIONS, member=0)
        is_open = (np.abs(choices.values) < _OPEN_VALUE * game.max_payoff) & (choices.proof == 0)
        found.append(table.states[rows[is_open]])
        at_random = sample_rows(table.action_mask()[rows], rng)
        table.play(np.where(ply < random_plies[rows], at_random, choices.actions), rows)
    return rng.permutation(np.unique(np.concatenate(found), axis=0))[:count]
