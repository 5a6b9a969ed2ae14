"""The default rule: one tree that hears every member, and whom it trusts."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from league.agents.requests import MoveRequest
from league.api.loading import open_league
from league.nets.all_heads import RepeatedHeads
from league.nets.mixture import Mixture, log_mixture, weigh_opinions
from league.nets.weights import weights_of
from league.population.league import League
from league.population.mixture_weights import MixtureWeights, fit_mixture_weights
from league.recipes.alphazero.searcher import TreeAgent
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for, recipe_for
from support.leagues import blank_network, random_states

TRAP = "112233"  # Column 4 wins.


@pytest.fixture(scope="module")
def untrained():
    return open_league("untrained:connect-four")


def with_a_believer(believer):
    """All the members but one would never play column 4."""

    def network(states, legal, members):
        found = blank_network(states, legal, members)
        found.logits[:] = np.where(legal == 3, np.where(members == believer, 3, -30)[:, None], 0)
        return found

    return network


@pytest.mark.parametrize(("believer", "has_roles"), [(1, True), (2, True), (3, False)])
def test_the_default_rule_plays_another_members_idea_and_says_so(untrained, believer, has_roles):
    if not has_roles:
        config = resolve_config({"game": "connect-four"}, {"population.roles": []})
        untrained = replace(untrained, config=config)
    agent = TreeAgent(untrained, with_a_believer(believer))
    team, alone = (
        agent.advise(MoveRequest(moves=TRAP, simulations=90, member=m)) for m in (None, 0)
    )
    assert alone.move != "4"
    assert (team.move, team.member, team.rule) == ("4", believer, "joint")
    assert untrained.name_of(believer) in team.reason
    assert team.members[believer].move == "4"
    assert team.members[believer].score > 0.5 > 1e-6 > team.members[0].score


@pytest.mark.parametrize("name", ["connect-four", "chess-alphazero", "go-9x9"])
def test_every_member_of_a_shipped_league_changes_the_joint_search(name):
    league = open_league(f"builtin:{name}")
    states = random_states(league.game, 12, 8)

    def visits(weights):
        agent = agent_for(replace(league, weights=weights))
        return agent.begin_search(states).decide(60).roots.visits

    usual = visits(league.weights)
    for member in range(1, league.members):
        heads = league.weights["own_head"].copy()
        heads[member] = -league.weights["shared_head"]
        assert (visits(league.weights | {"own_head": heads}) != usual).any()


@pytest.mark.parametrize("body", ["sparse", "mlp", "tower"])
def test_one_pass_gives_what_a_pass_for_each_member_does(body):
    network = {"body": body, "width": 16, "depth": 1, "head_width": 8}
    config = resolve_config({"game": "connect-four"}, {"network": network})
    rng, weights = np.random.default_rng(0), weights_of(recipe_for(config).network())
    shaken = {
        name: w + rng.normal(0, 0.1, w.shape).astype(w.dtype) if w.ndim > 1 else w
        for name, w in weights.items()
    }
    agent = agent_for(League(config, shaken))
    states, members = random_states(agent.game, 5, 6), np.arange(4, dtype=np.int32)
    legal = agent.game.legal(states)
    once, each = (
        h.opinions(states, members)
        for h in (agent.network.heads, RepeatedHeads(agent.game, agent.evaluator))
    )
    assert np.ptp(each.values, axis=1).min() > 1e-3
    np.testing.assert_allclose(once.values, each.values, atol=1e-4)
    is_legal = np.broadcast_to(legal[:, None] >= 0, each.embeddings.shape)
    logits = agent.network.heads.policies(states, legal, once.embeddings)
    np.testing.assert_allclose(logits[is_legal], each.embeddings[is_legal], atol=1e-3)
    assert sum(agent.advise(MoveRequest(simulations=20)).wdl) == pytest.approx(1)


def test_the_mixture_equals_its_slow_twin():
    rng = np.random.default_rng(0)
    logits, shares = rng.normal(0, 3, (9, 3, 7)), rng.dirichlet(np.ones(3), 9)
    legal = np.where(np.arange(7) < rng.integers(1, 8, (9, 1)), 1, -1).astype(np.int32)
    policies = softmax(np.where(legal[:, None] > 0, logits, -np.inf), axis=2)
    kinds = rng.permutation(9)
    fast = log_mixture(np.float32(logits), legal, np.float32(kinds), np.float32(shares))
    slow = np.einsum("bk,bkl->bl", shares[kinds], policies)
    np.testing.assert_allclose(np.exp(fast)[legal > 0], slow[legal > 0], rtol=1e-4)


def test_weighing_agrees_with_its_slow_twin():
    rng = np.random.default_rng(0)
    values, memos = np.float32(rng.uniform(-1, 1, (60, 3))), np.float32(rng.random((60, 3, 5)))
    shares, bounds = np.float32(rng.dirichlet(np.ones(3), 3)), np.float32([1, 2])
    mixture = Mixture(np.int32([0, 2]), shares[:, :2].copy(), shares, bounds, np.float32(0.5))
    means, _, weights, memo = weigh_opinions(values, memos, mixture)
    spread = np.ptp(values, axis=1) / np.maximum(1 - values[:, 0] ** 2, 0.15)
    kinds = bounds.searchsorted(spread)
    assert set(kinds) == {0, 1, 2}
    np.testing.assert_allclose(means, (values * shares[kinds]).sum(axis=1), atol=1e-6)
    np.testing.assert_allclose(weights, (1.3 / (spread / 1.5 + 0.3)) ** 0.5, rtol=1e-4)
    np.testing.assert_array_equal(memo, np.column_stack([kinds, memos[:, 0], memos[:, 2]]))


def test_calibration_finds_whom_to_trust_where():
    rng, count = np.random.default_rng(0), 3000
    is_sharp = np.arange(count) >= 2000
    values = np.zeros((count, 2), np.float32)
    values[:, 1] = np.where(is_sharp, 0.6, 0.1) + rng.uniform(0, 0.1, count)
    priors = np.where(is_sharp[:, None], [0.02, 0.5], [0.5, 0.02])
    trust = fit_mixture_weights(
        MixtureWeights.by_roles((), 2), values, priors, np.where(is_sharp, values[:, 1], 0)
    )
    for calm, _, sharp in trust.policy, trust.value:
        assert calm[0] > 0.9 < sharp[1]


def test_a_move_that_search_never_tried_has_its_own_value():
    agent = agent_for(open_league("builtin:connect-four"))
    advice = agent.advise(MoveRequest(moves="112233", rule="joint", simulations=1))
    assert (advice.move, advice.mate) == ("4", 1)
    assert min(candidate.visits for candidate in advice.candidates) == 1
    for candidate in advice.candidates[1:]:
        alone = agent.advise(
            MoveRequest(moves="112233", rule="joint", simulations=1, allowed=[candidate.move])
        )
        assert candidate.value == pytest.approx(alone.value, abs=1e-5)
        assert candidate.value < 1
    lost = agent.advise(MoveRequest(moves="22334", rule="joint", simulations=2000))
    assert (lost.mate, lost.value, lost.proven) == (-1, -1, True)


def test_search_settings_reach_every_searcher_and_are_checked(cli):
    asked = "advise", "builtin:connect-four", "--moves", "44", "--simulations", 200, "--json"
    for who in ("--rule", "joint"), ("--member", 1), ("--rule", "lcb"):
        usual, wide = (
            cli(*asked, *who, *more).json["candidates"]
            for more in ((), ("--search", "exploration=50", "--search", "Prior-Temperature=9"))
        )
        assert max(c["visits"] for c in wide) < max(c["visits"] for c in usual)
    assert "exploration" in cli(*asked, "--search", "exploraton=2").refusal
    assert "greater than 0" in cli(*asked, "--search", "exploration=-1").refusal


def test_style_brings_a_members_intrinsic_reward_back(untrained):
    game = untrained.game
    occupancy = np.zeros((untrained.members, game.occupancy_size))
    occupancy[1] = 0.05 * game.occupancy(game.replay(None, "1")[None], np.zeros(1, np.int32))
    agent = TreeAgent(replace(untrained, standings={"occupancy": occupancy}), blank_network)
    asks = (
        MoveRequest(member=m, simulations=200, search={"style": s})
        for m, s in ((1, 9), (1, 0), (0, 9))
    )
    styled, plain, main = map(agent.advise, asks)
    assert styled.move in "17"
    assert max(c.visits for c in styled.candidates) > 60 > max(c.visits for c in plain.candidates)
    assert main.candidates == plain.candidates
