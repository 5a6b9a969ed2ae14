"""Sweeps on Ray Tune, and ratings over Ray."""

import json
import subprocess
import sys
from statistics import fmean

import pytest

from league.tracking.mlflow_store import MlflowRun
from support.processes import isolated

SCRIPT = """
import json, league, threading
from league.cluster.connection import connect

small = {"max_simulations": 3000, "self_play.games": 16, "retention.series": 0}
grid = {"population.members": [1, 2]}
show = lambda *_, lock=threading.Lock(): None  # Like a progress line, it cannot be pickled.
with connect(None, 2):
    result = league.sweep("tic-tac-toe", "study", grid, seeds=2, overrides=small, on_trial=show)
    runs = [run["run"] for group in result["groups"] for run in group["runs"]]
    rated = [league.rate(*runs[1:], games=4, simulations=4, address=a) for a in (None, "auto")]
print(json.dumps([result, *rated]))
"""


@pytest.mark.slow
def test_a_sweep_is_one_experiment_with_a_summary_and_its_runs_are_rated_over_ray(tmp_path):
    command = isolated(sys.executable, "-c", SCRIPT)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result, here, there = json.loads(done.stdout)
    assert here == there
    for group, members in zip(result["groups"], (1, 2), strict=True):
        assert (group["settings"], group["seeds"]) == ({"population.members": members}, 2)
        for name, measure in group["strength"].items():
            mean = fmean(run["strength"][name] for run in group["runs"])
            assert measure["interval"][0] <= measure["mean"] == mean <= measure["interval"][1]
    client = MlflowRun(None, tmp_path / "study")._client
    runs = client.search_runs([client.get_experiment_by_name("study").experiment_id])
    trials = {run.info.run_name: run.data.tags.get("group") for run in runs if run.data.metrics}
    groups = [f"population.members={members}" for members in (1, 2)]
    assert trials == {f"{group},seed={seed}": group for group in groups for seed in range(2)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--grid", "learner.reuze=1,2"], "Did you mean 'learner.reuse'"),
        (["--grid", "learner.reuse=1,0"], "learner.reuse"),
        (["--grid", "learner.reuse=1,1"], "repeats a value"),
        (["--grid", "seed=1,2"], "sets seed"),
        (["--seeds", 0], "1 to 1,000 trials"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_trial(cli, tmp_path, arguments, message):
    assert message in cli("sweep", "kuhn", "--out", tmp_path / "study", *arguments).refusal
    assert not (tmp_path / "study").exists()
