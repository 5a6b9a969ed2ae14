"""Each role differs from main as its name says, and main learns nothing of the others' rewards."""

import json
from dataclasses import replace

import numpy as np
import pytest

from league.api.loading import open_league
from league.population.diversity import IntrinsicReward
from league.recipes.alphazero.player import TreePlayer
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for
from league.search.roots import at_slots
from league_envs import InputError
from support.leagues import random_states, runner_after

ROLES = ["main", "surprise", "optimist", "pessimist"]
MAIN, SURPRISE, OPTIMIST, PESSIMIST = range(4)


@pytest.fixture(scope="module")
def agent():
    changes = {"network.width": 64, "self_play.games": 256, "learner.batch_size": 256}
    return agent_for(runner_after("connect-four", 3000, **changes).league())


@pytest.fixture(scope="module")
def found(agent):
    """On fresh positions: the members' values and priors for search's move, and search's value."""
    states = np.concatenate([random_states(agent.game, 300, plies, 7) for plies in (11, 16)])
    roots = agent.begin_search(states, member=0).decide(60).roots
    best, members = roots.best_slots(), list(range(len(ROLES)))
    assert [agent.league.role_of(member) for member in members] == ROLES
    priors = agent.network.policies(states)[np.arange(len(states)), :, best]
    values = agent.network.heads.opinions(states, np.int32(members)).values
    return values, priors, at_slots(roots.values, best)


def test_the_optimist_values_positions_above_main_and_the_pessimist_below(found):
    values = found[0]
    assert (values[:, OPTIMIST] > values[:, MAIN]).mean() > 0.75
    assert (values[:, PESSIMIST] < values[:, MAIN]).mean() > 0.75


def test_surprise_likes_the_good_moves_that_main_overlooks(found):
    priors = found[1]
    leads = np.log(priors[:, SURPRISE] / priors[:, MAIN])
    missed, expected = np.quantile(priors[:, MAIN], [0.2, 0.8])
    assert leads[priors[:, MAIN] < missed].mean() > 0.2
    assert leads[priors[:, MAIN] > expected].mean() < 0


def test_the_optimists_policy_is_best_where_search_brings_good_news(found):
    values, priors, searched = found
    leads, news = np.log(priors[:, OPTIMIST] / priors[:, MAIN]), searched - values[:, MAIN]
    assert leads[news > np.quantile(news, 0.85)].mean() > leads[news < np.median(news)].mean()


@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_an_intrinsic_reward_changes_the_move_and_none_of_mains_targets(method):
    start = open_league("untrained:connect-four")
    config, game = resolve_config({"game": "connect-four"}, {"search.method": method}), start.game
    states = random_states(game, 64, 6)
    members = np.arange(len(states), dtype=np.int32) % 4
    directions = np.random.default_rng(0).normal(size=(4, game.occupancy_size)).astype(np.float32)

    def findings(strength):
        player = TreePlayer(config, np.random.default_rng(1))
        strengths = np.float32([0, strength, strength, strength])
        player.equip(start.weights, IntrinsicReward(0 * directions, directions, strengths))
        return player.move(states, members, np.full(len(states), 16))

    plain, rewarded = findings(0), findings(5)
    np.testing.assert_equal((plain.policy, plain.values), (rewarded.policy, rewarded.values))
    has_changed = plain.actions != rewarded.actions
    assert has_changed[members > 0].mean() > 0.3
    assert not has_changed[members == 0].any()
    assert (rewarded.own_policy == rewarded.policy)[members == 0].all()


def test_a_members_prior_decides_what_the_root_tries():
    start = open_league("untrained:connect-four")
    config = resolve_config({"game": "connect-four"}, {"search.considered": 2})
    heads = start.weights["own_head"].copy()
    heads[1] = np.random.default_rng(0).normal(0, 300, heads[1].shape)
    league_, states = (
        replace(start, weights=start.weights | {"own_head": heads}),
        start.game.initial(200),
    )
    player, nothing = (
        TreePlayer(config, np.random.default_rng(1)),
        np.zeros((4, start.game.occupancy_size), np.float32),
    )
    player.equip(league_.weights, IntrinsicReward(nothing, nothing, np.zeros(4, np.float32)))
    members = np.arange(200, dtype=np.int32) % 2
    actions = player.move(states, members, np.full(200, 4)).actions
    assert len(set(actions[members == 1])) <= 4 < len(set(actions[members == 0]))


def test_restarted_games_are_recorded_whole():
    changes = {"self_play.restart_share": 0.8, "self_play.records": True, "self_play.games": 64}
    runner = runner_after("tic-tac-toe", 600, **changes, **{"self_play.random_plies": 0})
    game = open_league("untrained:tic-tac-toe").game
    for line in runner.checkpoint().records.decode().splitlines():
        record = json.loads(line)
        end = game.replay(record["position"], record["moves"])[None]
        assert game.player(end)[0] < 0
        assert record["Result"] == {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[game.payoff(end)[0]]


def test_roles_are_names_or_values_and_members_may_be_more_or_fewer():
    roles = ["Main", {"name": "optimist", "expectile": 0.9}, {"name": "wary", "expectile": 0.1}]
    population = resolve_config({"game": "connect-four"}, {"population.roles": roles}).population
    assert [(r.name, r.optimism, r.expectile) for r in population.member_roles] == [
        ("main", 0, 0.5),
        ("optimist", 3, 0.9),
        ("wary", 0, 0.1),
        ("main", 0, 0.5),
    ]
    alone = resolve_config({"game": "chess"}, {"population.members": 1}).population
    assert len(alone.member_roles) == 1


@pytest.mark.parametrize(
    ("roles", "cause"),
    [(["surprise"], "first role must be main"), (["main", "optimst"], "optimist")],
)
def test_bad_roles_are_refused(roles, cause):
    with pytest.raises(InputError, match=cause):
        resolve_config({"game": "chess"}, {"population.roles": roles})
