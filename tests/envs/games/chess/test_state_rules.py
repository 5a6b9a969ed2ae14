"""Chess's one-state rules against python-chess."""

import chess
import numpy as np
import pytest
from numba import njit

from league.nets.accumulator.inputs import encode
from league_envs import make_game
from league_envs.core.state_rules import ACTION, RANK_SHIFT, THREAT
from support.alphabeta import random_states

UNITS = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


@njit
def listed(rules, state):
    """The moves, and whether each loses nothing by exchanges."""
    node, found = np.zeros(rules.width, np.int64), np.zeros(512, np.int32)
    rules.load(state, node)
    found = found[: rules.moves(node, found, rules.moves(node, found, 0, True), False)]
    return found, [rules.is_sound(node, np.int64(move), 0) for move in found]


def exchange(board, square):
    """What the mover gains by capturing there with its least piece, again and again."""
    takers = board.attackers(board.turn, square)
    if not takers:
        return 0
    origin, later = min(takers, key=board.piece_type_at), board.copy(stack=False)
    later.set_piece_at(square, later.remove_piece_at(origin))
    later.turn = not board.turn
    return max(0, UNITS.get(board.piece_type_at(square), 99) - exchange(later, square))


@pytest.mark.parametrize("name", ["chess", "chess960"])
def test_moves_and_their_hints(name):
    game, threats = make_game(name), 0
    for state in random_states(game, 6, 150, seed=4):
        board = chess.Board(game.format_position(state), chess960=name == "chess960")
        moves, is_sound = listed(game.state_rules(), state)
        names = [game.format_move(state, move & ACTION) for move in moves.tolist()]
        assert sorted(names) == sorted(move.uci() for move in board.legal_moves)
        for hinted, sound, move in zip(moves, is_sound, map(board.parse_uci, names), strict=True):
            is_forcing = move.promotion == chess.QUEEN or (
                board.is_capture(move) and not move.promotion
            )
            assert bool(hinted >> RANK_SHIFT & 15) == is_forcing
            threats += bool(hinted & THREAT)
            assert board.gives_check(move) or not hinted & THREAT
            is_plain = not (move.promotion or board.is_castling(move))
            if is_plain and move.to_square != board.ep_square:
                gain = UNITS.get(board.piece_type_at(move.to_square), 0)
                board.push(move)
                assert sound == (gain >= exchange(board, move.to_square)), board.fen()
                board.pop()
    assert threats > 100


def test_the_network_is_told_where_pieces_stand_and_nothing_of_their_worth():
    game = make_game("chess")
    rules, states = game.state_rules(), np.stack(random_states(game, 2, 80, seed=6))
    for state, planes in zip(states, encode(rules, states)["planes"], strict=True):
        board = chess.Board(game.format_position(state))
        kinds = [(kind, side) for side in chess.COLORS for kind in chess.PIECE_TYPES]
        assert planes.view(np.uint64).tolist() == [board.pieces_mask(*kind) for kind in kinds]
    assert (np.sort(rules.views, axis=1) == np.arange(768)).all()
    by_piece = rules.factors.reshape(12, 64, -1)
    assert (by_piece - by_piece[:, :1, :1] == by_piece[0]).all()
