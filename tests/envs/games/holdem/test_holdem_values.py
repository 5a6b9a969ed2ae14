from itertools import combinations

import numpy as np
import pytest
from pokerkit import StandardHighHand

from league_envs import make_game
from league_envs.games.holdem.cards import (
    CARD_BITS,
    HAND_BITS,
    HANDS,
    bits_of,
    format_cards,
    parse_cards,
)
from league_envs.games.holdem.endings import summed_showdowns
from league_envs.games.holdem.evaluator import CATEGORY_SHIFT, rank_hands, strengths

DISJOINT = HAND_BITS[:, None] & HAND_BITS == 0
# Drawn from few ranks or few suits, hands often fall in the rare categories.
DECKS = [range(52), range(32, 52), [*range(20), *range(48, 52)], range(0, 52, 2)]


def seven_card_hands(count):
    rng = np.random.default_rng(0)
    return np.array([rng.choice(deck, 7, replace=False) for deck in DECKS for _ in range(count)])


def test_all_five_card_hands_fall_into_the_known_classes():
    sets = [np.zeros(1, np.int64)] + [np.zeros(0, np.int64)] * 5  # by their number of cards
    for bit in CARD_BITS:
        sets[1:] = [np.concatenate([sets[n + 1], sets[n] | bit]) for n in range(5)]
    classes, counts = np.unique(strengths(sets[5]), return_counts=True)
    categories = classes >> CATEGORY_SHIFT
    assert (counts.sum(), len(classes)) == (2_598_960, 7462)
    assert np.bincount(categories).tolist() == [1277, 2860, 858, 858, 10, 1277, 156, 156, 10]
    hands = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5108, 3744, 624, 40]
    assert np.bincount(categories, counts).tolist() == hands


def test_seven_cards_are_as_strong_as_their_best_five():
    bits = CARD_BITS[seven_card_hands(2500)]
    fives = bits[:, list(combinations(range(7), 5))].sum(axis=2)
    best = strengths(fives.ravel()).reshape(fives.shape).max(axis=1)
    np.testing.assert_array_equal(strengths(bits.sum(axis=1)), best)
    assert set(best >> CATEGORY_SHIFT) == set(range(9))


def test_seven_cards_are_ordered_as_pokerkit_orders_them():
    hands = seven_card_hands(150)
    theirs = [StandardHighHand.from_game(format_cards(hand)).entry.index for hand in hands]
    ours = strengths(CARD_BITS[hands].sum(axis=1))
    np.testing.assert_array_equal(*(np.unique(x, return_inverse=True)[1] for x in (ours, theirs)))


def meetings(board):
    is_live = HAND_BITS & board == 0
    return DISJOINT & is_live & is_live[:, None]


def outcomes(board):
    ranks = strengths(np.where(HAND_BITS & board, 0, HAND_BITS) | board)
    return np.sign(ranks[:, None] - ranks) * meetings(board)


@pytest.mark.parametrize(
    ("bets", "board", "first_wins"),
    [
        ("f", "", 50),
        ("r300f", "", -100),
        ("r300c/r700r2000f", "AsKd2c", -700),
        ("cc/cc/cc/r200f", "7h7d7c2s2h", 100),
        ("r300c/cc/cc/r800c", "AsKd2c9h9d", 800),
        ("cc/cc/cc/cc", "AsKsQsJsTs", 100),
        ("r9000c///", "2h3h4h5c9h", 5000),
    ],
)
def test_linear_time_values_equal_the_quadratic_sums(bets, board, first_wins):
    game, bits = make_game("holdem:stack=5000/9000"), bits_of(parse_cards(board))
    states = game.replay(moves=game.with_board(bets, board))[None]
    reach = np.random.default_rng(0).random((1, 2, HANDS)) ** 8
    matrix = first_wins * (meetings(bits) if bets.endswith("f") else outcomes(bits))
    expected = [matrix @ reach[0, 1], -reach[0, 0] @ matrix]
    np.testing.assert_allclose(game.terminal_values(states, reach)[0], expected, atol=1e-6)
    opposing = reach[0, ::-1] @ meetings(bits)
    np.testing.assert_allclose(game.compatible(states, reach)[0], opposing, atol=1e-9)


def test_showdowns_summed_over_boards_equal_the_quadratic_sums():
    boards = np.array([bits_of(parse_cards(f"AsKd2c9h{river}")) for river in ("2d", "Qs", "9c")])
    reach = np.random.default_rng(0).random((2, HANDS))
    expected = reach[::-1] @ sum(map(outcomes, boards)).T
    np.testing.assert_allclose(summed_showdowns(rank_hands(boards), reach), expected, atol=1e-8)
