import json
from itertools import permutations

import numpy as np
import pytest
import yaml
from scipy.optimize import minimize
from scipy.spatial import ConvexHull
from scipy.special import entr, softmax

import league
from league.solvers.ice import solver as ice
from league.solvers.ice.feature_game import load_feature_game
from support.solvers import ROOT, SAVED, benchmark

CHICKEN = yaml.safe_load((SAVED / "chicken-v1.yaml").read_text())
ROUTING = ROOT / "examples" / "routing.yaml"


def slow_regrets(utilities, play):
    rows = []
    for player, size in enumerate(play.shape):
        for old, new in permutations(range(size), 2):
            rows.append(np.zeros(utilities.shape[-1]))
            for joint in np.ndindex(play.shape):
                switched = (*joint[:player], new, *joint[player + 1 :])
                gain = utilities[player][switched] - utilities[player][joint]
                rows[-1] += (joint[player] == old) * play[joint] * gain
    return np.array(rows)


def test_regret_vectors_match_their_definition():
    rng = np.random.default_rng(0)
    utilities, play = rng.normal(size=(3, 2, 4, 3, 5)), rng.random((2, 4, 3))
    deviations, expected = ice.Deviations(utilities), slow_regrets(utilities, play)
    np.testing.assert_allclose(deviations.regrets(play), expected)
    prices = rng.normal(size=expected.shape)
    assert (deviations.priced(prices) * play).sum() == pytest.approx((prices * expected).sum())


def test_the_dual_solution_is_the_primal_one():
    game = load_feature_game(CHICKEN)
    hull = np.vstack([slow_regrets(game.utilities, ice.frequencies(game)), [0, 0]])

    faces = ConvexHull(hull).equations

    def room(x):
        regrets = slow_regrets(game.utilities, x.reshape(2, 2))
        return -(regrets @ faces[:, :2].T + faces[:, 2]).ravel()

    limits = [{"type": "ineq", "fun": room}, {"type": "eq", "fun": lambda x: x.sum() - 1}]
    start = ice.frequencies(game).ravel()
    primal = minimize(lambda x: -entr(x).sum(), start, bounds=[(0, 1)] * 4, constraints=limits)
    predicted = league.infer(SAVED / "chicken-v1.yaml", slack_price=1e4).probabilities
    assert primal.success
    np.testing.assert_allclose(predicted.ravel(), primal.x, atol=0.01)


def test_ice_beats_smoothed_counts_at_16_observations():
    script, game = benchmark("ice_transfer"), load_feature_game(ROUTING)
    truth = script["true_play"](game)
    assert entr(truth).sum() == pytest.approx(7.03, abs=0.005)
    for seed in range(3):
        sample = script["observe"](game, truth, 16, seed)
        ours = script["log_loss"](truth, ice.fit(sample).play)
        assert ours < 7.7 < 9.5 < script["log_loss"](truth, script["smoothed_counts"](sample))


def test_the_routing_example_finds_what_drivers_mind_and_transfers(cli):
    changed = ROUTING.with_name("routing-highway.yaml")
    result = cli("infer", ROUTING, "--transfer", changed, "--json").json
    assert result["weights"]["stopped"] < -0.6
    truth = benchmark("ice_transfer")["true_play"](load_feature_game(changed))
    expected = truth.reshape(5, -1).sum(axis=1)
    assert list(result["marginals"]["driver 1"].values()) == pytest.approx(expected, abs=0.08)


def test_ice_beats_a_logistic_model_when_congestion_moves():
    script, game = benchmark("ice_transfer"), load_feature_game(ROUTING)
    changed = script["changed_games"]()["congestion"]
    truth, summed = script["true_play"](changed), changed.utilities.sum(axis=0)
    ours = script["log_loss"](truth, ice.transfer(ice.fit(game), changed))
    for penalty in script["PENALTIES"]:
        logistic = softmax(summed @ script["logistic_weights"](game, penalty))
        assert ours < script["log_loss"](truth, logistic)


def test_the_units_of_a_feature_change_only_its_weight():
    outcomes = [
        outcome | {"features": [[pride, 1000 * damage] for pride, damage in outcome["features"]]}
        for outcome in CHICKEN["outcomes"]
    ]
    plain, scaled = league.infer(CHICKEN), league.infer(CHICKEN | {"outcomes": outcomes})
    np.testing.assert_allclose(scaled.probabilities, plain.probabilities, atol=1e-4)
    assert scaled.influence == pytest.approx(plain.influence, abs=1e-3)
    assert plain.weights["damage"] < 0 < plain.weights["pride"]


def test_only_players_who_are_alike_are_pooled():
    assert load_feature_game(CHICKEN).groups() == [[0], [1]]
    assert load_feature_game(ROUTING).groups() == [list(range(7))]


def test_text_output(cli):
    assert "From 4 observations" in cli("infer", SAVED / "chicken-v1.yaml").out


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"observations": []}, "no 'observations'"),
        ({"observations": [["dare"]]}, "observation 1 has 1 actions"),
        ({"observations": [["dare", "swerv"]]}, "Did you mean 'swerve'"),
        ({"outcomes": CHICKEN["outcomes"][:3]}, "1 joint actions have no outcome"),
        ({"outcomes": CHICKEN["outcomes"] * 2}, "outcome 5 repeats"),
        ({"features": ["pride"]}, "needs 1 features"),
        ({"players": [{"name": "p", "count": 20, "actions": list("abcd")}]}, "past the limit"),
        ({"version": 2}, "upgrade league"),
    ],
)
def test_bad_files_are_refused(changes, message, cli, tmp_path):
    (tmp_path / "game.yaml").write_text(json.dumps(CHICKEN | changes))
    assert message in cli("infer", tmp_path / "game.yaml").refusal


def test_transfer_needs_the_same_features():
    with pytest.raises(league.InputError, match="same features"):
        league.infer(CHICKEN, CHICKEN | {"features": ["pride", "cost"]})
