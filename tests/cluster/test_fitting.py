"""Defaults that fit the machine, and what is refused for want of memory. No Ray runs."""

import logging
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest

from league import InputError
from league.api.train.autoscale import autoscaled
from league.api.train.setup import set_up
from league.cluster.autoscale import Machine
from league.cluster.placement import Needs
from league.recipes.presets import presets, resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.training.learner import Learner
from league.training.monitor import Monitor
from league.training.samples import count_rows, encoded

LAPTOP, SERVER = Machine(2, 2, 0, 16e9), Machine(16, 16, 1, 128e9, 80e9)
BASE = {
    "game": "tic-tac-toe",
    "search": {"simulations": 10},
    "learner": {"batch_size": 100, "learning_rate": 0.001},
    "replay": {"capacity": 10**6, "minimum": 1000},
}


@pytest.fixture
def scaled(monkeypatch):
    def on(machine, base=BASE, **given):
        monkeypatch.setattr(Machine, "here", lambda: machine)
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
        (Machine(100, 100, 0, 1e12), {}, (1600, 0.004, 4, 60)),
        (Machine(100, 100, 1, 1e12), {}, (1600, 0.004, 1, 40)),
    ],
)
def test_the_defaults_follow_the_workers(scaled, machine, given, expected):
    assert sizes(scaled(machine, **given)) == expected


def test_weights_are_remembered_for_as_many_steps_on_a_larger_machine(scaled):
    small, large = (scaled(machine).learner for machine in (LAPTOP, SERVER))
    assert large.learning_rate * large.weight_decay == small.learning_rate * small.weight_decay


def test_replay_grows_only_as_far_as_memory_allows(scaled):
    assert scaled(SERVER).replay.capacity == 4 * 10**6
    assert scaled(SERVER._replace(gpu_memory=4e8)).replay.capacity == 2 * 10**6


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
