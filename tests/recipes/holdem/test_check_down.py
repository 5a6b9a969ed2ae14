"""Hold'em's values skip the sum over the cards of a deal, so they must be that sum in the mean."""

import numpy as np
import pytest

import league
from league.evaluation.aivat import Values
from league.evaluation.matches.live import LiveGame
from league.evaluation.matches.openings import START
from league.recipes.holdem.check_down import HoldemCheckDown
from league.recipes.holdem.players import RandomBettor
from league_envs import make_game

GAME = make_game("holdem")


def expected(moves, reach, seed, mean_of=HoldemCheckDown.total_after_deal):
    state, values = GAME.replay(moves=moves), HoldemCheckDown(GAME, np.random.default_rng(seed))
    reach = reach * GAME.possible(state[None])[0]
    deals = reach[0] @ GAME.compatible(state[None], reach[None])[0, 0]
    return mean_of(values, state, reach) / deals


def holding(*hands):
    return np.eye(1326)[[GAME.parse_private(GAME.initial()[0], 0, hand) for hand in hands]]


def test_the_value_before_the_river_is_the_mean_of_those_after_it():
    reach = np.random.default_rng(0).random((2, 1326)) ** 40
    moves = "r300c/Qh9s4d/cc/2h/r900c"
    by_card = expected(moves, reach, 0, Values.total_after_deal)
    assert expected(moves, reach, 1) == pytest.approx(by_card, rel=1e-6) and abs(by_card) > 1


def test_sampled_run_outs_are_right_in_the_mean():
    reach, moves = holding("QsJs", "AhKh"), "cc/Qh9h4d/cc"
    sampled = [expected(moves, reach, seed) for seed in range(60)]
    by_card = expected(moves, reach, 0, Values.total_after_deal)
    assert np.mean(sampled) == pytest.approx(by_card, abs=3 * np.std(sampled) / 60**0.5)
    # Aces have 81.26% against kings of the other suits.
    shares = [expected("r20000c", holding("AsAh", "KdKc"), seed) / 20000 for seed in range(12)]
    assert np.mean(shares) == pytest.approx(2 * 0.8126 - 1, abs=0.03)


def test_random_tells_one_size_of_raise_whatever_it_draws():
    turn = LiveGame(GAME, 0, START, [0]).turn()
    moves = RandomBettor(np.random.default_rng(0)).choose([turn] * 900)
    assert all(move in move.strategy and len(move.strategy) == 3 for move in moves)
    assert {share[0] for share in moves[0].strategy.values()} == {1 / 3}
    unused = [max(move.strategy) for move in moves if move != max(move.strategy)]
    assert np.mean(unused) == pytest.approx(np.mean(turn.actions), rel=0.1)


def test_a_hold_em_match_has_an_aivat_figure_in_milli_big_blinds():
    result = league.match("builtin:holdem", "call", games=4, simulations=2)["aivat"]
    assert result["mbb_per_hand"] == pytest.approx(10 * result["payoff"])
    assert result["mbb_interval"][0] < result["mbb_per_hand"] < result["mbb_interval"][1]
