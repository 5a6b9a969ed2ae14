"""Rounds in one kernel against their slow twin, the same rounds driven from Python."""

import numpy as np
import pytest
from scipy.special import softmax as slow_softmax

from league.api.loading import open_league
from league.nets.sparse.evaluator import SparseEvaluator
from league.recipes.registry import agent_for
from league.search.config import SearchConfig
from league.search.mcts.forest import Forest
from league.search.mcts.softmax import softmax, take_logarithms
from league_base.jit import kernel
from league_envs import make_game
from league_envs.games.connect_four.game import ConnectFour
from support.leagues import random_states


@pytest.fixture(params=["connect-four", "chess-alphazero", "go-9x9"])
def agent(request):
    return agent_for(open_league(f"builtin:{request.param}"))


def both_ways(monkeypatch, search):
    with monkeypatch.context() as patch:
        patch.delattr(Forest, "_run_rounds")
        compiled = search()
    monkeypatch.setattr(SparseEvaluator, "compiled_team_rounds", lambda *_: None)
    return compiled, search()


@pytest.mark.parametrize("member", [None, 2])
def test_advice_is_the_same(agent, member, monkeypatch):
    states = np.concatenate([random_states(agent.game, 6, plies) for plies in (2, 20)])

    def search():
        found = agent.begin_search(states, member=member).decide(700)
        return found.roots[:-1], found.spent

    np.testing.assert_equal(*both_ways(monkeypatch, search))


def test_self_plays_search_is_the_same(agent, monkeypatch):
    states = random_states(agent.game, 70, 10)
    members = np.arange(len(states), dtype=np.int32) % 4

    def search():
        forest = Forest(agent.game, states, members, agent.evaluator, SearchConfig())
        noise = np.random.default_rng(0).gumbel(size=(len(states), forest.width))
        return forest.run_gumbel(24, noise, SearchConfig()), forest.roots()[:-1]

    np.testing.assert_equal(*both_ways(monkeypatch, search))


def test_gos_counts_are_the_same_near_the_end_of_a_persons_game(monkeypatch):
    agent = agent_for(open_league("builtin:go-9x9"))
    state = agent.game.replay(None, "E5 C3 G7 pass")[None]
    search = lambda: agent.begin_search(state).decide(300).roots[:-1]  # noqa: E731
    np.testing.assert_equal(*both_ways(monkeypatch, search))


def test_a_game_whose_methods_may_differ_gets_no_kernels():
    class Changed(ConnectFour):
        pass

    others = Changed(), make_game("chess960"), make_game("chess").with_features(2)
    assert [game.batch_rules() for game in others] == [None] * 3


@kernel
def log_softmax(logits, count, sharpness):
    softmax(logits, count, sharpness)
    probabilities = logits.copy()
    take_logarithms(logits, count)
    return probabilities


@pytest.mark.parametrize("count", [1, 7, 16, 17, 82])
def test_softmax_equals_scipys_and_touches_nothing_else(count):
    given = np.random.default_rng(count).normal(0, 6, 100).astype(np.float32)
    logits, slow = given.copy(), slow_softmax(0.7 * given[:count].astype(float))
    np.testing.assert_allclose(log_softmax(logits, count, np.float32(0.7))[:count], slow, 2e-5)
    np.testing.assert_allclose(logits[:count], np.log(slow), atol=2e-5)
    assert (logits[count:] == given[count:]).all()
