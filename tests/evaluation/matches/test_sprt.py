import numpy as np
import pytest
from scipy.optimize import minimize

from league import match
from league.evaluation.matches.elo import score_of
from league.evaluation.matches.sprt import Sprt

PAIR_SCORES = np.linspace(0, 1, 5)


def simulated_pairs(elo, draws, bias, rng):
    """Each opening favours one seat by `bias`, which ties the pair's two games together."""
    while True:
        scores = score_of(elo) + np.array([bias, -bias])
        tosses = rng.random(2)
        yield np.mean((tosses < scores - draws / 2) / 2 + (tosses < scores + draws / 2) / 2)


def verdict(test, pairs):
    while not test.accepted:
        test.add(next(pairs))
    return test.accepted


@pytest.mark.parametrize(("draws", "bias"), [(0, 0), (0.6, 0), (0.2, 0.25)])
@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (120, "H0")])
def test_either_lead_is_wrongly_accepted_at_about_the_stated_rate(elo, wrong, draws, bias):
    pairs = simulated_pairs(elo, draws, bias, np.random.default_rng(0))
    errors = np.mean([verdict(Sprt(0, 120, error=0.1), pairs) == wrong for _ in range(200)])
    assert 0.02 < errors < 0.1 + 2 * 0.021  # Two standard errors of 200 tests


def test_the_ratio_is_that_of_the_likeliest_pentanomials():
    counts, test = np.array([3, 20, 41, 29, 7]), Sprt(-5, 30)
    for score in np.repeat(PAIR_SCORES, counts):
        test.add(score)

    def log_likelihood(elo):
        constraint = {
            "type": "eq",
            "fun": lambda p: [p.sum() - 1, p @ PAIR_SCORES - score_of(elo)],
        }
        limits = {"bounds": [(1e-6, 1)] * 5, "constraints": constraint, "tol": 1e-10}
        return -minimize(lambda p: -counts @ np.log(p), counts / 100, **limits).fun

    assert test.llr == pytest.approx(log_likelihood(30) - log_likelihood(-5), abs=1e-2)


def test_a_few_pairs_without_variance_decide_nothing():
    for score in (0.5, 0.75, 1.0):
        test = Sprt(0, 20)
        for _ in range(10):
            test.add(score)
            assert test.accepted is None


def test_a_match_ends_once_it_is_decided(cli, tmp_path):
    league, out = "untrained:tic-tac-toe", tmp_path / "games.jsonl"
    common = ["--simulations", 50, "--sprt", "0,50"]
    result = cli("match", league, "random", *common, "--out", out, "--json").json
    assert result["sprt"]["accepted"] == "H1"
    assert result["sprt"]["llr"] >= result["sprt"]["llr_bounds"][1] == pytest.approx(np.log(19))
    assert len(out.read_text().splitlines()) == result["games"] < 200
    assert (
        "accepted: A leads by +0 Elo rather than +50" in cli("match", league, league, *common).out
    )


def test_a_match_that_reaches_its_limit_is_undecided():
    result = match("random", "random", game="kuhn", games=11, sprt=(0, 5))
    assert (result["games"], result["sprt"]["accepted"]) == (11, None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sprt", "20"], "two Elo leads"),
        (["--sprt", "20,0"], "the smaller first"),
        (["--sprt", "0,nan"], "the smaller first"),
        (["--sprt", "0,5", "--sprt-error", 5], "below 0.5"),
    ],
)
def test_bad_hypotheses_are_refused(cli, options, cause):
    assert cause in cli("match", "random", "random", "--game", "kuhn", *options).refusal


def test_the_score_in_each_seat_has_random_tic_tac_toes_known_odds():
    result = match("random", "random", game="tic-tac-toe", games=600, opening_plies=0)
    first = 737 / 1260 + 4 / 63
    assert result["by_seat"] == pytest.approx([first, 1 - first], abs=0.06)
    assert match("random", "random", game="kuhn", games=1)["by_seat"][1] is None
