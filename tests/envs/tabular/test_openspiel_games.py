import json

import pytest

import league

pyspiel = pytest.importorskip("pyspiel")


@pytest.mark.parametrize("method", ["dcfr", "mccfr-external"])
@pytest.mark.parametrize(
    "name", ["kuhn_poker", "leduc_poker", "goofspiel(num_cards=3,imp_info=true)", "matrix_rpsw"]
)
def test_openspiel_reads_the_saved_strategy_and_agrees(name, method, cli, tmp_path):
    options = ["--method", method, "--iterations", 20, "--out", tmp_path / "s.json", "--json"]
    result = cli("solve", f"openspiel:{name}", *options).json
    table = json.loads((tmp_path / "s.json").read_text())["strategy"]
    policy = {state: [(int(a), p) for a, p in row.items()] for state, row in table.items()}
    expected = pyspiel.nash_conv(pyspiel.load_game_as_turn_based(name), policy) / 2
    assert result["exploitability"] == pytest.approx(expected, abs=1e-9)


def test_simultaneous_moves_stay_secret():
    solution = league.solve("openspiel:matrix_rps", "lp")
    assert [list(row.values()) for row in solution.strategy.values()] == [
        pytest.approx([1 / 3] * 3)
    ] * 2
    # Oshi-zumo has no information states of its own, and is fair only while bids are secret.
    assert league.solve(
        "openspiel:oshi_zumo(coins=4,size=1,min_bid=1)", "lp"
    ).value == pytest.approx(0)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("kuhn_pokre", "Did you mean 'kuhn_poker'"),
        ("kuhn_poker(players=3)", "two players"),
        ("kuhn_poker(cards=3)", "cannot load"),
        ("matrix_pd", "general-sum"),
        ("chess", "mccfr-external"),
    ],
)
def test_refusals(name, message, cli):
    assert message in cli("solve", f"openspiel:{name}").refusal


def test_show(cli):
    facts = cli("show", "openspiel:kuhn_poker", "--moves", "2 0 1 1", "--json").json
    assert (facts["finished"], facts["result"]) == (True, 2)
