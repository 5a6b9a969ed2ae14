import numpy as np
import pytest

import league
from support.solvers import ROOT, SAVED

NEVER = {"at": "K", "play": "r", "at_most": 0.2}


@pytest.mark.parametrize("method", ["dcfr", "cfr+"])
@pytest.mark.parametrize(
    ("game", "file", "value"),
    [("leduc", "leduc-opening.yaml", -0.217500), ("transit", "transit-risk.yaml", -0.318512)],
)
def test_constrained_cfr_matches_the_constrained_linear_program(game, file, value, method, cli):
    command = ["solve", game, "--constraints", ROOT / "examples" / file, "--json", "--method"]
    exact, iterated = cli(*command, "lp").json, cli(*command, method, "--iterations", 3_000).json
    assert exact["value"] == pytest.approx(value, abs=1e-6)
    assert iterated["value"] == pytest.approx(exact["value"], abs=1e-3)
    assert iterated["guarantees"][0] == pytest.approx(exact["value"], abs=1e-3)
    assert iterated["violation"] < 1e-3


@pytest.mark.parametrize("method", ["dcfr", "lp"])
def test_the_stored_constraints_hold_in_the_strategy(method):
    rules = SAVED / "constraints-v1.yaml"
    table = league.solve("kuhn", method, constraints=rules, iterations=2_000).strategy
    assert table["J"]["r"] == pytest.approx(0, abs=1e-3)
    assert table["K"]["r"] + 2 * table["Q"]["r"] == pytest.approx(1.5, abs=2e-3)


@pytest.mark.parametrize("method", ["dcfr", "lp"])
def test_the_second_player_can_be_constrained(method):
    rules = [{"at": "sea", "play": "run", "at_most": 0.5}]
    solution = league.solve("stormy-fate", method, constraints=rules, iterations=3_000)
    assert solution.strategy["sea"]["run"] == pytest.approx(0.5, abs=1e-3)
    assert solution.value == pytest.approx(1.5, abs=0.01)  # (land, sea) earns (−11 + 14) / 2.


def test_a_convex_constraint_matches_a_search_over_the_closed_form():
    def outside_ball(x):
        return x @ x - 0.25, 2 * x

    rules = [{"of": [("storm", "land"), ("calm", "land")], "function": outside_ball}]
    solution = league.solve("stormy-fate", constraints=rules, iterations=2_000)
    p, q = np.mgrid[0:1:201j, 0:1:201j]
    guarantee = 10 * p - 15 * q - 6 - 5 * np.maximum(3 * p - q - 2, 0)
    assert solution.value == pytest.approx(guarantee[p**2 + q**2 <= 0.25].max(), abs=5e-3)


@pytest.mark.parametrize("method", ["dcfr", "lp"])
def test_infeasible_constraints_are_reported(method, cli, tmp_path):
    (tmp_path / "c.yaml").write_text(
        "constraints:\n- {at: K, play: r, at_least: 0.9}\n- {at: K, play: c, at_least: 0.2}"
    )
    outcome = cli("solve", "kuhn", "--method", method, "--constraints", tmp_path / "c.yaml")
    assert "infeasible" in outcome.refusal


def test_infeasible_convex_constraints_are_reported():
    rules = [{"of": [("K", "r")], "function": lambda x: ((x[0] - 2) ** 2 - 0.5, 2 * (x - 2))}]
    with pytest.raises(league.InputError, match="infeasible"):
        league.solve("kuhn", constraints=rules, iterations=500)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([NEVER | {"at": "Kx"}], "constraint 1: kuhn has no information state 'Kx'; the nearest"),
        ([NEVER, NEVER | {"play": "raise"}], "constraint 2: 'K' has no action 'raise', only c, r"),
        ([NEVER, NEVER | {"at": "K:c"}], "both players"),
        ([{"at": "K", "play": "r"}], "give 'at_least'"),
        ([NEVER | {"at_mots": 1}], "Did you mean 'at_most'"),
        ([NEVER | {"at_most": float("nan")}], "at_most"),
        (["K r 0.2"], "constraint 1"),
    ],
)
def test_bad_constraints_are_named(rules, message):
    with pytest.raises(league.InputError, match=message):
        league.solve("kuhn", constraints=rules, iterations=1)


def test_methods_without_constraints_refuse_them():
    with pytest.raises(league.InputError, match="constraints need one of"):
        league.solve("kuhn", "egt", constraints=[NEVER])


def test_a_probe_sees_hands_as_often_as_the_rules_say():
    always_bets = {card: {"r": 1.0} for card in "JQK"}
    opponent = league.assess(league.solve("kuhn", "lp").strategy | always_bets, "kuhn")
    seen = league.probe_opponent(opponent, seat=0, hands=60_000)
    expected = {f"{a}:rc vs {b}": 10_000 for a in "JQK" for b in "JQK" if a != b}
    assert seen == pytest.approx(expected, abs=400)


def test_hands_that_the_probe_cannot_have_seen_are_refused():
    with pytest.raises(league.InputError, match="never folds"):
        league.model_opponent("kuhn", ["J:rf"], seat=0)
    with pytest.raises(league.InputError, match="no hands"):
        league.model_opponent("kuhn", [], seat=0)
