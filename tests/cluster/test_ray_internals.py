"""The guards fail closed. Ray's own start is replaced here, so nothing opens a socket."""

import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import ray
from ray._private import node, ray_constants, services
from ray.scripts import scripts

import league
from league.cluster import ray_internals
from league.cluster.connection import connect
from league.cluster.node import run_node
from league.cluster.watchdog import Watchdog


def private():
    with connect(None, 1):
        pass


def joined():
    with connect("auto", 1):
        pass


def head():
    run_node(None, None, [])


@pytest.fixture
def started(monkeypatch):
    starts = []
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.setattr(ray, "init", lambda **_: starts.append(ray_constants.ENABLE_RAY_CLUSTER))
    monkeypatch.setattr(scripts, "main", lambda: starts.append("node"))
    return starts


@pytest.mark.parametrize(
    ("start", "owner", "name"),
    [
        (private, ray_constants, "ENABLE_RAY_CLUSTER"),
        (private, node.Node, "start_api_server"),
        (joined, ray_constants, "ENABLE_RAY_CLUSTER"),
        (head, services, "node_ip_address_from_perspective"),
        (head, services, "start_api_server"),
        (head, node.Node, "start_ray_client_server"),
    ],
)
def test_nothing_starts_if_a_guard_cannot_apply(started, monkeypatch, start, owner, name):
    monkeypatch.delattr(owner, name)
    with pytest.raises(league.InputError, match=f"has no ray.*{name}, which is needed to keep"):
        start()
    assert not started


def test_a_convenience_that_cannot_apply_is_left_out_and_patches_are_undone(started, monkeypatch):
    monkeypatch.delattr(node.Node, "start_log_monitor")
    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    before = node.Node.start_api_server
    private()
    assert started == [False]
    assert (ray_constants.ENABLE_RAY_CLUSTER, node.Node.start_api_server) == (True, before)


@pytest.mark.parametrize(
    ("start", "owner", "name"), [(private, ray, "init"), (head, scripts, "main")]
)
def test_a_node_that_times_out_gives_the_remedy(started, monkeypatch, start, owner, name):
    def time_out(**_):
        raise Exception("The current node timed out during startup. This could happen because")

    monkeypatch.setattr(owner, name, time_out)
    with pytest.raises(league.InputError, match=r"timed out during startup\).*command again"):
        start()


def test_a_head_names_our_command_for_further_nodes(started, monkeypatch):
    hint = scripts.cf.bold(" {} ray start --address='{}'")
    monkeypatch.setattr(scripts, "main", lambda: scripts.cli_logger.print(hint, "", "head:6379"))
    said = []
    monkeypatch.setattr(scripts.cli_logger, "_print", lambda text, **_: said.append(text))
    head()
    assert "league node --address='head:6379'" in said[0]


def test_the_watchdog_ends_a_process_that_has_left_its_group(tmp_path):
    script = "import os, time; os.fork() and os._exit(0); os.setpgid(0, 0); print(flush=True); "
    with Watchdog(str(tmp_path)) as watchdog:
        command = [sys.executable, "-c", script + "time.sleep(60)"]
        leader = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
        watchdog.watch(leader.pid)
        leader.stdout.readline()
    leader.communicate(timeout=20)  # The pipe stays open for as long as its child lives.
    assert not tmp_path.exists()


def test_a_serve_replica_binds_loopback_or_nothing(monkeypatch):
    replica = pytest.importorskip("ray.serve._private.replica")
    monkeypatch.setattr(replica, "add_port_to_grpc_server", lambda server, at: at)
    with ExitStack() as stack:
        ray_internals.keep_replica_on_loopback(stack)
        bound = {replica.add_port_to_grpc_server(None, at) for at in ("[::]:7", "0.0.0.0:7")}
    assert bound == {"127.0.0.1:7"}
    monkeypatch.delattr(replica, "add_port_to_grpc_server")
    with pytest.raises(league.InputError, match="keep Ray on this machine"):
        ray_internals.keep_replica_on_loopback(ExitStack())


def test_the_installed_ray_has_every_name_that_we_use():
    """Conveniences too, which would otherwise be left out in silence."""
    pytest.importorskip("ray.serve")
    source = Path(ray_internals.__file__).read_text()
    names = re.findall(r'(?:_patch\(\s*stack,|_required\()\s*f?"([^"]+)"', source)
    assert len(names) > 15
    for name in names:
        for unneeded in "start_monitor", "start_log_monitor":
            ray_internals._required(name.format(**vars(ray_internals), unneeded=unneeded), "test")


def test_no_other_file_names_rays_private_parts_or_mocks():
    private_name = re.compile(r"\bray[\w.]*\._(?!_)|\b_temp_dir=|unittest")
    files = Path(league.__file__).parent.rglob("*.py")
    assert [f.name for f in files if private_name.search(f.read_text())] == ["ray_internals.py"]
