"""Positions, stand-in networks and tiny trainings that many tests share."""

import numpy as np

from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.search.mcts.evaluator import Evaluation
from league.training.runner import LocalRunner
from league_envs import TERMINAL
from league_envs.core.table import open_table, sample_rows


def random_states(game, count, plies, seed=0):
    """Those of `count` random games that are still going after `plies`."""
    rng = np.random.default_rng(seed)
    table = open_table(game, count, rng)
    for _ in range(plies):
        rows = np.flatnonzero(table.player() != TERMINAL)
        table.play(sample_rows(table.action_mask()[rows], rng), rows)
    return table.states[table.player() != TERMINAL]


def blank_network(states, legal, members):
    count = len(states)
    return Evaluation(*(np.zeros(shape, np.float32) for shape in (legal.shape, count, (count, 2))))


def hashed_network(states, legal, members):
    """Arbitrary outputs that depend on the state and the member alone."""
    logits, values, intrinsic_values = blank_network(states, legal, members)
    for row, state in enumerate(states):
        rng = np.random.default_rng([members[row], *state.astype(np.uint64)])
        values[row], logits[row] = rng.uniform(-0.9, 0.9), rng.normal(size=legal.shape[1])
    return Evaluation(logits, values, intrinsic_values)


def runner_after(game, games, checkpoint=None, **overrides):
    """Train in this process, with no folder or tracking, until `games` have been played."""
    config = resolve_config({"game": game}, overrides)
    with LocalRunner(config, recipe_for(config), lambda: checkpoint) as runner:
        while runner.counters["games"] < games:
            runner.advance()
    return runner


def swap_hands(self_play):
    """Once its first games are dealt, the two players exchange their private states."""
    deal = self_play._deal

    def deal_and_swap():
        deal()
        privates = self_play._env.table.privates
        assert (privates[:, 0] != privates[:, 1]).any()
        privates[:] = privates[:, ::-1].copy()

    self_play._deal = deal_and_swap
