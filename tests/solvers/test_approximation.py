"""Regression CFR, card abstraction and purification."""

import numpy as np
import pytest

import league
from league.solvers.purification import purify, threshold
from league_envs.tabular.explicit import MatrixGame
from support.solvers import benchmark


class Lookup:
    """An exact regressor."""

    def fit(self, features, targets):
        self.known = dict(zip(map(bytes, features), targets, strict=True))

    def predict(self, features):
        return np.array([self.known[bytes(row)] for row in features])


@pytest.mark.parametrize("game", ["leduc", "transit:width=1", "liars-dice:faces=2"])
def test_regression_cfr_with_an_exact_regressor_is_cfr(game):
    regressed = league.solve(game, "rcfr", regressor=Lookup(), iterations=30)
    tabular = league.solve(game, "cfr", iterations=30)
    assert regressed.exploitability == pytest.approx(tabular.exploitability, rel=1e-6)


def test_regression_cfr_with_an_exact_regressor_reaches_the_value_of_leduc():
    solution = league.solve("leduc", "rcfr", regressor=Lookup(), iterations=800)
    assert solution.value == pytest.approx(-0.085606, abs=3e-3)
    assert solution.exploitability < 0.02


def test_features_decide_what_the_regressor_can_tell_apart():
    blind = league.solve("kuhn", "rcfr", features=lambda _, action: [ord(action)], iterations=20)
    assert blind.strategy["J"] == pytest.approx(blind.strategy["K"])


@pytest.mark.parametrize(("buckets", "size"), [("JQK", 77), ("JQ.K", 154), ("J.Q.K", 231)])
def test_regression_cfr_is_less_exploitable_than_an_abstraction_of_its_size(buckets, size):
    bucketed = league.solve("leduc", "lp", abstraction=buckets)
    assert bucketed.details["abstract_sequences"] == [size, size]
    regressed = league.solve("leduc", "rcfr", leaves=size, iterations=150)
    assert regressed.exploitability < 0.7 * bucketed.exploitability


def test_hands_in_one_bucket_play_alike():
    table = league.solve("leduc", abstraction="jq.k", iterations=50).strategy
    assert table["Js:rc/Kh"] == table["Qh:rc/Js"] != table["Qh:rc/Qs"]
    assert table["Js"] == table["Qh"] != table["Ks"]


def test_rounding_one_distribution():
    assert purify(np.array([0.4, 0.2, 0.4])).tolist() == [0.5, 0, 0.5]
    assert threshold(np.array([0.6, 0.1, 0.3]), 0.15) == pytest.approx([2 / 3, 0, 1 / 3])
    assert threshold(np.array([0.4, 0.25, 0.35]), 0.5).tolist() == [1, 0, 0]


def test_purification_gains_0_0040_on_random_4x4_games():
    (gain,), rows, columns = benchmark("purification_gain")["gains"](60_000, seed=1)
    error = gain.std() / np.sqrt(len(gain))
    assert error < 3e-4
    assert gain.mean() == pytest.approx(0.0040, abs=3 * error)
    needs_no_fourth = (rows[:, 3] == 0) & (columns[:, 3] == 0)
    assert abs(gain[(rows > 0).all(axis=1)]).max() < 1e-9
    assert abs(gain[needs_no_fourth]).max() < 1e-9


def test_that_experiment_finds_the_linear_programs_equilibria():
    games = np.random.default_rng(0).uniform(-1, 1, (20, 4, 4))
    for game, row, column in zip(
        games, *benchmark("purification_gain")["equilibria"](games), strict=True
    ):
        table = league.solve(MatrixGame.of("random", game), "lp").strategy
        assert [*table["row"].values(), *table["column"].values()] == pytest.approx([*row, *column])
