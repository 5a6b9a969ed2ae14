from collections import Counter

import numpy as np
import pytest

from league_envs import CHANCE, TERMINAL, InputError, make_game
from league_envs.core.perft import perft
from support.chess_games import chess, random_game

CHESS = make_game("chess")
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def is_over(state):
    return CHESS.player(state[None])[0] == TERMINAL


@pytest.mark.parametrize(
    ("suite", "spec", "rows"), [("standard", "chess", 128), ("fischer", "chess960", 960)]
)
def test_perft_suites_pass_to_depth_4(public_data, suite, spec, rows):
    game = make_game(spec)
    lines = (public_data / "chess-perft" / f"{suite}.epd").read_text().splitlines()
    assert len(lines) == rows
    for line in lines:
        fen, *counts = line.split(";")
        state = game.parse_position(fen)
        for depth, paths in (count.split() for count in counts):
            if int(depth[1:]) <= 4:
                assert game.count_paths(state, int(depth[1:])) == int(paths), line


def test_batched_rules_count_the_published_paths():
    assert perft(CHESS, CHESS.initial(), 4) == 197_281
    assert perft(CHESS, CHESS.parse_position(KIWIPETE)[None], 3) == 97_862


def ending(board):
    if outcome := board.outcome():
        return outcome.termination.name
    return "FIFTY" if board.is_fifty_moves() else "THREEFOLD" if board.is_repetition(3) else None


@pytest.mark.parametrize("spec", ["chess", "chess960"])
def test_moves_and_results_agree_with_python_chess(spec):
    game, endings = make_game(spec), Counter()
    for seed in range(24):
        for state, board in random_game(spec, seed, 700, repeat=0.4 * (seed % 4 == 0)):
            assert game.format_position(state) == board.fen()
            if ending(board):
                endings[ending(board)] += 1
                assert is_over(state) and not game.legal_moves(state)
                payoff = {"1-0": 1, "0-1": -1}.get(board.result(), 0)
            else:
                assert set(game.legal_moves(state)) == {board.uci(m) for m in board.legal_moves}
                assert game.player(state[None])[0] == (board.turn == chess.BLACK)
                payoff = 0
            assert game.payoff(state[None])[0] == payoff
    assert {"CHECKMATE", "INSUFFICIENT_MATERIAL", "FIFTY", "THREEFOLD"} <= set(endings)


@pytest.mark.parametrize(
    ("fen", "over"),
    [
        ("7k/5Q2/6K1/8/8/8/8/8 b - -", True),
        ("7k/8/8/8/8/8/8/KN6 w - -", True),
        ("6bk/8/8/8/8/8/8/KB6 w - -", True),
        ("5b1k/8/8/8/8/8/8/KB6 w - -", False),
        ("6nk/8/8/8/8/8/8/KN6 w - -", False),
        ("7k/8/8/8/8/8/8/KNN5 w - -", False),
        ("7k/8/8/8/8/8/8/KR6 w - - 149 90", False),
        ("7k/8/8/8/8/8/8/KR6 w - - 150 90", True),
    ],
)
def test_draws_that_need_no_claim(fen, over):
    state = CHESS.parse_position(fen)
    assert is_over(state) == over == chess.Board(fen).is_game_over()
    assert CHESS.payoff(state[None])[0] == 0


def test_mate_on_the_fiftieth_move_stands():
    state = CHESS.parse_position("7k/8/6K1/8/8/8/8/R7 w - - 99 90")
    moves = CHESS.legal_moves(state)
    children = np.stack([CHESS.after(state, moves[name]) for name in ("a1a8", "a1a7")])
    assert CHESS.player(children).tolist() == [TERMINAL, TERMINAL]
    assert CHESS.payoff(children).tolist() == [1, 0]


def test_a_users_moves_leave_a_threefold_repetition_unclaimed():
    assert len(CHESS.legal_moves(CHESS.replay(None, SHUFFLE * 2))) == 20
    assert len(CHESS.legal_moves(CHESS.replay(None, SHUFFLE * 3))) == 20
    assert is_over(CHESS.replay(None, SHUFFLE * 4))


def test_lost_castling_rights_make_a_position_new():
    state = CHESS.parse_position("4k3/8/8/8/8/8/8/4K2R w K -")
    for ply, name in enumerate(["h1h2", "e8e7", "h2h1", "e7e8"] * 2 + ["h1h2"]):
        assert not is_over(state), ply
        state = CHESS.after(state, CHESS.parse_move(state, name))
    assert is_over(state)


def test_the_most_moves_that_a_game_allows():
    state = CHESS.parse_position("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -")
    assert len(CHESS.legal_moves(state)) == 218


def test_a_board_full_of_queens_is_playable():
    fen = "QQQQQQBk/Q5RB/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - -"
    state = CHESS.parse_position(fen)[None]
    assert len(CHESS.legal_moves(state[0])) == chess.Board(fen).legal_moves.count() > 218
    assert CHESS.patterns(state).max() < CHESS.num_patterns


def test_chess960_deals_each_start_as_python_chess_numbers_it():
    game = make_game("chess960")
    undealt = game.initial(960)
    assert game.player(undealt[:1])[0] == CHANCE
    np.testing.assert_allclose(game.chance(undealt[:1]), 1 / 960)
    dealt = game.step(undealt, game.legal(undealt[:1])[0])
    expected = [chess.Board.from_chess960_pos(number).fen() for number in range(960)]
    assert [game.format_position(state) for state in dealt] == expected
    np.testing.assert_array_equal(make_game("chess960:start=518").initial(), CHESS.initial())
    np.testing.assert_array_equal(game.replay(None, "n518 e4"), CHESS.replay(None, "e4"))


def test_chess960_refuses_a_start_that_does_not_exist():
    with pytest.raises(InputError, match="960"):
        make_game("chess960:start=960")
    with pytest.raises(InputError, match="n0 to n959"):
        make_game("chess960").replay(None, "e2e4")
