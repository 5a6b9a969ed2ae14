"""Defaults that fit the machine, and what is refused for want of memory. No Ray runs."""

import logging
import math
from contextlib import ExitStack, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from league import InputError
from league.api.train.autoscale import autoscaled
from league.api.train.setup import set_up
from league.cluster import connection
from league.cluster.autoscale import Machine
from league.cluster.placement import Needs
from league.nets.runtime.gpus import Gpus
from league.recipes.presets import presets, resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.training.learner import Learner
from league.training.monitor import Monitor
from league.training.samples import count_rows, encoded
from support.cuda import step_on_meta

NO_GPU = Gpus(fault="torch 2.13.0+cpu is built without CUDA")


def card(memory):
    return Gpus(1, "A card", memory)


LAPTOP, SERVER = Machine(2, 2, 16e9, NO_GPU), Machine(16, 16, 128e9, card(80e9))
BASE = {
    "game": "tic-tac-toe",
    "search": {"simulations": 10},
    "learner": {"batch_size": 100, "learning_rate": 0.001},
    "replay": {"capacity": 10**6, "minimum": 1000},
}


@pytest.fixture
def scaled(monkeypatch):
    def on(machine, base=BASE, **given):
        for name in "here", "of_cluster":
            monkeypatch.setattr(Machine, name, lambda _: machine)
        monkeypatch.setattr(connection, "is_private", lambda _: machine.is_local)
        monkeypatch.setattr(connection, "connect", lambda *_: nullcontext())
        return autoscaled(resolve_config(base, given), given, True, None, ExitStack())

    return on


def sizes(config):
    learner, cores = config.learner, config.cluster.learner_cpus
    return learner.batch_size, learner.learning_rate, cores, config.search.simulations


@pytest.mark.parametrize(
    ("machine", "given", "expected"),
    [
        (LAPTOP, {}, (100, 0.001, 0, 10)),
        (SERVER, {}, (400, 0.002, 1, 10)),
        (SERVER, {"device": "cpu"}, (400, 0.002, 4, 10)),
        (SERVER, {"cluster.workers": 16}, (800, 0.00282843, 0, 10)),
        (SERVER, {"cluster.workers": 0}, (100, 0.001, 0, 10)),
        (SERVER, {"learner.batch_size": 7}, (7, 0.001, 1, 10)),
        (Machine(100, 100, 1e12, NO_GPU), {}, (1600, 0.004, 4, 60)),
        (Machine(100, 100, 1e12, card(80e9)), {}, (1600, 0.004, 1, 40)),
    ],
)
def test_the_defaults_follow_the_workers(scaled, machine, given, expected):
    assert sizes(scaled(machine, **given)) == expected


def test_weights_are_remembered_for_as_many_steps_on_a_larger_machine(scaled):
    small, large = (scaled(machine).learner for machine in (LAPTOP, SERVER))
    assert large.learning_rate * large.weight_decay == small.learning_rate * small.weight_decay


def test_replay_grows_only_as_far_as_memory_allows(scaled):
    assert scaled(SERVER).replay.capacity == 4 * 10**6
    assert scaled(SERVER._replace(gpus=card(6e8))).replay.capacity == 2 * 10**6


@pytest.mark.parametrize(
    ("preset", "memory", "given"),
    [
        ("chess", 4e9, {}),
        ("chess-alphazero", 24e9, {}),
        ("go-9x9", 24e9, {}),
        ("go-9x9", 4e9, {}),
        ("go-9x9", 24e9, {"network": {"body": "resnet", "depth": 6, "features": 1}}),
        ("chess-gpu", 16e9, {}),
        ("go-19x19-gpu", 24e9, {}),
        ("holdem-gpu", 8e9, {}),
    ],
)
def test_defaults_fit_a_clusters_card(scaled, monkeypatch, preset, memory, given):
    """By what a real step allocates, in 32-bit numbers, with a tenth to spare."""
    cluster = Machine(64, 64, 256e9, card(memory), 1, is_local=False)
    config = scaled(cluster, presets()[preset], **given)
    assert 0.25 * memory < step_on_meta(preset, config, monkeypatch).peak < 0.9 * memory


def test_defaults_stay_modest_for_a_gpu_that_is_yet_to_come(scaled):
    cluster = Machine(64, 64, math.inf, NO_GPU, is_local=False)
    for preset in "go-9x9", "go-19x19-gpu":
        own = resolve_config(presets()[preset])
        config = scaled(cluster, presets()[preset], device="cuda")
        assert own.replay.capacity <= config.replay.capacity <= 4 * own.replay.capacity


def test_a_preset_is_lowered_for_a_small_machine_and_says_so(scaled, caplog):
    config = scaled(LAPTOP._replace(memory=1e8))
    assert config.replay.capacity == 500_000 and "has replay.capacity=500000," in caplog.text
    with pytest.raises(InputError, match=r"Lower replay\.capacity"):
        scaled(LAPTOP._replace(memory=9e7), **{"replay.capacity": 10**6})


def test_a_core_gets_a_worker_only_if_memory_has_room_for_its_process(monkeypatch):
    monkeypatch.setattr(connection, "usable_cpus", lambda: 64)
    monkeypatch.setattr(connection, "host_memory", lambda: 8e9)
    assert Machine.here("cpu").cores == 16


def test_auto_follows_torch_and_not_ray_and_says_what_it_chose(scaled, caplog):
    caplog.set_level(logging.INFO)
    cpu_build = SERVER._replace(gpus=NO_GPU, counted_gpus=1)
    for machine in cpu_build, cpu_build._replace(is_local=False):
        assert scaled(machine).cluster.learner_cpus == 4
        assert caplog.records[-1].levelname == "WARNING"
        assert f"on the CPU, since {NO_GPU.fault}" in caplog.messages[-1]
        for asked in {"device": "cuda"}, {"cluster.learner_gpus": 1}:
            with pytest.raises(InputError, match="built without CUDA"):
                scaled(machine, **asked)
    scaled(SERVER)
    assert caplog.messages[-1] == "Training on the GPU (A card, 80 GB free)."


def test_what_needs_linux_or_nccl_is_refused_or_left_out(scaled, monkeypatch, caplog):
    monkeypatch.delattr("os.memfd_create")
    with pytest.raises(InputError, match="inference=actor needs Linux"):
        scaled(LAPTOP, **{"cluster.inference": "actor"})
    config = scaled(SERVER, **{"network.body": "tower"})
    assert Needs.of(config.cluster, "auto", recipe_for(config), True).server is None
    assert "cluster.worker_gpus" in caplog.text
    monkeypatch.setattr("torch.distributed.is_nccl_available", lambda: False)
    with pytest.raises(InputError, match="no NCCL"):
        scaled(SERVER, **{"cluster.learners": 2})


def test_a_run_keeps_what_it_learns_by_on_another_machine(scaled, tmp_path):
    folder, first = RunFolder(tmp_path), scaled(SERVER)
    with folder.claim(first, set_up(BASE, {}, None, folder).record(first)):
        folder.save(Learner(first, recipe_for(first), None).checkpoint())
    scaled(LAPTOP)
    setup = set_up(BASE, {}, None, folder)
    assert sizes(autoscaled(setup.config, setup.given, False, None, ExitStack())) == (
        400,
        0.002,
        0,
        10,
    )


@pytest.mark.parametrize(
    ("machine", "given", "message"),
    [
        (LAPTOP, {"replay.capacity": 10**9}, r"least 9\d\.\d GB of memory.*16\.0 GB.*replay\.cap"),
        (SERVER, {"replay.capacity": 10**9}, r"of GPU memory, and there is 80\.0 GB.*replay\.cap"),
        (LAPTOP, {"network": {"body": "tower", "width": 8192}}, "Lower network.width"),
        (LAPTOP, {"self_play.games": 65_536, "search.simulations": 10**4}, "Lower self_play.games"),
    ],
)
def test_what_cannot_fit_is_refused_with_its_size(scaled, machine, given, message):
    with pytest.raises(InputError, match=message):
        scaled(machine, **given)


def test_the_command_refuses_before_it_writes_anything(cli, tmp_path):
    sets = "cluster.workers=0", "network={body: tower, width: 8192, depth: 80}"
    words = [word for each in sets for word in ("--set", each)]
    assert "need at least" in cli("train", "tic-tac-toe", "--out", tmp_path / "run", *words).refusal
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("game", ["tic-tac-toe", "kuhn"])
def test_a_samples_stated_size_is_a_close_lower_bound(game):
    config, rng = resolve_config({"game": game}), np.random.default_rng(0)
    parameters = Learner(config, method := recipe_for(config), None).parameters()
    rollout = encoded(method, method.self_play(rng).play(parameters), rng)
    ((table, samples),) = rollout.samples.items()
    size = sum(c.nbytes for c in (samples | rollout.inputs[table]).values()) / count_rows(samples)
    assert 0.4 * size < method.resource_estimate().sample_bytes <= size


@pytest.mark.parametrize("preset", [name for name in presets() if name.endswith("-gpu")])
def test_a_gpu_preset_starts_on_one_gpu(preset):
    config = resolve_config(presets()[preset])
    needs = Needs.of(config.cluster, config.device, recipe_for(config), True)
    roles = needs.learner, needs.worker, needs.server or {}
    assert 0 < sum(role.get("GPU", 0) for role in roles) <= 1
    assert needs.room({"node": {"CPU": 16, "GPU": 1}}, ["node"]) >= 14


def test_each_gpu_that_no_replica_fills_gets_an_inference_actor():
    def needs(**cluster):
        config = resolve_config(
            {"game": "tic-tac-toe", "network.body": "tower", "cluster": cluster}
        )
        return Needs.of(config.cluster, config.device, recipe_for(config), True)

    node, bare = {"CPU": 8, "GPU": 4}, {"CPU": 8}
    assert [needs().servers(node, 1), needs(learners=2).servers(node, 2)] == [4, 2]
    assert needs().room({"gpus": node, "cpus": bare}, []) == 8
    assert needs(inference="worker").server is needs(worker_gpus=0.25).server is None


def test_the_terminal_says_once_when_the_learner_is_the_limit(caplog):
    monitor = Monitor(SimpleNamespace(), SimpleNamespace(), 1, None)
    for busy, said in (0.5, 0), (0.99, 0), (0.99, 1), (0.99, 1):
        with caplog.at_level(logging.WARNING):
            names = "cluster/learner_busy", "cluster/backlog", "cluster/workers"
            monitor._watch_learner(dict(zip(names, (busy, 7, 4), strict=True)))
        assert caplog.text.count("Raise cluster.learner_cpus") == said
