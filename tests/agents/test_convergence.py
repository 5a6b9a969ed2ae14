"""What a league plays agrees with its own values, for every hand that it could hold."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import league
from league.agents.requests import Position, Turn, read_question
from league.recipes.presets import builtin_path
from league.recipes.registry import agent_for
from league.search.gtcfr.beliefs import Roots
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.resolving import compose_policy
from league.search.gtcfr.search import GTCFR
from league.storage.league_file import read_league
from league_envs.core.game import CHANCE, PAD, TERMINAL
from league_envs.games.holdem.betting import CALL
from support.gtcfr import Ignorant, public_tree

ROYAL_BOARD = "r300c/AsKsQs/cc/Js/cc/Ts/r20000"
CANNOT_LOSE = [
    (ROYAL_BOARD, "7h6h"),
    ("cc/AsKsQs/cc/Js/cc/Ts/r217", "3d2c"),
    ("cc/AsKsQs/r9000", "JsTs"),
    ("cc/7s7d7h/cc/7c/r15000", "As2d"),
    ("r250r777c/9c8c2d/cc/7c/cr1000r3333", "JcTc"),
]


@pytest.fixture(scope="module")
def holdem():
    return agent_for(read_league(builtin_path("holdem")))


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
                if game.name == "holdem":  # A call, or a bet of any size, mostly a small one
                    bet = legal[int((len(legal) - 1) * rng.random() ** 4)]
                    legal = [CALL, bet]
            branches += (int(rng.choice(legal)),)
            state = game.after(state, branches[-1])
    return found[:count]


@pytest.mark.parametrize(("name", "count"), [("holdem", 12), ("leduc", 40), ("liars-dice", 30)])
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


@pytest.mark.parametrize(
    ("moves", "hand"),
    [("r20000", "AsKd"), ("r300c/Kh8d3c/cr600r20000", "AsAd"), ("r300r20000", "QsQd")],
)
def test_strong_hands_call_an_all_in(moves, hand):
    advice = league.load("builtin:holdem").advise(moves, hand=hand)
    assert {c.move: c.probability for c in advice.candidates}["c"] > 0.98


@pytest.mark.parametrize(("moves", "hand"), CANNOT_LOSE)
def test_a_hand_that_cannot_lose_never_folds(holdem, moves, hand):
    position = read_question(holdem.game, None, moves, hand)
    for member, simulations in (0, 64), (1, 8), (2, 1):
        (decision,) = holdem.solve([position], [member], simulations)
        assert decision.policy[position.private, holdem.game.fold_action] == 0


def test_a_match_plays_the_strategy_that_advice_gives(holdem):
    """ACPC and Slumbot seat this same mover."""
    state, branches, private = read_question(holdem.game, None, ROYAL_BOARD, "7h6h")
    mover = holdem.mover(8, None, None, np.random.default_rng(0))
    (move,) = mover([Turn(None, branches, state, 1, private, [0, 1])])
    assert move == 1 and not move.strategy[0].any()


def test_the_updates_themselves_outweigh_a_confident_prior_before_a_huge_bet(holdem):
    rules = holdem.rules
    evaluator = Ignorant(rules)
    even = evaluator.logits
    evaluator.logits = lambda queries: even(queries) + 8 * (np.arange(6, dtype=np.float32) == 0)
    roots = Roots.fresh(rules, holdem.game.replay(moves=ROYAL_BOARD)[None])
    solution = GTCFR(rules, evaluator, GTCFRConfig(prior_weight=1000)).search(roots, 64)
    assert solution.policy[0, :, rules.fold_action].max() < 0.002


def test_leduc_is_no_more_exploitable_than_the_10_mbb_that_it_was():
    agent, tree = agent_for(read_league(builtin_path("leduc"))), public_tree("leduc")
    assert tree.exploitability(compose_policy(agent.search, tree, (0, 0), 300)) < 0.0094


def test_a_search_uses_one_blas_thread_and_leaves_the_caller_s_setting(holdem, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen, evs = set(), holdem.search.evaluator.evs
    spy = lambda queries: seen.update(threads()) or evs(queries)  # noqa: E731
    monkeypatch.setattr(holdem.search.evaluator, "evs", spy)
    with threadpool_limits(2, "blas"):
        before = threads()
        holdem.solve([read_question(holdem.game, None, "", "AsKd")], [0], 1)
        assert (seen, threads()) == ({1}, before)
