"""Hold'em's network: the search and the learner compute one function, from unbiased targets."""

import numpy as np
import pytest
import torch

from league.nets.weights import load_weights
from league.recipes.holdem import losses
from league.recipes.holdem.queries import QueryingSearch
from league.recipes.holdem.samples import meetings, value_samples
from league.recipes.registry import agent_for, recipe_of
from league.search.gtcfr.evaluator import Queries
from league_envs.games.holdem.betting import BOARD, RAISE
from league_envs.games.holdem.cards import CARD_BITS, HAND_BITS
from support.gtcfr import random_league
from support.holdem import GAME, predicted_evs, random_ranges

STATES = np.array([GAME.replay(moves=f"r300c/AsKd7d/{line}") for line in ("cc", "cr900c")])
RANGES, FLOP = random_ranges(STATES), int(STATES[0, BOARD])


def parts(features, seed=0):
    trained = random_league("holdem", seed, network={"width": 16, "features": features})
    module = recipe_of(trained).network()
    load_weights(module, trained.weights)
    return agent_for(trained).networks[0][0], module


@pytest.mark.parametrize("features", [1, 2])
def test_the_loss_is_the_squared_error_of_the_search_s_values_for_every_hand(features, monkeypatch):
    """But for a constant, which two networks share."""
    monkeypatch.setattr(losses, "_HUBER_WIDTH", 1e3)
    monkeypatch.setattr(losses, "_RIDGE", 0)
    weights, stakes = meetings(FLOP, RANGES), GAME.at_stake(STATES)[:, None, None]
    targets, found = predicted_evs(parts(features, 2)[0], STATES, RANGES) / stakes, []
    for network, module in (parts(features, seed) for seed in range(3)):
        errors = predicted_evs(network, STATES, RANGES) / stakes - targets
        samples = value_samples(network.game, STATES, RANGES, targets, weights, 0, module.parts[-1])
        batch = {name: torch.tensor(column) for name, column in samples.items()}
        loss = losses.holdem_losses(module, batch, 1.0)["value"].item()
        found.append((loss, np.average(errors**2 / 2, weights=weights)))
    changes = np.array(found[:2]) - found[2]
    np.testing.assert_allclose(changes[:, 0], changes[:, 1], rtol=1e-3)


def test_the_learner_s_policy_is_the_search_s():
    (network, module), states = parts(2), GAME.replay(moves="r300c/AsKd7d/c")[None]
    rules, ranges = network.game, RANGES[:1]
    samples = value_samples(rules, states, ranges, ranges, ranges, 0, 0)
    inputs = (torch.tensor(samples[n]).float() for n in ("features", "member", "shares", "centres"))
    logits = module(*inputs).logits.detach().numpy()[:, rules.buckets(FLOP).group]
    queries = Queries.of(rules, states, ranges, np.zeros(1, np.int32))
    np.testing.assert_allclose(network.logits(queries), logits, atol=0.01)


def test_the_luck_that_is_taken_out_of_a_target_has_a_mean_of_0():
    network = parts(2)[0]
    search = QueryingSearch(network.game, network, 0, np.zeros(1), 1, 0, None)
    luck, weights = [], []
    for turn in (FLOP | CARD_BITS[CARD_BITS & FLOP == 0]).tolist():
        left = RANGES * (HAND_BITS & turn == 0)
        weights.append(meetings(turn, left))
        luck.append(search._luck(STATES, RANGES, turn, left, weights[-1]))
    is_live = HAND_BITS & FLOP == 0
    luck, weights = np.array(luck)[..., is_live], np.array(weights)[..., is_live]
    assert np.abs(np.average(luck, axis=0, weights=weights)).mean() < 0.02 * np.abs(luck).mean()


@pytest.mark.parametrize("is_searched", [False, True])
def test_bets_of_different_sizes_give_different_inputs(is_searched):
    rules, state = (
        parts(2)[0].game if is_searched else GAME,
        GAME.replay(moves="r300c/AsKd7h")[None],
    )
    raises = GAME.legal(state)[0, 1:19_602]
    assert (raises[0], raises[-1]) == (RAISE + 400, RAISE + 20_000)
    features = rules.observe(GAME.step(state.repeat(len(raises), axis=0), raises))
    assert len(np.unique(features, axis=0)) == len(raises)
