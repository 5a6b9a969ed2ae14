"""The code round a CUDA graph, with stand-ins for CUDA's own parts."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.torch_version import TorchVersion

from league.nets.config import NetworkConfig
from league.nets.policy_value import network_for
from league.nets.runtime.cuda_graph import Rehearsal, record
from league.nets.runtime.torch_backend import TorchBackend
from league.nets.weights import weights_of
from league_envs import InputError, make_game
from support.cuda import pretend_cuda
from support.leagues import random_states

CPU, GAME = torch.device("cpu"), make_game("connect-four")


@pytest.fixture
def captures(monkeypatch):
    return pretend_cuda(monkeypatch)


def network_of(body):
    return network_for(GAME, NetworkConfig(body=body, width=8, depth=1), 3)


def graphed(module, **options):
    backend = TorchBackend(module, CPU, **options)
    backend._is_graphed = True
    return backend


def part(network, count):
    states = random_states(GAME, count, 6, seed=count)
    legal, members = GAME.legal(states), np.arange(count, dtype=np.int32) % 3
    return network.encode(states, legal) | {"legal": legal, "member": members}


def answer(backend, *parts):
    return backend.collect(backend.submit(*parts))


@pytest.mark.parametrize("all_heads", [False, True])
@pytest.mark.parametrize("body", ["tower", "resnet", "mlp"])
def test_a_replay_answers_each_row_and_follows_new_weights(captures, body, all_heads):
    network = network_of(body)
    backend = graphed(network.module(), all_heads=all_heads)
    plain = TorchBackend(network.module(), CPU, all_heads=all_heads)
    for counts in (20, 11), (17,), (3,):
        weights, parts = weights_of(network.module()), [part(network, n) for n in counts]
        backend.load(weights)
        plain.load(weights)
        replayed = answer(backend, *parts)
        for name, column in answer(plain, *parts).items():
            np.testing.assert_allclose(replayed[name], column, atol=1e-5)
    assert len(captures) == 2


def test_a_service_that_reloads_keeps_its_pool_and_no_stale_graphs(captures):
    """Each version has a backend of its own, so that no answer mixes two."""
    network, batch = network_of("mlp"), part(network_of("mlp"), 3)
    other = graphed(network.module())
    for version in range(5):
        answer(graphed(network.module()), batch)
        if version == 1:
            answer(other, batch)
    alive = [capture.graph() is not None for capture in captures]
    assert alive == [True, False, True, False, False, True]
    assert len({capture.pool for capture in captures}) == 1


def test_two_leagues_never_capture_at_once(captures):
    network, batch = network_of("mlp"), part(network_of("mlp"), 3)
    modules = [network.module() for _ in range(3)]
    for module in modules:
        module.register_forward_hook(lambda *_: time.sleep(0.02))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda module: answer(graphed(module), batch), modules))
    assert len(captures) == 3


@pytest.mark.parametrize(
    ("work", "obstacle"),
    [
        (lambda x: x * x.sum().item(), "reads a value back"),
        (lambda x: x if x.any() else -x, "reads a value back"),
        (lambda x: x[x > 0], "takes a mask"),
        (lambda x: x.nonzero(), "shape that depends"),
        (lambda x: x + torch.tensor([1.0, 2.0]), "Python's values"),
        (lambda x: x.to("meta"), "mixes"),
    ],
)
def test_what_no_graph_can_hold_is_never_captured(captures, caplog, work, obstacle):
    given = torch.ones(2)
    with Rehearsal(CPU) as rehearsal:
        work(given)
    assert record(work, rehearsal) is record(work, rehearsal) is work
    assert (captures, caplog.text.count(obstacle)) == ([], 1)


def test_a_rehearsal_leaves_compiled_code_to_be_compiled():
    compiled = []
    work = torch.compile(lambda x: x.relu(), backend=lambda own, _: compiled.append(own) or own)
    with Rehearsal(CPU):
        work(torch.ones(2))
    work(torch.ones(2))
    assert len(compiled) == 1


def fail():
    raise RuntimeError("operation not permitted when stream is capturing")


def test_a_failed_capture_is_the_last(captures, caplog, monkeypatch):
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.13.0+cu130"))
    assert [record(work, Rehearsal(CPU)) for work in (fail, gc.collect)] == [fail, gc.collect]
    assert (len(captures), caplog.text.count("not permitted")) == (1, 1)


def test_a_torch_that_would_stay_in_capture_mode_stops_with_the_remedy(captures, monkeypatch):
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.9.1"))
    with pytest.raises(InputError, match=r"not permitted.*install torch 2\.13"):
        record(fail, Rehearsal(CPU))


def test_a_capture_that_runs_out_of_memory_says_so(captures):
    def exhaust():
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        record(exhaust, Rehearsal(CPU))
