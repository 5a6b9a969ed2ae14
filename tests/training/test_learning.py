"""That self-play learns, in one process."""

import numpy as np
import pytest

import league
from league.population.diversity import nearest_neighbours
from league.recipes.registry import agent_for
from league_envs import TERMINAL, make_game
from support.leagues import runner_after

NOUGHTS = make_game("tic-tac-toe")


def lost_games(team, simulations):
    """Against every move of the opponent, perfect ones among them, from both seats."""
    lost = 0
    for seat in range(2):
        states = NOUGHTS.initial()
        while len(states):
            if NOUGHTS.player(states)[0] == seat:
                actions = team.choose(states, simulations)[0].actions
            else:
                legal = NOUGHTS.legal(states)
                states, actions = states[np.nonzero(legal >= 0)[0]], legal[legal >= 0]
            states = np.unique(NOUGHTS.step(states, actions), axis=0)
            lost += (NOUGHTS.payoff(states) * (1 - 2 * seat) < 0).sum()
            states = states[NOUGHTS.player(states) != TERMINAL]
    return lost


@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_a_trained_league_never_loses_at_tic_tac_toe_where_an_untrained_one_does(method):
    assert lost_games(league.load("untrained:tic-tac-toe")._agent, 20) > 0
    assert lost_games(agent_for(runner_after("tic-tac-toe", 8000, search=method).league()), 20) == 0


@pytest.mark.slow
def test_the_diversity_reward_makes_members_differ():
    def distance(weight):
        runner = runner_after(
            "connect-four",
            3000,
            population={"members": 3, "diversity_weight": weight},
            network={"width": 64},
            search={"simulations": 8},
            self_play={"random_plies": 2},
            learner={"reuse": 1},
        )
        return nearest_neighbours(runner.league().standings["occupancy"])[1].mean()

    assert distance(1) > 2 * distance(0)


def test_a_seed_fixes_the_result():
    first, again, other = (
        runner_after("tic-tac-toe", 600, seed=seed).checkpoint() for seed in (1, 1, 2)
    )
    assert first.counters["learner_steps"] > 10
    assert first.facts == again.facts
    np.testing.assert_equal((first.arrays, first.chunks), (again.arrays, again.chunks))
    assert not np.array_equal(first.arrays["weights/latent"], other.arrays["weights/latent"])


def test_the_learner_keeps_to_its_reuse_ratio():
    learner = {"reuse": 3, "batch_size": 100}
    counters = runner_after("tic-tac-toe", 600, learner=learner, replay={"minimum": 1}).counters
    assert counters["learner_steps"] == 3 * counters["samples"] // 100


@pytest.mark.parametrize("body", ["mlp", "resnet", "tower"])
def test_the_dense_bodies_learn(body):
    network = {"body": body, "width": 32 if body == "mlp" else 8, "depth": 1}
    untrained, trained = (
        agent_for(runner_after("tic-tac-toe", games, network=network).league())
        for games in (0, 1200)
    )
    assert lost_games(trained, 0) < lost_games(untrained, 0)
