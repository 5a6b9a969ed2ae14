"""Several leagues as one team."""

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.nets.weights import weights_of
from league.population.league import League
from league.recipes.presets import resolve_config
from league.recipes.registry import agent_for, recipe_for
from league.search.gtcfr.evaluator import Queries
from league.training.recipe import seeded_network
from support.leagues import random_states


def untrained(**overrides):
    config = resolve_config({"game": "tic-tac-toe"}, overrides)
    weights = weights_of(seeded_network(recipe_for(config), config.seed))
    return league.LoadedLeague(League(config, weights))


@pytest.fixture(scope="module")
def parts():
    return [
        untrained(population={"members": 2}, network={"width": 32}),
        untrained(population={"members": 1}, network={"body": "mlp", "width": 16}, seed=1),
        untrained(population={"members": 2}, network={"head_width": 16, "draws": True}, seed=2),
    ]


def test_each_member_is_what_it_was_whatever_the_bodies(parts, tmp_path):
    league.join(league.join(*parts[:2]), parts[2], out=tmp_path / "team.safetensors")
    team = league.load(tmp_path / "team.safetensors")
    own = [(part, member) for part in parts for member in range(part.members)]
    assert team.members == len(own)
    agent = agent_for(open_league(team))
    states = random_states(agent.game, 20, 3)
    priors = agent.network.policies(states)
    for number, (part, member) in enumerate(own):
        alone = agent_for(open_league(part)).network.policies(states)[:, [member]]
        np.testing.assert_allclose(priors[:, number], alone[:, 0], atol=1e-5)
        was, now = (
            t.advise("5", member=m, simulations=20) for t, m in [own[number], (team, number)]
        )
        assert (now.move, now.value) == (was.move, pytest.approx(was.value, abs=1e-4))


def test_a_joined_league_serves_the_other_commands(parts, cli, tmp_path):
    files = [league.export(part, tmp_path / f"{at}.safetensors") for at, part in enumerate(parts)]
    out = tmp_path / "team.safetensors"
    assert cli("join", *files, "--out", out, "--json").json["members"] == 5
    for rule in "joint", "lcb":
        assert cli("advise", out, "--moves", "1425", "--rule", rule, "--json").json["move"] == "3"
    assert len(cli("puzzles", out, "--limit", 5, "--json").json["solved"]["members"]) == 5
    assert (
        cli("match", out, "random", "--games", 4, "--simulations", 9, "--json").json["games"] == 4
    )
    assert cli("export", out, tmp_path / "half.safetensors", "--half").code == 0
    assert "exists" in cli("join", *files, "--out", out).refusal
    refusal = cli("train", "tic-tac-toe", "--from", out, "--out", tmp_path / "run").refusal
    assert "joined from several networks" in refusal


def test_members_of_a_hidden_game_keep_their_strategies(fixtures):
    trained = league.load(fixtures / "runs/kuhn-v1/league.safetensors")
    team = league.join(trained, "untrained:kuhn", trained)
    alone, joined = (agent_for(open_league(each)).search for each in (trained, team))
    count, offset = 2 * trained.members, team.members - trained.members
    np.testing.assert_array_equal(joined.tilts[offset:], alone.tilts)
    game, members = alone.game, np.arange(count, dtype=np.int32) // 2
    states, beliefs = game.initial(count), np.random.default_rng(0).dirichlet([1] * 3, (count, 2))
    public = states, game.player(states), game.observe(states), game.at_stake(states)
    queries = Queries(*public, members, beliefs, game.compatible(states, beliefs))
    mixed = queries._replace(members=members + np.resize(np.int32([offset, 0]), count))
    for method in "evs", "logits":
        was, now = (
            getattr(alone.evaluator, method)(queries),
            getattr(joined.evaluator, method)(mixed),
        )
        np.testing.assert_allclose(now, was, atol=1e-5)
    was, now = trained.advise(hand="K", member=1), team.advise(hand="K", member=offset + 1)
    assert now.value == pytest.approx(was.value, abs=1e-6)
    assert league.exploit(team, simulations=8).exploitability >= 0


def test_leagues_of_two_games_are_refused(cli, tmp_path):
    arguments = "join", "untrained:kuhn", "untrained:leduc", "--out", tmp_path / "x.safetensors"
    assert "not of kuhn and leduc" in cli(*arguments).refusal


def test_a_stored_joined_league_opens_whole(fixtures):
    """It is the version 1 run of tic-tac-toe, joined with itself."""
    part = league.load(fixtures / "runs/tic-tac-toe-v1/league.safetensors")
    team = league.load(fixtures / "leagues/joined-v2.safetensors")
    assert team.members == 2 * part.members
    was = part.advise(member=1, simulations=600, search=team._league.config.play.model_dump())
    now = team.advise(member=part.members + 1, simulations=600)
    assert (now.move, now.value) == (was.move, pytest.approx(was.value, abs=0.02))
