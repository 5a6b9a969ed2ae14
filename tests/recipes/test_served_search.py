"""Hold'em's and Scotland Yard's networks, run by an inference server."""

import secrets

import numpy as np
import pytest
import torch

from league.nets.runtime.device import evaluating_on
from league.nets.runtime.remote import RemoteServer
from league.nets.weights import weights_of
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.search.gtcfr.evaluator import Queries
from support.holdem import predicted_evs
from support.inference import needs_linux, serving

pytestmark = needs_linux


def queries_of(rules, rng, count=6):
    """After a few public branches, with members of two networks."""
    states = rules.initial(count)
    for _ in range(3):
        legal = rules.legal(states)
        states = rules.step(states, legal[range(count), rng.integers((legal >= 0).sum(axis=1))])
        states = np.where((rules.player(states) >= 0)[:, None], states, rules.initial(count))
    beliefs = rng.random((count, 2, rules.num_private)) * rules.possible(states)
    beliefs /= beliefs.sum(axis=2, keepdims=True)
    features = rules.observe(states).reshape(count, -1)
    members, compatible = np.arange(count, dtype=np.int32), rules.compatible(states, beliefs)
    stakes = rules.at_stake(states)
    return Queries(states, rules.player(states), features, stakes, members, beliefs, compatible)


def evs_of(network, queries):
    if hasattr(network, "evs"):
        return network.evs(queries)
    return np.array([predicted_evs(network, queries.states, queries.beliefs, m) for m in (1, 5)])


@pytest.mark.parametrize("game", ["holdem", "scotland-yard"])
def test_a_server_gives_what_the_workers_own_evaluator_gives(game):
    recipe = recipe_for(resolve_config({"game": game}, {"population.members": 3}))
    torch.manual_seed(0)
    networks = [
        {name: w + 0.05 * torch.randn(w.shape).numpy() for name, w in untrained.items()}
        for untrained in [weights_of(recipe.network())] * 2
    ]
    queries, local = queries_of(recipe.rules, np.random.default_rng(0)), recipe.evaluator(*networks)
    server = RemoteServer(secrets.token_hex(8))
    server.live = networks[0]
    with serving(server.name, recipe.search_network) as running, evaluating_on(server):
        served = recipe.evaluator(*networks)
        evs, logits = evs_of(served, queries), served.logits(queries)
    assert running.served["rows"] >= 6
    assert np.abs(evs).max() > 0.01
    np.testing.assert_allclose(evs, evs_of(local, queries), atol=1e-3 * np.abs(evs).max())
    np.testing.assert_allclose(logits, local.logits(queries), atol=1e-3)
