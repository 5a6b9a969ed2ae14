"""Users' games and OpenSpiel's train on Ray. One process runs them all, since Ray starts slowly."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import league
from support.own_games import EXAMPLES, line_of
from support.processes import isolated

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    pytest.importorskip("pyspiel")
    folder, script = tmp_path_factory.mktemp("own"), Path(__file__).with_name("training_script.py")
    done = subprocess.run(isolated(sys.executable, script, folder), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder, json.loads((folder / "results.json").read_text())


@pytest.mark.parametrize(
    "game", ["hex", "othello", "high-card", "breakthrough", "dots_and_boxes", "pig"]
)
def test_it_trains_on_ray_and_beats_random_play(game, trained):
    """The lower end of the payoff's 95% interval is above 0."""
    result = trained[1][game]
    assert result["steps"] > 20 and result["least_payoff"] > 0, result


def test_an_exception_in_a_worker_shows_the_users_file_and_line(trained):
    folder, results = trained
    line = line_of(EXAMPLES / "hex.py", "cells[move] =")
    place = f"{folder / 'sources' / 'broken.py'}, line {line}, in step"
    assert f"{place}: AssertionError: in a worker" in results["fault"]


def test_plug_ins_reach_the_actors_by_themselves(trained):
    """A recipe and diversity features from files, and a matchmaker that is a class."""
    result, statistics = trained[1]["plug-ins"], trained[1]["statistics"]
    assert result["steps"] > 20 and result["least_payoff"] > 0, result
    assert np.sum(statistics["occupancy"], axis=1) == pytest.approx(1)
    assert np.trace(statistics["payoff_games"]) == np.sum(statistics["payoff_games"]) > 0


def test_an_exception_in_a_workers_plug_in_shows_its_file_and_line(trained):
    folder, results = trained
    line = line_of(EXAMPLES / "outcome_recipe.py", "signs = ")
    place = f"{folder / 'sources' / 'bad.py'}, line {line}, in finish"
    assert f"{place}: AssertionError: in a worker" in results["plug-in fault"]


def test_the_network_learns_and_not_just_the_search(trained):
    file, spec = trained[0] / "breakthrough.safetensors", "openspiel:breakthrough(rows=5,columns=3)"
    assert league.match(file, f"untrained:{spec}", simulations=1)["elo_interval"][0] > 0
