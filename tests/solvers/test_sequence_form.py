"""The sequence form against published values, definitions and a second way of building it."""

import tracemalloc
from itertools import product

import numpy as np
import pytest

import league
from league.solvers.io.strategy_file import to_profile, to_table
from league.solvers.sequence_form.build import build_form
from league.solvers.sequence_form.size import require_room
from league.solvers.sequence_form.walk import walk
from league_envs import make_game
from league_envs.tabular.histories import NativeHistories
from league_envs.tabular.solvable import load_solvable
from support.solvers import expected_payoff, form_of, random_tree


def random_profile(form, seed=0):
    rng = np.random.default_rng(seed)
    return [tree.behaviour(rng.random(tree.size)) for tree in form.trees]


def test_stormy_fate_lands_in_two_storms_of_three_and_never_in_a_calm():
    solution = league.solve("stormy-fate", "lp")
    assert solution.value == pytest.approx(2 / 3)
    assert solution.strategy["storm"]["land"] == pytest.approx(2 / 3)
    assert solution.strategy["calm"]["sea"] == pytest.approx(1)
    assert solution.strategy["land"]["fight"] == pytest.approx(1)
    assert solution.strategy["sea"]["run"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("spec", "value"),
    [
        ("kuhn", -1 / 18),
        ("leduc", -0.085606),
        ("transit", -0.225403),
        ("liars-dice:faces=4", 1 / 16),
    ],
)
def test_known_values(spec, value):
    solution = league.solve(spec, "lp")
    assert solution.value == pytest.approx(value, abs=1e-6)
    assert solution.exploitability < 1e-7


@pytest.mark.parametrize(("spec", "expected"), [("kuhn", 0.458333), ("leduc", 2.373611)])
def test_exploitability_of_uniform_play(spec, expected):
    form = form_of(spec)
    assert form.exploitability(form.uniform()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "spec", ["stormy-fate", "kuhn", "leduc:ranks=2", "liars-dice:dice=2,faces=2"]
)
def test_batched_building_matches_one_history_at_a_time(spec):
    fast, slow = form_of(spec), walk(NativeHistories(make_game(spec)))
    profile = random_profile(fast)
    same = to_profile(slow, to_table(fast.names, profile))
    assert slow.value(same) == pytest.approx(fast.value(profile))
    assert slow.guarantees(same) == pytest.approx(fast.guarantees(profile))


@pytest.mark.parametrize("seed", range(12))
def test_values_and_best_responses_on_random_trees_match_their_definitions(seed):
    game = random_tree(seed, depth=3)
    form = build_form(game)
    profile = random_profile(form, seed)
    table = to_table(form.names, profile)
    assert form.value(profile) == pytest.approx(expected_payoff(game, table))
    player = int(form.trees[1].size < form.trees[0].size)
    points, payoffs = form.names[player], []
    for choice in product(*(actions for _, actions in points)):
        pure = {
            name: {action: float(action == chosen) for action in actions}
            for (name, actions), chosen in zip(points, choice, strict=True)
        }
        payoffs.append((1 - 2 * player) * expected_payoff(game, table | pure))
    assert form.best_response(player, profile)[0] == pytest.approx(max(payoffs))


@pytest.mark.parametrize(
    "game", ["chess", "go", "liars-dice:dice=3", "liars-dice:faces=14", "connect-four"]
)
def test_a_game_too_large_is_refused_before_it_is_built(game, monkeypatch):
    monkeypatch.setattr("league.solvers.sequence_form.build.unroll", pytest.fail)
    with pytest.raises(league.InputError, match=r"too large to build.*mccfr-external"):
        league.solve(game, memory=8)


def test_transit_keeps_to_the_memory_limit_too(cli):
    assert "Raise --memory" in cli("solve", "transit:width=24", "--memory", 0.1).refusal


@pytest.mark.parametrize("spec", ["liars-dice", "transit:width=6"])
def test_the_memory_estimate_is_above_the_real_peak_but_near_it(spec):
    game = load_solvable(spec)
    league.solve("liars-dice:faces=2", iterations=1)  # Loading kernels takes memory too.
    tracemalloc.start()
    league.solve(game, iterations=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < require_room(game) < 4 * peak
