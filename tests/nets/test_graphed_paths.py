"""The code round a CUDA graph, with stand-ins for CUDA's own parts."""

from types import SimpleNamespace

import numpy as np
import torch

from league.nets.config import NetworkConfig
from league.nets.policy_value import network_for
from league.nets.runtime import torch_backend
from league.training import stepper
from league_envs import make_game
from support.leagues import random_states, runner_after


def test_padded_batches_in_fixed_tensors_give_each_row_its_own_answer(monkeypatch):
    recorded, empty = [], torch.empty
    monkeypatch.setattr(torch_backend, "record", lambda work, pool: recorded.append(work) or work)
    monkeypatch.setattr(torch, "empty", lambda *shape, pin_memory=False, **k: empty(*shape, **k))
    event = SimpleNamespace(record=list, synchronize=list)
    monkeypatch.setattr(torch.cuda, "Event", lambda blocking: event)
    game = make_game("connect-four")
    network = network_for(game, NetworkConfig(body="tower", width=8, depth=1), 3)
    backend = torch_backend.TorchBackend(network.module(), torch.device("cpu"))
    backend._pool = None

    def part(count):
        states = random_states(game, count, 6, seed=count)
        legal, members = game.legal(states), np.arange(count, dtype=np.int32) % 3
        return network.encode(states, legal) | {"legal": legal, "member": members}

    for counts in (20, 11), (17,), (3,):
        parts = tuple(map(part, counts))
        with torch.no_grad():
            padded = backend.collect(backend._submit_to_gpu(parts))
        for name, column in backend.collect(backend.submit(*parts)).items():
            np.testing.assert_allclose(padded[name], column, atol=1e-5)
    assert len(recorded) == 2


def test_a_step_that_reads_its_rows_from_fixed_tensors_is_the_same_step(monkeypatch):
    recorded = []
    monkeypatch.setattr(stepper, "record", lambda work: recorded.append(work) or work)
    plain, graphed = (runner_after("tic-tac-toe", 0, **{"replay.minimum": 100}) for _ in range(2))
    graphed._learner._stepper._is_recorded = True
    for runner in (plain, graphed) * 2:
        runner.advance()
    assert (len(recorded), graphed.counters["learner_steps"] > 5) == (1, True)
    np.testing.assert_equal(graphed.checkpoint().arrays, plain.checkpoint().arrays)
