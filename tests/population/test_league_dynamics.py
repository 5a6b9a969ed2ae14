"""The diversity reward, the payoff table and the matchmakers."""

import numpy as np
import pytest
from scipy.optimize import linprog

from league.population.config import PopulationConfig
from league.population.diversity import intrinsic_reward
from league.population.matchmaker import draw_pairs, opponent_odds, smooth_nash
from league.population.payoff_table import PayoffTable, Results
from league.population.registries import MATCHMAKERS
from league_envs import make_game


def test_near_members_repel_far_ones_attract_and_member_0_is_left_alone():
    occupancy = np.array([[0.5, 0.5], [0.6, 0.5], [0.5, 0.0]])
    found = intrinsic_reward(occupancy, PopulationConfig(diversity_distance=0.25))
    np.testing.assert_allclose(found.directions, [[0, 0], [1, 0], [0, -1]])
    assert found.strengths[1] > found.strengths[0] == 0 > found.strengths[2]


def test_rewards_equal_their_formula():
    rng = np.random.default_rng(0)
    found = intrinsic_reward(rng.random((4, 24)), PopulationConfig())
    features, members = rng.random((50, 24), np.float32), rng.integers(4, size=50, dtype=np.int32)
    along = ((features - found.centres[members]) * found.directions[members]).sum(axis=1)
    np.testing.assert_allclose(found.rewards(features, members), (1 - 0.9**2) * along, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_nash_mixture_guarantees_nearly_the_value_of_an_lp(seed):
    payoffs = np.random.default_rng(seed).uniform(-1, 1, (5, 5))
    rows = np.column_stack([-payoffs.T, np.ones(5)])
    bounds = [(0, 1)] * 5 + [(-1, 1)]
    value = -linprog([0] * 5 + [-1], rows, np.zeros(5), [[1] * 5 + [0]], [1], bounds).fun
    first, second = smooth_nash(payoffs)
    assert value - 0.04 < (first @ payoffs).min() <= (payoffs @ second).max() < value + 0.04


def test_each_matchmaker_draws_the_opponents_that_it_names():
    strength = np.array([0, 0.5, -0.5])
    payoffs = strength[:, None] - strength[None]
    expected = {
        "self-play": [0, 0, 1],
        "uniform": [1 / 3] * 3,
        "fictitious": [0.5, 0.5, 0],
        "psro-nash": [0, 1, 0],
    }
    for name, odds in expected.items():
        pairs, seats = draw_pairs(
            opponent_odds(payoffs, MATCHMAKERS.build(name)), 9000, np.random.default_rng(0)
        )
        drawn, opponents = (pairs[np.arange(9000), seat] for seat in (seats, 1 - seats))
        shares = np.bincount(opponents[drawn == 2], minlength=3) / (drawn == 2).sum()
        assert shares == pytest.approx(odds, abs=0.03), name


def test_standings_are_means_that_leave_snapshots_out():
    standings = PayoffTable(make_game("tic-tac-toe"), PopulationConfig(members=2))
    features = np.arange(3, dtype=np.float32)[:, None, None] * np.ones((3, 2, 3), np.float32)
    members = np.array([[0, 1], [0, 1], [0, 3]], np.int32)
    standings.record(Results(members, np.array([1, 0, -1], np.float32), features))
    assert standings.payoffs.tolist() == [[0, 0.5], [0, 0]]
    assert standings.occupancy[:, 0].tolist() == [1, 0.5]
