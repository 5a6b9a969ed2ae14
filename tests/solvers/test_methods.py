"""Every method against the linear program, and against OpenSpiel."""

import json

import numpy as np
import pytest

import league
from league.solvers.cfr.solver import CFR, VARIANTS
from league.solvers.config import DEFAULT_ITERATIONS
from league.solvers.egt import EGT
from support.solvers import form_of, random_tree

# Iterations, and the exploitability that they must reach on Leduc
LEDUC_RUNS = {
    "cfr": (5_000, 5e-3),
    "cfr+": (2_000, 2e-4),
    "dcfr": (2_000, 2e-4),
    "pcfr+": (2_000, 5e-4),
    "pdcfr+": (2_000, 5e-4),
    "mccfr-outcome": (2_000_000, 0.15),
    "mccfr-external": (500_000, 0.04),
    "mccfr-chance": (200_000, 0.04),
    "egt": (1_000, 5e-3),
    "rcfr": (300, 0.05),
    "lp": (1, 1e-9),
}
CARDS = {"kuhn": ["J", "Q", "K"], "leduc": ["Js", "Jh", "Qs", "Qh", "Ks", "Kh"]}


def native_name(game, state):
    """Our name for an OpenSpiel state's information state, and for each of its actions."""
    history, player = state.full_history(), state.current_player()
    if game == "liars-dice":
        bids = [f"{bid // 3 + 1}-{bid % 3 + 1}" for bid in range(6)] + ["liar"]
        hand, moves = history[player].action + 1, " ".join(bids[h.action] for h in history[2:])
        return f"{hand}:{moves}".rstrip(":"), bids
    moves, cards = "", CARDS[game]
    for step in history[2:]:
        letters = "fcr" if game == "leduc" else "fc" if "r" in moves else "cr"
        moves += f"/{cards[step.action]}/" if step.player < 0 else letters[step.action]
    letters = "fcr" if game == "leduc" else "fc" if "r" in moves else "cr"
    return f"{cards[history[player].action]}:{moves}".rstrip(":/"), letters


def openspiel_exploitability(game, peer_name, table):
    pyspiel = pytest.importorskip("pyspiel")
    peer, policy = pyspiel.load_game(peer_name), {}
    stack = [peer.new_initial_state()]
    while stack:
        state = stack.pop()
        stack += map(state.child, state.legal_actions())
        if state.is_player_node() and (key := state.information_state_string()) not in policy:
            name, actions = native_name(game, state)
            policy[key] = [(a, table[name][actions[a]]) for a in state.legal_actions()]
    return pyspiel.exploitability(peer, policy)


@pytest.mark.parametrize("method", DEFAULT_ITERATIONS)
def test_each_method_nears_leducs_value_and_openspiel_confirms_its_file(method, cli, tmp_path):
    (iterations, reached), path = LEDUC_RUNS[method], tmp_path / "strategy.json"
    options = ["--method", method, "--iterations", iterations, "--out", path, "--json"]
    result = cli("solve", "leduc", *options).json
    assert result["iterations"] == iterations
    assert result["exploitability"] < reached
    assert result["value"] == pytest.approx(-0.0856064, abs=max(reached / 4, 1e-6))
    table = json.loads(path.read_text())["strategy"]
    confirmed = openspiel_exploitability("leduc", "leduc_poker", table)
    assert result["exploitability"] == pytest.approx(confirmed, abs=1e-9)


@pytest.mark.parametrize("method", ["dcfr", "mccfr-external"])
@pytest.mark.parametrize(
    ("spec", "peer"), [("kuhn", "kuhn_poker"), ("liars-dice:faces=3", "liars_dice(dice_sides=3)")]
)
def test_openspiel_confirms_the_other_games(spec, peer, method):
    solution = league.solve(spec, method, iterations=50)
    confirmed = openspiel_exploitability(spec.partition(":")[0], peer, solution.strategy)
    assert solution.exploitability == pytest.approx(confirmed, abs=1e-9)


@pytest.mark.parametrize("method", DEFAULT_ITERATIONS)
@pytest.mark.parametrize("game", ["stormy-fate", "kuhn", 1, 2, 7])
def test_each_method_converges_to_the_linear_programs_value(game, method):
    scale = 10 if game == "stormy-fate" else 1
    game = random_tree(game) if isinstance(game, int) else game
    iterations = 200_000 if "mccfr" in method else 150 if method == "rcfr" else 500
    solution = league.solve(game, method, iterations=iterations)
    assert solution.exploitability < 0.015 * scale
    assert solution.value == pytest.approx(league.solve(game, "lp").value, abs=0.01 * scale)


@pytest.mark.parametrize("method", ["cfr+", "dcfr", "pcfr+", "egt"])
def test_flows_converge_on_transit(method):
    solution = league.solve("transit", method, iterations=1_000)
    assert solution.exploitability < (0.05 if method == "egt" else 2e-3)
    assert solution.guarantees[0] <= -0.225403 <= solution.guarantees[1]


@pytest.mark.parametrize(("method", "peer"), [("cfr", "CFRSolver"), ("cfr+", "CFRPlusSolver")])
def test_iterates_are_those_of_openspiels_solvers(method, peer):
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_game("leduc_poker")
    solver = getattr(pyspiel, peer)(game)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    expected = pyspiel.exploitability(game, solver.average_policy())
    assert league.solve("leduc", method, iterations=10).exploitability == pytest.approx(expected)


def slow_regret_matching(payoffs, method, iterations):
    """The papers' update rules, on a matrix game."""
    matrices = [payoffs, -payoffs.T]
    regrets, sums = ([np.zeros(len(matrix)) for matrix in matrices] for _ in range(2))
    plays = [np.full(len(matrix), 1 / len(matrix)) for matrix in matrices]
    for t in range(1, iterations + 1):
        for p in range(2):
            sums[p] += t ** {"dcfr": 2, "pcfr+": 2, "pdcfr+": 5}[method] * plays[p]
            values = matrices[p] @ plays[1 - p]
            latest = values - plays[p] @ values
            total = regrets[p] + latest
            if method == "dcfr":
                regrets[p] = total * np.where(total > 0, t**1.5 / (t**1.5 + 1), 0.5)
            else:
                regrets[p] = total.clip(0) * (t**2.3 / (t**2.3 + 1) if method == "pdcfr+" else 1)
            weights = (regrets[p] + (method != "dcfr") * latest).clip(0)
            plays[p] = weights / weights.sum() if weights.any() else weights + 1 / len(weights)
    return [total / total.sum() for total in sums]


@pytest.mark.parametrize("method", sorted(set(VARIANTS) - {"cfr", "cfr+"}))
def test_discounted_and_predictive_updates_match_a_slow_twin(method, tmp_path):
    payoffs = np.random.default_rng(0).normal(size=(5, 7))
    np.savetxt(tmp_path / "game.csv", payoffs, delimiter=",")
    table = league.solve(tmp_path / "game.csv", method, iterations=30).strategy
    for row, expected in zip(
        table.values(), slow_regret_matching(payoffs, method, 30), strict=True
    ):
        np.testing.assert_allclose(list(row.values()), expected, atol=1e-9)


def test_egt_reaches_6e_4_on_leduc_in_20000_gradients_ahead_of_cfr():
    form = form_of("leduc")
    egt, cfr = EGT(form), CFR(form, "cfr")
    egt.run((20_000 - egt.gradients) // 3)
    cfr.run(10_000)
    assert egt.gradients <= cfr.gradients == 20_000
    assert form.exploitability(egt.profile()) < 6e-4 < form.exploitability(cfr.profile())


@pytest.mark.parametrize("method", DEFAULT_ITERATIONS)
@pytest.mark.parametrize(("text", "value"), [("0,0\n0,0", 0), ("7", 7), ("3e9,1e9,2e9", 1e9)])
def test_degenerate_games(text, value, method, tmp_path):
    (tmp_path / "game.csv").write_text(text)
    solution = league.solve(tmp_path / "game.csv", method, iterations=100)
    assert solution.value == pytest.approx(value, rel=0.1)
