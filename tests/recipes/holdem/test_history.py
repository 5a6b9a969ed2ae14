import numpy as np
import pytest

from league.recipes.holdem.history import History, in_acpc, question_in_acpc
from league.recipes.holdem.reached_spot import format_range
from league_envs import InputError, make_game
from league_envs.games.holdem.cards import CLASS_OF_HAND, HAND_BITS, HANDS, bits_of, parse_cards
from league_envs.games.holdem.ranges import parse_range

GAME = make_game("holdem:stack=10000")


@pytest.mark.parametrize(
    ("words", "acpc"),
    [
        ("raise 2.5, call / check, bet 33%, raise to 6bb", "r250 call check r415 r850"),
        ("Raise 2.5 BB; raise 4x; all in; ALL-IN", "r250r1000r10000c"),
        ("r300 c / bet 50% pot, raise 100%", "r300c/r600r1800"),
        (
            "raise 3 call Qh 9s 4d bet 2 call 2c bet 2 raise 3x",
            "r300 call Qh9s4d r500 call 2c r700 r1100",
        ),
        ("limp, jam", "c r10000"),
        (["raise 2", "allin"], "r200r10000"),
    ],
)
def test_words_are_read_as_acpc(words, acpc):
    assert GAME.split_moves(in_acpc(GAME, words)) == GAME.split_moves(acpc)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("raise 250", "'raise 250', is illegal: here a raise is to at least 2 bb and at most 100"),
        ("cc bet 10%", "move 3, 'bet 10%', is illegal: here a bet is at least 1 bb"),
        ("cc bet 3x", "no bet to multiply"),
        ("raise 2,5", "move 2, '5', is illegal"),
        ("all in, raise 3x", "so fold or call"),
        ("r2.5", "'r2.5', is illegal: give big blinds as in raise 2.5"),
        ("cc, bet", "'bet', is illegal: give big blinds"),
        ("raise 3, limp", "first move"),
        ("fold, raise 3", "already over"),
    ],
)
def test_words_that_are_no_legal_move_are_refused(words, message):
    with pytest.raises(InputError, match=message):
        in_acpc(GAME, words)


def test_allowed_moves_are_each_read_at_the_decision():
    _, allowed = question_in_acpc(GAME, "raise 2.5 call", "Qh9s4d", ["c", "bet 50%", "all in"])
    assert GAME.split_moves(allowed) == ["c", "r500", "r10000"]


@pytest.mark.parametrize("seed", range(5))
def test_a_bet_is_read_back_from_its_label(seed):
    rng, moves = np.random.default_rng(seed), ["r200", "c", "Qh", "9s", "4d"]
    while (hand := History(GAME, moves)).mover >= 0 and hand.behind(1 - hand.mover):
        least, most = GAME.view(hand.state)["raises"]
        moves.append(f"r{rng.integers(least, min(most, 2 * least) + 1)}")
        words = hand.label(moves[-1]).partition(" (")[0].partition(" for")[0]
        assert hand.in_acpc(words).strip() == moves[-1]
    assert len(moves) > 7


def test_a_hand_is_told_street_by_street():
    assert History(GAME, "r250c/cr415c/", "Qh9s4d2c").streets() == [
        "Preflop: SB raises to 2.5 bb, BB calls 1.5 bb",
        "Flop Qh 9s 4d: BB checks, SB bets 1.65 bb (33% pot), BB calls 1.65 bb",
        "Turn Qh 9s 4d 2c",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_range_is_read_back_from_its_text(seed):
    rng, is_live = np.random.default_rng(seed), HAND_BITS & bits_of(parse_cards("Qh9s4d2c")) == 0
    by_class = rng.choice([0, 1, 0.75, 1e-7], 169)[CLASS_OF_HAND]
    weights = np.where(CLASS_OF_HAND % 2, by_class, 10 ** rng.uniform(-7, 0, HANDS)) * is_live
    read = parse_range(format_range(weights / 1326, is_live)) * is_live
    assert read == pytest.approx(weights, rel=5e-3, abs=1e-5)
