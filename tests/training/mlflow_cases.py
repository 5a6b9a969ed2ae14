"""A real tracking server that dies and returns. test_servers.py runs this with no route out."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

import league
from league.tracking.mlflow_store import MlflowRun, ui_command
from support.processes import measures, wait_until

if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w", "v"))]:
    pytest.skip("run this through test_servers.py", allow_module_level=True)

URI = "http://127.0.0.1:5000"


def is_up():
    with suppress(OSError), socket.create_connection(("127.0.0.1", 5000)):
        return True


def start_server(folder):
    options = ["--backend-store-uri", f"sqlite:///{folder}/server.db", "--workers", "1"]
    server = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", *options],
        env=ui_command(folder, 5000)[1],
        cwd=folder,
        start_new_session=True,
    )
    wait_until(is_up, server)
    return server


def kill(server):
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()


def test_a_server_that_dies_in_mid_run_gets_every_point_and_the_league(tmp_path, monkeypatch):
    run, servers, seen = tmp_path / "run", [start_server(tmp_path)], []

    def disrupt(progress):
        seen.append(progress)
        if len(seen) == 2:
            wait_until(lambda: league.status(run).mlflow_run_id)
            kill(servers.pop())
        if len(seen) == 5:
            servers.append(start_server(tmp_path))
        if len(seen) == 6:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setenv("MLFLOW_TRACKING_URI", URI)
    try:
        settings = {"cluster.workers": 0, "tracking.yardstick_seconds": 0.1}
        status = league.train("tic-tac-toe", run, minutes=9, overrides=settings, progress=disrupt)
        history = MlflowRun(URI, run)._client.get_metric_history(
            status.mlflow_run_id, "total/games"
        )
        assert sorted(point.value for point in history) == [m["total/games"] for m in measures(run)]
        assert seen[4].games > seen[1].games
        assert league.load(f"runs:/{status.mlflow_run_id}").advise() == league.load(run).advise()
    finally:
        for server in servers:
            kill(server)
