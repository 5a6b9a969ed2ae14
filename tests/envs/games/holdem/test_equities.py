"""Exact equities, against counting every pair and against published figures."""

import numpy as np
import pytest

from league_envs.games.holdem import equities, suits
from league_envs.games.holdem.buckets import buckets_of, runouts
from league_envs.games.holdem.cards import HAND_BITS, HANDS, bits_of, parse_cards
from league_envs.games.holdem.equities import POTENTIALS, completions, matchups_on, potential_on
from league_envs.games.holdem.evaluator import strengths
from league_envs.games.holdem.ranges import parse_range
from support.holdem import APART, GAME, hand

SOME = np.arange(0, HANDS, 53)


def slow_wins(boards):
    """[SOME, H] wins less losses, and the boards on which each pair meets."""
    wins, meetings = np.zeros((2, len(SOME), HANDS))
    for full in boards:
        power, is_live = strengths(HAND_BITS | full), HAND_BITS & full == 0
        meets = APART[SOME] * is_live * is_live[SOME, None]
        wins, meetings = wins + np.sign(power[SOME, None] - power) * meets, meetings + meets
    return wins, meetings


@pytest.mark.parametrize("cards", ["9s8s8d", "AsKd7h6h", "AsKd7h6h2s"])
def test_an_all_in_is_the_sum_over_all_pairs_and_runouts(cards):
    board, rng = bits_of(parse_cards(cards)), np.random.default_rng(0)
    wins, meetings = slow_wins(completions(board))
    reach = rng.random((8, HANDS)) * (rng.random((8, HANDS)) < np.geomspace(0.002, 1, 8)[:, None])
    slow = wins / np.maximum(meetings, 1)
    found = matchups_on(board).against(reach.astype(np.float32))
    np.testing.assert_allclose(found[:, SOME], reach @ slow.T, atol=2e-3)
    buckets = buckets_of(board, 48, 1176)
    members = (buckets.group == np.arange(48)[:, None]) & (HAND_BITS & board == 0)
    edge = members @ slow.T / members.sum(axis=1).clip(1)[:, None]
    np.testing.assert_allclose(buckets.edge[:, SOME], edge, atol=1e-5)


@pytest.mark.parametrize(
    ("cards", "against", "equity"),
    [
        ("AsAd", "random", 0.8520),
        ("AsKs", "random", 0.6704),
        ("7s2d", "random", 0.3458),
        ("3s2d", "random", 0.3230),
        ("AsAd", "KK", 0.8195),
        ("QsQd", "AKs", 0.5395),
    ],
)
def test_an_all_in_before_the_flop_has_the_published_equity(cards, against, equity):
    reach = parse_range(against)
    won = matchups_on(0).against(reach[None].astype(np.float32))[0, hand(cards)]
    assert 0.5 + won / (APART[hand(cards)] @ reach) / 2 == pytest.approx(equity, abs=1e-4)


@pytest.mark.extended
def test_the_shipped_table_is_what_counting_every_board_gives():
    with np.load(equities.PREFLOP_TABLE) as stored:
        np.testing.assert_equal(dict(stored), equities.count_preflop())


def test_potential_is_how_often_a_hand_ends_among_the_best():
    board = bits_of(parse_cards("AsKs7h6h"))
    within, seen = np.zeros((len(POTENTIALS), len(SOME))), np.zeros(len(SOME))
    for full in completions(board):
        power, is_live = strengths(HAND_BITS | full), HAND_BITS & full == 0
        ahead = (np.sign(power[is_live] - power[SOME, None]).mean(axis=1) + 1) / 2
        within += (ahead <= POTENTIALS[:, None]) * is_live[SOME]
        seen += is_live[SOME]
    np.testing.assert_allclose(potential_on(board)[:, SOME], within / seen.clip(1), atol=1e-6)


def test_a_sample_of_a_flop_s_runouts_holds_every_card_as_often():
    board = bits_of(parse_cards("9s8s8d"))
    counts = [(runouts(board, 98) >> bit & 1).sum() for bit in range(64) if not board >> bit & 1]
    assert set(counts) == {0, 4}


@pytest.mark.parametrize("seed", range(5))
def test_a_canonical_history_begins_as_that_of_its_earlier_rounds(seed):
    rng = np.random.default_rng(seed)
    board = [GAME.format_move(None, 2 + card) for card in rng.permutation(20)[:5]]
    _, branches = GAME.history(None, GAME.with_board("cc/cc/cc/c", "".join(board)))
    whole, hands = suits.canonical(branches)
    assert all(suits.canonical(branches[:n])[0] == whole[:n] for n in (2, 5, 8, 11))
    real, renamed = (bits_of(b - 2 for b in each if b > 1) for each in (branches, whole))
    is_live = HAND_BITS & real == 0
    powers = strengths(HAND_BITS[is_live] | real), strengths(HAND_BITS[hands[is_live]] | renamed)
    np.testing.assert_equal(*powers)
