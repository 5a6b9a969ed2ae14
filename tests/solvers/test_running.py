"""Stopping, progress, checkpoints, plots and MLflow."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest

import league
from league.solvers.cfr.solver import CFR
from league.solvers.io.checkpoint import Checkpoint
from support.solvers import SAVED

RUNS = {
    "dcfr": {},
    "pcfr+": {"constraints": SAVED / "constraints-v1.yaml"},
    "egt": {},
    "rcfr": {"leaves": 4},
    "mccfr-external": {},
}


def test_each_way_to_stop(cli):
    by_target = cli("solve", "leduc", "--target", 0.01, "--json").json
    assert by_target["stopped_by"] == "target"
    assert 0.005 < by_target["exploitability"] <= 0.01
    by_time = cli("solve", "leduc", "--seconds", 0.05, "--iterations", 10**12, "--json").json
    assert by_time["stopped_by"] == "time"
    assert cli("solve", "kuhn", "--iterations", 37, "--json").json["iterations"] == 37


def test_progress_is_reported_and_can_stop_the_run():
    seen = []
    solution = league.solve("kuhn", progress=lambda now: seen.append(now) or len(seen) == 20)
    assert (solution.iterations, solution.exploitability) == (seen[-1][0], seen[-1][2])
    assert solution.details["stopped_by"] == "interrupt"
    assert len(solution.convergence) == 20


def test_an_interrupt_saves_the_strategy_and_the_run(cli, tmp_path, monkeypatch):
    run = CFR.run

    def interrupted(self, count):
        run(self, count)
        if self.iterations == 5:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(CFR, "run", interrupted)
    files = ["--out", tmp_path / "s.json", "--checkpoint", tmp_path / "run"]
    result = cli("solve", "kuhn", *files, "--json").json
    assert (result["iterations"], result["stopped_by"]) == (5, "interrupt")
    assert league.assess(tmp_path / "s.json").value == pytest.approx(result["value"])
    assert cli("solve", "kuhn", *files, "--iterations", 1, "--json").json["iterations"] == 5


def test_an_interrupt_does_not_wait_for_the_linear_program(cli, monkeypatch, request):
    before, during = signal.signal(signal.SIGINT, signal.default_int_handler), []
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def solve_lp(form, *_):
        during.append(signal.getsignal(signal.SIGINT))
        return form.uniform()

    monkeypatch.setattr("league.solvers.methods.solve_lp", solve_lp)
    assert cli("solve", "kuhn", "--method", "lp").code == 0
    assert during == [signal.SIG_DFL]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_linear_program_out_of_time_names_the_remedy(cli):
    assert "--method dcfr" in cli("solve", "leduc", "--method", "lp", "--seconds", 1e-6).refusal


def test_a_long_run_shows_progress_and_saves_on_the_way(cli, tmp_path, monkeypatch):
    clock, saves = count(0, 10), []
    monkeypatch.setattr("league.solvers.driver.time", SimpleNamespace(monotonic=clock.__next__))
    monkeypatch.setattr(Checkpoint, "save", lambda _, solver, __: saves.append(solver.iterations))
    outcome = cli("solve", "kuhn", "--iterations", 5, "--checkpoint", tmp_path / "run", "--json")
    assert outcome.json["iterations"] == saves[-1] == 5 > saves[0]
    assert "3 iterations, exploitability 0." in outcome.err


@pytest.mark.parametrize("method", RUNS)
def test_a_resumed_run_equals_an_unbroken_one(method, tmp_path):
    run = {"game": "kuhn", "method": method, **RUNS[method]}
    league.solve(**run, iterations=13, checkpoint=tmp_path / "run")
    seen = []
    resumed = league.solve(**run, iterations=30, checkpoint=tmp_path / "run", progress=seen.append)
    assert seen[0].iterations > 13
    assert resumed.strategy == league.solve(**run, iterations=30).strategy


@pytest.mark.parametrize("method", RUNS)
def test_stored_checkpoints_of_20_iterations_resume(method, tmp_path):
    path = shutil.copy(SAVED / f"checkpoint-v1-{method}.safetensors", tmp_path)
    run, seen = {"game": "kuhn", "method": method, "iterations": 30, **RUNS[method]}, []
    resumed = league.solve(**run, checkpoint=path, progress=seen.append)
    assert seen[0].iterations > 20
    assert resumed.exploitability == pytest.approx(league.solve(**run).exploitability, rel=1e-3)


def test_a_foreign_or_damaged_checkpoint_is_refused_and_kept(cli, tmp_path):
    path, whole = tmp_path / "run", (SAVED / "checkpoint-v1-dcfr.safetensors").read_bytes()
    for content, options, message in [
        (whole, ["leduc"], "its game is kuhn, not leduc"),
        (whole, ["kuhn", "--method", "cfr"], "its method is dcfr, not cfr"),
        (whole[:-1] + b"\x01", ["kuhn"], "damaged"),
        (whole[:100], ["kuhn"], "not a solver checkpoint"),
        (whole.replace(b'version\\": 1', b'version\\": 9'), ["kuhn"], "upgrade league"),
    ]:
        path.write_bytes(content)
        assert message in cli("solve", *options, "--checkpoint", path).refusal
        assert path.read_bytes() == content


def test_the_table_is_readable(cli):
    lines = [" ".join(line.split()) for line in cli("solve", "stormy-fate").out.splitlines()]
    assert {"storm land 66.7%, sea 33.3%", "calm sea 100.0%"} <= set(lines)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["leduk"], "Did you mean 'leduc'"),
        (["missing.efg"], "cannot read"),
        (["kuhn", "--method", "dfcr"], "no such method"),
        (["kuhn", "--seconds", "nan"], "seconds"),
        (["kuhn", "--minutes", 0], "seconds"),
        (["kuhn", "--leaves", 5], "rcfr"),
        (["kuhn", "--abstraction", "JQ.K"], "is for leduc"),
        (["leduc", "--abstraction", "JQ"], "each of JQK once"),
        (["kuhn", "--purify", "--threshold", 0.1], "not both"),
        (["kuhn", "--threshold", 15], "not a probability"),
        (["kuhn", "--plot", "x.gif"], ".png"),
        (["kuhn", "--out", "."], "cannot write"),
        ([SAVED / "penalty.csv", "--out", SAVED / "penalty.csv"], "would be overwritten"),
    ],
)
def test_bad_options_are_refused(options, message, cli):
    assert message in cli("solve", *options).refusal


def test_convergence_is_plotted(cli, tmp_path):
    assert cli("solve", "kuhn", "--iterations", 50, "--plot", tmp_path / "p.svg").code == 0
    assert "dcfr on kuhn" in (tmp_path / "p.svg").read_text()


@pytest.mark.slow
def test_convergence_is_logged_to_mlflow(cli, tmp_path):
    result = cli("solve", "kuhn", "--iterations", 50, "--mlflow", tmp_path, "--json").json
    query = "SELECT step, value FROM metrics WHERE run_uuid = ? AND key = ? ORDER BY step"
    with closing(sqlite3.connect(result["mlflow_uri"].removeprefix("sqlite:///"))) as store:
        curve = store.execute(query, [result["mlflow_run_id"], "exploitability"]).fetchall()
    assert curve == league.solve("kuhn", iterations=50).convergence


def test_a_failing_mlflow_loses_no_result(cli, tmp_path, caplog):
    (tmp_path / "mlflow.db").write_text("SQLite, but damaged")
    result = cli("solve", "kuhn", "--mlflow", tmp_path, "--json").json
    assert (result["mlflow_run_id"], result["iterations"]) == (None, 10_000)
    assert "MLflow at" in caplog.text
