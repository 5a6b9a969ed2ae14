"""Random games, played by our rules and by python-chess side by side."""

import numpy as np
import pytest

from league_envs import TERMINAL, make_game

chess = pytest.importorskip("chess")


def random_game(spec, seed, max_plies=400, repeat=0.0):
    """Yield (state, board) at each ply. `repeat` is how often a side takes its last move back."""
    game, rng = make_game(spec), np.random.default_rng(seed)
    state, board = game.initial()[0], chess.Board()
    if spec == "chess960":
        number = int(rng.integers(960))
        state, board = game.after(state, number), chess.Board.from_chess960_pos(number)
    for _ in range(max_plies):
        yield state, board
        if game.player(state[None])[0] == TERMINAL:
            return
        move = _choose(board, rng, repeat)
        state = game.after(state, game.parse_move(state, board.uci(move)))
        board.push(move)


def _choose(board, rng, repeat):
    moves = list(board.legal_moves)
    rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
    if rare and rng.random() < 0.5:
        moves = rare
    elif len(board.move_stack) > 1 and rng.random() < repeat:
        last = board.move_stack[-2]
        back = chess.Move(last.to_square, last.from_square)
        moves = [back] if back in moves else moves
    return moves[rng.integers(len(moves))]
