"""Training with no --address, as a process of its own."""

import ipaddress
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

import league
from league.nets.config import NETWORKS
from league.storage.run_folder import RunFolder
from support.processes import LEAGUE, WITHOUT_LINUX, isolated, measures, wait_until

pytestmark = pytest.mark.slow


@contextmanager
def training(run, prefix=(), sets=()):
    """Yields once it has learned something. Nothing that it started may outlive it."""
    options = [
        "--minutes",
        9,
        "--set",
        "tracking.yardstick_seconds=1",
        "--set",
        "cluster.workers=1",
        *(f"--set={each}" for each in sets),
    ]
    command = isolated(*prefix, *LEAGUE, "train", "tic-tac-toe", "--out", run, "--json", *options)
    earlier = len(measures(run))
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    try:
        wait_until(lambda: any("loss/value" in m for m in measures(run)[earlier:]), process)
        started = psutil.Process(process.pid).children(recursive=True)
        yield process
        wait_until(lambda: not any(map(is_alive, started)), seconds=15)
    finally:
        process.kill()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def saved(process, run):
    out, err = process.communicate(timeout=200)
    assert (process.returncode, "Traceback" in err) == (0, False), err
    assert json.loads(out) == league.status(run).to_dict()
    assert json.loads(out)["games"] >= measures(run)[-1]["total/games"] > 0
    return json.loads(out)


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def listening(pid):
    """The address of every TCP listener in that process's network."""
    tables = [Path(f"/proc/{pid}/net/{name}") for name in ("tcp", "tcp6")]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()[1:]]
    hosts = [re.findall(".{8}", row[1].partition(":")[0]) for row in rows if row[3] == "0A"]
    return [b"".join(bytes.fromhex(word)[::-1] for word in words) for words in hosts]


def test_it_keeps_to_loopback_saves_on_signals_and_resumes(tmp_path):
    """The first training also has none of the calls that Windows lacks."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    run, trace = tmp_path / "run", tmp_path / "trace"
    watch = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect,bind", "-o", trace]
    with training(run, [*watch, *WITHOUT_LINUX]) as process:
        listeners = listening(process.pid)
        psutil.Process(process.pid).children()[0].send_signal(signal.SIGINT)
        first = saved(process, run)
    assert len(listeners) > 3
    assert all(map(is_loopback, listeners))
    reached = re.findall(r'connect\(.*?(?:inet_addr\(|AF_INET6, )"([^"]+)"', trace.read_text())
    assert len(reached) > 3
    assert all(map(is_loopback, reached))
    assert "htons(53)" not in trace.read_text()

    with training(run) as process:
        assert all(map(is_loopback, listening(process.pid)))
        os.killpg(process.pid, signal.SIGTERM)  # As a scheduler or `timeout` does.
        second = saved(process, run)
    assert second["games"] > first["games"]
    assert second["learner_steps"] > first["learner_steps"]
    assert second["mlflow_run_id"] == first["mlflow_run_id"] is not None


def test_no_process_outlives_a_killed_trainer(tmp_path):
    with training(tmp_path / "run") as process:
        process.kill()


@pytest.mark.parametrize(
    ("victim", "learners"),
    [("raylet", 2), pytest.param("gcs_server", 1, marks=pytest.mark.extended)],
)
def test_a_killed_ray_ends_the_run_with_the_remedy(tmp_path, victim, learners):
    """With two learners it also shows that they meet, on the loopback and without torch's store."""
    with training(tmp_path / "run", sets=[f"cluster.learners={learners}"]) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        threads = [
            t.read_text() for p in family for t in Path(f"/proc/{p.pid}/task").glob("*/comm")
        ]
        assert not [name for name in threads if "tcpstore" in name]
        assert all(map(is_loopback, listening(process.pid)))
        next(p for p in family if p.name() == victim).kill()
        _, err = process.communicate(timeout=30)
    assert process.returncode and "Traceback" not in err
    assert "private Ray was killed" in err and "last checkpoint" in err


def test_a_killed_inference_actor_is_replaced_and_costs_no_worker(tmp_path):
    """The network is a plug-in with a batch norm, which must reach the actor and the file."""
    example = Path(__file__).parents[2] / "examples" / "convolutions.py"
    network = f"network={{body: '{example}:Plain:kernel=5', width: 8, depth: 1, head_width: 8}}"
    run, snapshots = tmp_path / "run", "population={snapshot_steps: 3, snapshot_share: 0.3}"
    with training(run, sets=["cluster.inference=actor", network, snapshots]) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        (server,) = [p for p in family if "ray::InferenceActor" in " ".join(p.cmdline())]
        server.kill()
        wait_until(lambda: measures(run)[-1]["cluster/lost_servers"] == 1, process)
        games = measures(run)[-1]["total/games"]
        wait_until(lambda: measures(run)[-1]["total/games"] > games + 500, process)
        process.terminate()
        saved(process, run)
    last, weights = measures(run)[-1], RunFolder(run).league().weights
    assert (last["cluster/lost_workers"], last["cluster/inference_batch"] > 1) == (0, True)
    assert np.abs(weights["trunk.1.running_mean"]).max() > 0.01
    assert weights["trunk.0.weight"].shape == (8, 2, 5, 5)
    exported = league.export(run, tmp_path / "half.safetensors", half=True)
    NETWORKS.record(f"{example}:Plain")  # Naming it trusts it.
    assert league.load(exported).advise("1 4 2 5").move == "3"
