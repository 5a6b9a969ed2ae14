"""Fitting the selector to a league's own self-play: whom to trust where."""

from dataclasses import replace

import numpy as np

from league.population.league import League
from league.population.mixture_weights import MixtureWeights, fit_mixture_weights
from league.population.registries import OWN_SEARCHER
from league.recipes.alphazero.searcher import TreeAgent
from league.search.interface import JOINT
from league.search.roots import at_slots
from league.training.config import TrainConfig
from league_base.arrays import States
from league_envs.core.table import open_table, sample_rows

_OPEN_VALUE = 0.85
_PLAYING_SIMULATIONS = 16
_DEEP_SIMULATIONS = 400
_POSITIONS_AT_ONCE = 32
_MOST_GAMES = 256


def calibrate(agent: TreeAgent, config: TrainConfig) -> League | None:
    count = config.population.positions_to_calibrate
    agent = agent.with_search({"searcher": OWN_SEARCHER})
    if not count or len(states := _open_positions(agent, config, count)) < count:
        return None
    return replace(agent.league, mixture_weights=_mixture_weights(agent, states))


def _mixture_weights(agent: TreeAgent, states: States) -> MixtureWeights:
    """A member earns trust where it foresaw what a deep search then found."""
    league, parts = agent.league, []
    members = np.arange(league.members, dtype=np.int32)
    for at in range(0, len(states), _POSITIONS_AT_ONCE):
        some = states[at : at + _POSITIONS_AT_ONCE]
        search = agent.begin_search(some, JOINT).search
        search.run(_DEEP_SIMULATIONS)
        roots = search.roots()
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
