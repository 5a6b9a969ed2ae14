"""MCCFR's simulators against the rules, and games that are too large to build."""

import json

import numpy as np
import pytest

import league
from league.recipes.small_games.solver_hooks import hooks_for
from league.solvers.cfr import history_simulators
from league.solvers.cfr.history_simulators import LiveSimulator, simulator_for
from league.solvers.cfr.mccfr import MCCFR, SCHEMES
from league_envs import make_game
from support.solvers import form_of, random_tree


def simulator_of(game):
    compiled = hooks_for(game).simulator
    return compiled() if compiled else simulator_for(game)


@pytest.mark.parametrize("spec", ["leduc:ranks=4", "liars-dice:dice=2,faces=2", "stormy-fate"])
def test_sampled_play_earns_what_the_sequence_form_says(spec):
    form = form_of(spec)
    solver = MCCFR(simulator_of(make_game(spec)), "mccfr-external", 0, form)
    solver.run(300)
    mean, error = solver.sampled_value(4_000)
    assert mean == pytest.approx(form.value(solver.profile()), abs=4 * error)


@pytest.mark.parametrize("method", SCHEMES)
def test_the_compiled_walk_matches_the_same_walk_in_python(method):
    game = random_tree(2)
    fast, slow = MCCFR(simulator_of(game), method, 5), MCCFR(LiveSimulator(game), method, 5)
    fast.run(60)
    slow.run(60)
    assert fast.table().keys() == slow.table().keys()
    np.testing.assert_allclose(fast.state()["table"], slow.state()["table"], atol=1e-9)


@pytest.mark.parametrize("method", SCHEMES)
def test_sampled_regrets_are_unbiased(method):
    """The first pass meets uniform play, whose counterfactual regrets are known exactly."""
    form, runs = form_of("stormy-fate"), 400
    simulator, samples = simulator_for(make_game("stormy-fate")), np.zeros((runs, 2))
    for seed in range(runs):
        solver = MCCFR(simulator, method, seed)
        solver.run(1)
        state = solver.state()
        for row, key in enumerate(state["keys"].tolist()):
            name = simulator.describe(*key[:3])[0]
            if key[0] == 0:
                samples[seed, ["storm", "calm"].index(name)] = state["table"][2 * row, 0]
    land, sea = form.gradient(0, form.uniform())[1:].reshape(2, 2).T
    errors = 4 * samples.std(axis=0) / np.sqrt(runs)
    assert (abs(samples.mean(axis=0) - (land - sea) / 2) < errors).all()


def test_a_game_too_large_to_build_is_sampled(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("league.solvers.sequence_form.build.unroll", pytest.fail)
    options = ["--method", "mccfr-outcome", "--iterations", 2_000, "--out", tmp_path / "s.json"]
    result = cli("solve", "liars-dice:dice=3", *options, "--json").json
    table = json.loads((tmp_path / "s.json").read_text())["strategy"]
    assert (result["exploitability"], result["visited_states"]) == (None, len(table))
    assert abs(result["value"]) < 0.5
    assert [sum(row.values()) for row in table.values()] == pytest.approx([1] * len(table))
    assert (
        "too large to measure" in cli("solve", "liars-dice:dice=3", *options, "--target", 1).refusal
    )


def test_an_unmeasured_strategy_can_be_purified():
    solution = league.solve("liars-dice:dice=3", "mccfr-external", iterations=1).purified()
    assert all(len(set(row.values()) - {0}) == 1 for row in solution.strategy.values())


def test_live_rules_resume_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(history_simulators, "MAX_COPIED_HISTORIES", 1)
    run = {"game": random_tree(1), "method": "mccfr-external"}
    league.solve(**run, iterations=7, checkpoint=tmp_path / "run")
    resumed = league.solve(**run, iterations=40, checkpoint=tmp_path / "run")
    assert resumed.strategy == league.solve(**run, iterations=40).strategy


def test_limits_are_named(monkeypatch):
    with pytest.raises(league.InputError, match="more information states than fit"):
        league.solve("liars-dice:dice=3", "mccfr-outcome", iterations=10**6, memory=0.001)
    monkeypatch.setattr("league.solvers.cfr.mccfr.MAX_VISITS", 1_000)
    with pytest.raises(league.InputError, match="use mccfr-outcome"):
        league.solve("liars-dice:dice=3", "mccfr-chance", iterations=1)
    with pytest.raises(league.InputError, match="no tree to sample"):
        league.solve("transit", "mccfr-external")
