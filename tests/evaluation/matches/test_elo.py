import math

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from league.evaluation.matches.elo import elo_of, estimate_elo, estimate_payoff


def test_published_points_of_the_elo_curve():
    assert [round(elo_of(score)) for score in (0.5, 0.64, 0.76, 10 / 11)] == [0, 100, 200, 400]


@pytest.mark.parametrize("pairs", [[[1, 1]] * 50, [[0, 0]] * 50, [[1]], [[0.5, 0.5]] * 50])
def test_a_sweep_or_a_run_of_draws_has_a_finite_interval(pairs):
    elo = estimate_elo(pairs)
    assert -math.inf < elo.low < elo.value < elo.high < math.inf
    assert np.sign(elo.value) == np.sign(pairs[0][0] - 0.5)


def test_swapping_the_players_negates_everything():
    scores = np.random.default_rng(0).integers(3, size=(30, 2)) / 2
    one, other = estimate_elo(scores), estimate_elo(1 - scores)
    assert one == pytest.approx((-other.value, -other.high, -other.low))


def test_pairs_that_act_as_one_game_give_wilsons_interval():
    elo = estimate_elo([[1, 1]] * 300 + [[0, 0]] * 100)
    wilson = binomtest(300, 400).proportion_ci(method="wilson")
    assert (elo.low, elo.high) == pytest.approx((elo_of(wilson.low), elo_of(wilson.high)), abs=1.5)


def test_openings_that_decide_both_games_narrow_the_interval():
    split, independent = (
        estimate_elo([[1, 0]] * 40),
        estimate_elo([[1, 1], [1, 0], [0, 1], [0, 0]] * 10),
    )
    assert split.high < independent.high / 3


@pytest.mark.parametrize(("score", "bias"), [(0.5, 0), (0.5, 0.4), (0.7, 0.2), (0.95, 0)])
def test_the_interval_covers_the_true_rating(score, bias):
    wins = np.random.default_rng(1).random((500, 50, 2)) < [score + bias, score - bias]
    estimates = [estimate_elo(match) for match in wins.astype(float)]
    assert 0.93 <= np.mean([e.low <= elo_of(score) <= e.high for e in estimates]) <= 0.995


def test_the_payoff_interval_is_students():
    pairs = np.random.default_rng(2).normal(size=(20, 2))
    interval = ttest_1samp(pairs.mean(axis=1), 0).confidence_interval()
    assert estimate_payoff(pairs, 10) == pytest.approx((pairs.mean(), *interval))
    assert estimate_payoff([[3, 1]], 10) == (2, -10, 10)
