"""The cluster layer's parts, with no Ray running."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import ray

from league import InputError
from league.cluster import actors, calls, joining
from league.cluster.actors import Issue, Receipt
from league.cluster.learners import Learners, Parcel
from league.cluster.nodes import differences
from league.cluster.placement import Needs
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from support.processes import isolated


def config_with(**settings):
    return resolve_config({"game": "tic-tac-toe"}, settings)


@pytest.mark.parametrize(
    ("cluster", "device", "has_gpu", "learner", "worker"),
    [
        ({}, "auto", False, {}, {"CPU": 1}),
        ({}, "auto", True, {"GPU": 1}, {"CPU": 1}),
        ({}, "cuda", False, {"GPU": 1}, {"CPU": 1}),
        ({"worker_gpus": 0.25}, "auto", True, {"GPU": 0.25}, {"CPU": 1, "GPU": 0.25}),
        ({"worker_gpus": 0.25, "learners": 2}, "auto", True, {"GPU": 1}, {"CPU": 1, "GPU": 0.25}),
        ({"worker_gpus": 1, "learner_cpus": 2}, "cpu", True, {"CPU": 2}, {"CPU": 1}),
    ],
)
def test_each_role_asks_for_what_the_config_says(cluster, device, has_gpu, learner, worker):
    config = config_with(cluster=cluster, device=device)
    needs = Needs.of(config.cluster, config.device, recipe_for(config), has_gpu)
    assert (needs.learner, needs.worker) == (learner, worker)


def test_room_is_counted_node_by_node():
    nodes = {"head": {}, "a": {"CPU": 3, "GPU": 1}, "b": {"CPU": 3}}
    assert Needs({}, {"CPU": 2}, 1, 1).room(nodes, ["head"]) == 2
    assert Needs({"CPU": 2}, {"CPU": 1}, 2, 1).room(nodes, ["a", "b"]) == 2
    assert Needs({"GPU": 0.4}, {"CPU": 0.1, "GPU": 0.2}, 1, 1).room(nodes, ["a"]) == 3
    two_gpus = {"a": {"CPU": 8, "GPU": 2}}  # What is left of two GPUs does not add up.
    assert Needs({"GPU": 0.6}, {"GPU": 0.6}, 1, 1).room(two_gpus, ["a"]) == 1


def test_builds_and_patch_releases_of_a_library_match_but_not_ours():
    own = {"selfplay-league": "0.1.0", "torch": "2.13.0+cpu"}
    assert not differences(own, {"selfplay-league": "0.1.0", "torch": "2.13.1+cu130"})
    assert "selfplay-league 0.1.1 where" in differences(own, own | {"selfplay-league": "0.1.1"})
    assert "no torch where this machine has 2.13" in differences(own, own | {"torch": None})


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("head", "must be HOST:PORT"),
        ("head:port", "must be HOST:PORT"),
        ("ray://head:10001", "is a URL"),
        ("http://head:8265", "ray job submit"),
    ],
)
def test_a_malformed_address_is_refused(address, message):
    with pytest.raises(InputError, match=message):
        joining.split_address(address)


def test_a_port_that_is_silent_or_not_rays_is_refused_quickly(monkeypatch):
    monkeypatch.setattr(joining, "_CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(InputError, match="timed out"):
            joining.check_head(address)
        server.accept()[0].close()
        monkeypatch.setattr(joining, "_CONNECT_SECONDS", 60)
        with ThreadPoolExecutor() as pool:
            checking = pool.submit(joining.check_head, address)
            with server.accept()[0] as link, pytest.raises(InputError, match="something else"):
                link.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                checking.result()


@pytest.mark.parametrize("arguments", [[], ["--head", "--address", "head:6379"]])
def test_a_node_is_a_head_or_joins_one(cli, arguments):
    assert "either --head" in cli("node", *arguments).refusal


@pytest.fixture
def context(monkeypatch, tmp_path):
    context = SimpleNamespace(
        get_temp_dir=lambda: tmp_path,
        get_node_id=lambda: "ab" * 28,
        get_job_id=lambda: "job",
        get_accelerator_ids=lambda: {"GPU": []},
    )
    monkeypatch.setattr(ray, "get_runtime_context", lambda: context)
    return context


def test_an_actor_sees_only_a_gpu_that_it_was_given(context, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    context.get_accelerator_ids = lambda: {"GPU": ["0"]}
    actors.WorkerActor().locate()
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "0"
    context.get_accelerator_ids = lambda: {"GPU": []}
    actors.WorkerActor().locate()
    assert os.environ["CUDA_VISIBLE_DEVICES"] == ""


def test_one_worker_warms_a_node_and_the_others_then_start_together(context):
    events, others = [], threading.Barrier(3, timeout=60)

    def start():
        with actors._first_on_node():
            is_first = not events
            events.append("begin")
            time.sleep(0.2) if is_first else others.wait()
            events.append("end")

    with ThreadPoolExecutor(4) as pool:
        for future in [pool.submit(start) for _ in range(4)]:
            future.result()
    assert events == ["begin", "end", *["begin"] * 3, *["end"] * 3]


def test_each_version_of_the_weights_is_stored_once_and_fetched_once(context, monkeypatch):
    store, fetched = [], []
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(ray, "put", lambda value: store.append(value) or len(store) - 1)
    monkeypatch.setattr(ray, "get", lambda key, timeout: fetched.append(key) or store[key])
    settings = {"population.snapshot_steps": 5, "population.snapshots": 2, "replay.minimum": 1500}
    config, versions, snapshots = config_with(**settings), set(), {}
    learner, worker = actors.LearnerActor(), actors.WorkerActor()
    learner.start(config, recipe_for(config), None, None)
    worker.start(config, recipe_for(config), 0, 0)
    for _ in range(8):
        for _ in range(2):
            rollout, played = worker.play(learner.parameters().parameters)
        versions.add(played.version)
        snapshots[id(worker._actor_parameters.snapshot)] = worker._actor_parameters.snapshot
        learner._add_and_train(rollout, played.version)
    large = [key for key, value in enumerate(store) if isinstance(value, dict)]
    assert 1 < len(versions) < 8
    assert (
        len(large) == len(versions) + len(snapshots) - 1
    )  # The first parameters have no snapshot.
    assert [fetched.count(key) for key in large] == [1] * len(large)


class Switchboard:
    """Stands in for Ray: it takes down each call to an actor, for the test to answer."""

    def __init__(self):
        self.open, self.killed = [], []

    def options(self, **options):
        return self

    def remote(self):
        return Line()

    def expect(self, call, on_answer, on_loss):
        self.open.append(
            SimpleNamespace(name=call[0], given=call[1], answer=on_answer, fail=on_loss)
        )

    def take(self, name):
        assert self.open[0].name == name
        return self.open.pop(0)


class Line:
    def __getattr__(self, name):
        return SimpleNamespace(remote=lambda *given: (name, given))


@pytest.fixture
def rig(context, monkeypatch):
    board, clock = Switchboard(), [0.0]
    monkeypatch.setattr(ray, "remote", lambda _: board)
    monkeypatch.setattr(ray, "kill", board.killed.append)
    for module in "league.cluster.learners", "league.cluster.calls":
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(monotonic=lambda: clock[0]))
    config, nodes = config_with(), SimpleNamespace(avoiding_barred=dict)
    learners = Learners(config.cluster, (0, 0), lambda: None, Needs({}, {}, 1, 1), nodes, board)

    def bring_up():
        board.take("locate").answer("node")
        board.take("start").answer({"learner_steps": 0})
        learners.tend()
        board.take("parameters").answer(Issue(["parameters"], 1, 1))

    def offer(*names):
        for name in names:
            learners.offer(Parcel(name, 0, lambda games, name=name: done.append((name, games))))
        learners.tend()
        return board.take("add_and_train")

    done = []
    bring_up()
    return SimpleNamespace(**locals())


def test_a_rollout_that_a_lost_learner_held_never_reaches_its_successor(rig):
    held = rig.offer("a", "b")
    rig.learners.offer(Parcel("c", 0, lambda games: None))
    rig.clock[0] += calls.STARTING_SECONDS + 1
    rig.learners.tend()
    assert (len(rig.board.killed), rig.done) == (1, [("a", 0), ("b", 0)])
    held.answer(Receipt({"learner_steps": 9}, {0: 5, 1: 5}, False, 0))  # It was only frozen.
    rig.bring_up()
    assert rig.offer().given[0] == ["c"]
    assert (rig.learners.counters, len(rig.done)) == ({"learner_steps": 0}, 2)


def test_a_rollout_that_cannot_be_fetched_delays_no_other_and_is_given_up(rig):
    counters = {"learner_steps": 0}
    rig.offer("stuck", "a").answer(Receipt(counters, {1: 5}, True, 0))
    call = rig.offer("b")
    assert call.given[0] == ["stuck", "b"]
    rig.clock[0] += rig.config.cluster.patience_seconds + 1
    call.answer(Receipt(counters, {1: 7}, True, 0))
    assert (rig.done, rig.learners.backlog) == ([("a", 5), ("stuck", 0), ("b", 7)], 0)


def test_rollouts_are_gathered_into_one_call_but_not_for_long(rig):
    rig.learners.offer(Parcel("a", 0, lambda games: None))
    rig.learners.tend(gather=2)
    assert not rig.board.open
    rig.clock[0] += 0.1
    rig.learners.tend(gather=2)
    assert rig.board.take("add_and_train").given[0] == ["a"]


def test_a_learner_that_keeps_dying_or_fits_nowhere_ends_the_run(rig):
    rig.offer("a").fail("killed")
    rig.clock[0] += 1000
    with pytest.raises(InputError, match="no node with room for the learner"):
        rig.learners.tend()
    with pytest.raises(InputError, match=r"keeps dying.*out of memory"):
        for _ in range(9):
            rig.board.take("locate").fail("out of memory")


@pytest.mark.slow
def test_replicas_hold_a_shard_each_stay_identical_and_learn_as_one_learner_does(tmp_path):
    script = Path(__file__).with_name("replicas_script.py")
    result = subprocess.run(isolated(sys.executable, script, tmp_path), capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    start, alone, chief, follower = (
        dict(np.load(tmp_path / f"{name}.npz")) for name in ("start", "alone", "chief", "follower")
    )
    whole = alone.pop("held")
    np.testing.assert_equal([chief.pop("held"), follower.pop("held")], [whole[::2], whole[1::2]])
    np.testing.assert_equal(follower, chief)
    assert chief["steps"] >= start["steps"] + 3
    for name in alone:
        moved = np.linalg.norm(alone[name] - start[name])
        assert np.linalg.norm(chief[name] - alone[name]) <= 0.01 * moved, name
