import numpy as np
import pytest
import torch

from league.nets.counterfactual.inference import CounterfactualEvaluator
from league.nets.counterfactual.module import CounterfactualNet
from league.nets.weights import load_weights
from league.search.gtcfr.evaluator import Queries
from league_envs import CHANCE, InputError
from support.gtcfr import random_league

LEAGUE, EARLIER = (random_league("leduc", seed, network={"width": 80}) for seed in (0, 1))


def evaluator(*leagues):
    networks = [league.weights for league in leagues]
    return CounterfactualEvaluator(LEAGUE.game, LEAGUE.config.network, LEAGUE.members, *networks)


@pytest.fixture(scope="module")
def queries():
    """More rows than the kernel takes at once, with features of both signs."""
    game, rng, count = LEAGUE.game, np.random.default_rng(0), 300
    states = np.stack([game.replay(moves=m) for m in ("", "r", "rc", "cc/Jh/r")] * (count // 4))
    reach = rng.random((count, 2, 6)) * game.possible(states)
    beliefs = reach / reach.sum(axis=2, keepdims=True)
    features = game.observe(states) * rng.choice(np.float32([-1, 1]), (count, 1))
    members = rng.integers(LEAGUE.members, size=count, dtype=np.int32)
    facts = game.player(states), features, game.at_stake(states), members
    return Queries(states, *facts, beliefs, game.compatible(states, beliefs))


def test_the_search_s_kernel_computes_what_the_learner_s_network_does(queries):
    network = CounterfactualNet(LEAGUE.game, LEAGUE.config.network, LEAGUE.members)
    load_weights(network, LEAGUE.weights)
    names = "features", "players", "stakes", "members", "beliefs", "compatible"
    with torch.no_grad():
        expected = network(*(torch.tensor(getattr(queries, name)).float() for name in names))
    assert set(queries.players) == {CHANCE, 0, 1}
    np.testing.assert_allclose(evaluator(LEAGUE).evs(queries), expected.evs, atol=1e-4)
    np.testing.assert_allclose(evaluator(LEAGUE).logits(queries), expected.logits, atol=1e-5)


def test_the_players_expectations_cancel(queries):
    deals = queries.beliefs * queries.compatible
    expected = (evaluator(LEAGUE).evs(queries) * deals).sum(axis=2)
    assert np.abs(expected).mean() > 0.05
    np.testing.assert_allclose(expected[:, 0], -expected[:, 1], atol=1e-9)


def test_the_latent_changes_the_answer(queries):
    others = queries._replace(members=(queries.members + 1) % LEAGUE.members)
    change = evaluator(LEAGUE).evs(queries) - evaluator(LEAGUE).evs(others)
    assert np.abs(change).max(axis=(1, 2)).min() > 0.01


def test_members_past_the_last_are_those_of_the_next_network(queries):
    both = evaluator(LEAGUE, EARLIER)
    frozen = queries._replace(members=queries.members + np.int32(LEAGUE.members))
    np.testing.assert_array_equal(both.evs(queries), evaluator(LEAGUE).evs(queries))
    np.testing.assert_array_equal(both.evs(frozen), evaluator(EARLIER).evs(queries))


def test_weights_of_another_shape_are_refused():
    with pytest.raises(InputError, match="do not fit their network"):
        evaluator(random_league("kuhn"))
