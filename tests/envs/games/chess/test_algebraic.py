import pytest

from league_envs import make_game
from support.chess_games import chess, random_game

CROWDED = "1k6/4P3/8/8/Q2Q4/8/Q7/R3K2R w KQ - 0 1"


def assert_same(game, state, board):
    assert game.common_names(state) == [
        board.san(board.parse_uci(m)) for m in game.legal_moves(state)
    ]


@pytest.mark.parametrize("name", ["chess", "chess960"])
def test_san_equals_python_chesss(name):
    game = make_game(name)
    for seed in range(3):
        for state, board in random_game(name, seed, 150):
            assert_same(game, state, board)


def test_three_queens_a_promotion_and_castling():
    game = make_game("chess")
    assert_same(game, game.parse_position(CROWDED), chess.Board(CROWDED))
