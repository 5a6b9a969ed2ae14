"""What a league plays agrees with its own values, for every hand that it could hold."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from league.agents.requests import Position, read_question
from league.recipes.presets import builtin_path
from league.recipes.registry import agent_for
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.resolving import compose_policy
from league.search.gtcfr.search import GTCFR
from league.storage.league_file import read_league
from league_envs import make_game
from league_envs.core.game import CHANCE, PAD, TERMINAL
from support.gtcfr import Ignorant, public_tree


def random_decisions(agent, count, seed):
    """Both sides move at random, so most of these are off the league's path."""
    game, rng, found = agent.game, np.random.default_rng(seed), []
    while len(found) < count:
        state, branches = game.initial()[0], ()
        while (player := game.player(state[None])[0]) != TERMINAL:
            legal = game.legal(state[None])[0]
            legal = legal[legal != PAD]
            if player != CHANCE:
                found.append(Position(state, branches, 0))
            branches += (int(rng.choice(legal)),)
            state = game.after(state, branches[-1])
    return found[:count]


@pytest.mark.parametrize(("name", "count"), [("leduc", 40), ("liars-dice", 30)])
@pytest.mark.parametrize("member", [0, 1])
def test_no_hand_has_2_percent_on_moves_that_lose_a_tenth(name, count, member, fixtures):
    is_shipped = name != "liars-dice"
    path = builtin_path(name) if is_shipped else fixtures / "leagues/liars-dice-trained.safetensors"
    agent = agent_for(read_league(path))
    game, positions = agent.game, random_decisions(agent, count, seed=member)
    decisions = agent.solve(positions, [member % agent.league.members] * count, 32)
    for (state, _, _), decision in zip(positions, decisions, strict=True):
        hands = game.possible(state[None])[0, game.player(state[None])[0]]
        actions = list(agent.rules.private_actions(state, hands.argmax()).values())
        shares = decision.policy[hands][:, actions]
        values = decision.action_values[hands][:, actions]
        tenth = 0.1 * min(game.pot(state[None])[0], game.at_stake(state[None])[0])
        is_blunder = values.max(axis=1, keepdims=True) - values >= tenth
        np.testing.assert_allclose(shares.sum(axis=1), 1)
        assert (shares * is_blunder).sum(axis=1).max() < 0.02


def test_the_updates_themselves_outweigh_a_confident_prior():
    game = make_game("kuhn")
    evaluator = Ignorant(game)
    even = evaluator.logits
    evaluator.logits = lambda queries: even(queries) + 8 * (np.arange(3, dtype=np.float32) == 0)
    roots = Roots.fresh(game, game.replay(moves="r")[None])
    solution = GTCFR(game, evaluator, GTCFRConfig(prior_weight=1000)).search(roots, 64)
    assert solution.policy[0, game.parse_private(roots.states[0], 1, "K"), game.fold_action] < 0.002


def test_leduc_is_no_more_exploitable_than_the_10_mbb_that_it_was():
    agent, tree = agent_for(read_league(builtin_path("leduc"))), public_tree("leduc")
    assert tree.exploitability(compose_policy(agent.search, tree, (0, 0), 300)) < 0.0094


def test_a_search_uses_one_blas_thread_and_leaves_the_caller_s_setting(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    agent = agent_for(read_league(builtin_path("leduc")))
    seen, evs = set(), agent.search.evaluator.evs
    spy = lambda queries: seen.update(threads()) or evs(queries)  # noqa: E731
    monkeypatch.setattr(agent.search.evaluator, "evs", spy)
    with threadpool_limits(2, "blas"):
        before = threads()
        agent.solve([read_question(agent.game, None, "", "Ks")], [0], 1)
        assert (seen, threads()) == ({1}, before)
