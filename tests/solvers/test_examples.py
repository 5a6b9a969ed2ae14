import runpy
import sys

import numpy as np
import pytest

from support.solvers import ROOT


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example"])
    return lambda name: runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def test_stormy_fates_plot_shows_the_closed_form(run, tmp_path):
    example = run("stormy_fate")
    p, q = np.meshgrid(example["shares"], example["shares"])
    expected = 10 * p - 15 * q - 6 - 5 * np.maximum(3 * p - q - 2, 0)
    np.testing.assert_allclose(example["guarantees"], expected, atol=1e-9)
    assert (tmp_path / "stormy-fate.png").read_bytes().startswith(b"\x89PNG")


def test_opponent_modelling_earns_more_as_observations_grow(run):
    example = run("opponent_model")
    opponent, earnings = example["opponent"], list(example["earnings"].values())
    assert (np.diff([example["equilibrium"].against(opponent, seat=1), *earnings]) > 0).all()
    assert 0.95 < earnings[-1] / -opponent.guarantees[0] <= 1


def test_less_risk_costs_the_patroller_more(run, capsys):
    run("transit_risk")
    _, iterated, exact, violation = np.loadtxt(capsys.readouterr().out.splitlines()[2:]).T
    assert (np.diff(exact) < 0).all()
    assert exact[2] == -0.3185
    assert max(abs(iterated - exact).max(), violation.max()) < 1e-3


def test_the_house_style_ends_on_the_edge_of_its_ball(run):
    table = run("convex_constraint")["solution"].strategy
    assert np.linalg.norm([table[card]["r"] - 0.5 for card in "JQK"]) == pytest.approx(
        0.2, abs=1e-3
    )


def test_purifying_abstractions_wins_more_and_is_more_exploitable(run, capsys):
    run("purification")
    for line in capsys.readouterr().out.splitlines()[2:5]:
        raw, _, purified = np.array([float(c.strip("()")) for c in line.split()[1:]]).reshape(3, 2)
        assert (purified > raw).all()
