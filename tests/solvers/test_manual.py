"""The files and the code in docs/solvers.md work as written."""

import re

import pytest

import league
from support.solvers import ROOT

MANUAL = (ROOT / "docs" / "solvers.md").read_text(encoding="utf-8")


@pytest.fixture
def saved(tmp_path):
    def save(language, number=0):
        path = tmp_path / f"sample.{language}"
        path.write_text(re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S)[number])
        return path

    return save


def test_the_sample_files(saved):
    assert league.solve(saved("csv"), "lp").value == pytest.approx(0.75)
    assert league.assess(saved("json")).exploitability < 0.01
    assert league.solve("leduc", "lp", constraints=saved("yaml")).value < -0.2
    assert league.infer(saved("yaml", 1)).weights["damage"] < 0


def test_the_sample_program(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(saved("python").read_text(), {})
    assert league.assess("leduc.json").exploitability <= 1e-4


@pytest.mark.parametrize(
    ("game", "state", "action"),
    re.findall(r"^\| `([a-z-]+)[^`]*` \|.*\| `([^`]+)`: `([^`]+)`", MANUAL, re.M),
)
def test_the_sample_information_states(game, state, action):
    assert action in league.solve(game, iterations=1).strategy[state]
