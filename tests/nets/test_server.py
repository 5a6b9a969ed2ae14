"""The inference server and its clients, on torch's CPU backend."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from league.nets.config import NetworkConfig
from league.nets.policy_value import build_evaluator, network_for
from league.nets.runtime.remote import RemoteServer
from league.nets.weights import weights_of
from league_envs import make_game
from support.inference import needs_linux, serving
from support.leagues import random_states

pytestmark = needs_linux

GAME = make_game("tic-tac-toe")
CONFIG = NetworkConfig(body="tower", width=8, depth=1, head_width=8)
NETWORK = network_for(GAME, CONFIG, 3)


def weights(seed):
    torch.manual_seed(seed)
    for parameter in (module := NETWORK.module()).parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return weights_of(module)


def query(count, seed):
    states = random_states(GAME, count, 3, seed)
    return (
        states,
        GAME.legal(states),
        np.random.default_rng(seed).integers(3, size=count, dtype="i"),
    )


def remote(name, own, is_live=True):
    server = RemoteServer(name)
    server.live = own if is_live else None
    return build_evaluator(GAME, CONFIG, 3, own, server)


def assert_as_local(found, own, asked):
    for theirs, ours in zip(
        found, build_evaluator(GAME, CONFIG, 3, own, "cpu")(*asked), strict=True
    ):
        np.testing.assert_allclose(theirs, ours, atol=1e-4, rtol=1e-4)


@pytest.fixture
def name():
    return secrets.token_hex(8)


def test_each_client_gets_its_own_answers_from_batches_that_they_share(name):
    """Two clients have frozen weights of their own, though the server keeps one such ready."""
    live, together = weights(0), threading.Barrier(6, timeout=60)
    owns = [live] * 4 + [weights(1), weights(2)]

    def ask(client):
        evaluate, answers = remote(name, owns[client], client < 4), []
        for turn in range(12):
            asked = query(100 if turn == client else 1 + (turn + client) % 9, 100 * client + turn)
            together.wait()
            answers.append((evaluate(*asked), asked))
        return answers

    with serving(name, NETWORK.module) as server, ThreadPoolExecutor(6) as pool:
        found = list(pool.map(ask, range(6)))
    for own, answers in zip(owns, found, strict=True):
        for answer, asked in answers:
            assert_as_local(answer, own, asked)
    assert server.served["batches"] < 6 * (11 + 4)


def test_the_newest_live_weights_serve_every_worker_but_not_a_snapshot(name):
    old, new, asked = weights(0), weights(1), query(5, 0)
    with serving(name, NETWORK.module):
        behind, frozen = remote(name, old), remote(name, old, is_live=False)
        assert_as_local(behind(*asked), old, asked)
        assert_as_local(remote(name, new)(*asked), new, asked)
        assert_as_local(behind(*asked), new, asked)
        assert_as_local(frozen(*asked), old, asked)


def test_tickets_may_be_collected_in_any_order(name):
    own, queries = weights(0), [query(4, 0), query(40, 1)]
    with serving(name, NETWORK.module):
        evaluate = remote(name, own)
        tickets = [evaluate.submit(*asked) for asked in queries]
        for ticket, asked in zip(tickets[::-1], queries[::-1], strict=True):
            assert_as_local(evaluate.collect(ticket), own, asked)


def test_a_batch_outlives_its_server(name):
    own, asked = weights(0), query(5, 0)
    with serving(name, NETWORK.module):
        evaluate = remote(name, own)
        evaluate(*asked)
    ticket = evaluate.submit(*asked)
    with serving(name, NETWORK.module):
        assert_as_local(evaluate.collect(ticket), own, asked)
