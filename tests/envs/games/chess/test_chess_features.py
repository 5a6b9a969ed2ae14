"""The fast feature kernels against slow twins written with python-chess."""

from collections import Counter

import numpy as np
import pytest

from league_envs import make_game
from league_envs.games.chess import move_patterns as mp, patterns as pp
from support.chess_games import chess, random_game

GAME = make_game("chess960:start=518")
US, THEM = chess.WHITE, chess.BLACK
ORDER = {1: 1, 2: 2, 3: 2, 4: 3, 5: 4, 6: 5}  # by python-chess's piece type


@pytest.fixture(scope="module")
def positions():
    """(state, board with the mover as White), from random games."""
    found = []
    for seed in range(8):
        for ply, (state, board) in enumerate(random_game("chess960", seed, 240)):
            if (ply % 5 == 0 or board.has_legal_en_passant()) and GAME.legal_moves(state):
                found.append((state, board.copy(stack=False) if board.turn else board.mirror()))
    return found


def block(patterns, first, end):
    return Counter(int(p - first) for p in patterns if first <= p < end)


def kind(board, square):
    return board.piece_type_at(square) - 1


def first_kind(board, squares):
    return min((kind(board, square) for square in squares), default=6)


def hangs(board, square):
    piece = board.piece_at(square)
    enemies = [ORDER[board.piece_type_at(s)] for s in board.attackers(not piece.color, square)]
    is_undefended = not board.attackers(piece.color, square)
    is_outranked = min(enemies, default=9) < ORDER[piece.piece_type]
    return bool(enemies) and piece.piece_type != chess.KING and (is_undefended or is_outranked)


def replies(board, move):
    after = board.copy(stack=False)
    after.push(move)
    return min(3, after.legal_moves.count()) if after.is_check() else 4


def pieces(board, colour):
    return list(chess.SquareSet(board.occupied_co[colour]))


def check_side(board, patterns):
    mirror = 0 if chess.square_file(board.king(US)) >= 4 else 7
    squares = Counter(64 * kind(board, s) + (s ^ mirror) for s in pieces(board, US))
    assert block(patterns, pp.PIECE_SQUARE, pp.SURPLUS) == squares
    ours, theirs = (Counter(kind(board, s) for s in pieces(board, side)) for side in (US, THEM))
    assert block(patterns, pp.SURPLUS, pp.BISHOP_PAIR) == ours - theirs
    targets = Counter()
    for square in pieces(board, THEM):
        attack, defence = board.attackers(US, square), board.attackers(THEM, square)
        if attack and square != board.king(THEM):
            held = 0 if not defence else 1 + (len(defence) >= len(attack))
            targets[18 * kind(board, square) + 3 * first_kind(board, attack) + held] += 1
    assert block(patterns, pp.TARGET, pp.PINNED) == targets
    shields = [s for s in pieces(board, US) if s != board.king(US) and board.is_pinned(US, s)]
    pins = Counter(2 * kind(board, s) + board.is_attacked_by(THEM, s) for s in shields)
    assert block(patterns, pp.PINNED, pp.HANGING) == pins
    hanging = [ORDER[board.piece_type_at(s)] for s in pieces(board, US) if hangs(board, s)]
    highest, second, *_ = sorted([*hanging, 0, 0], reverse=True)
    expected = {5 * highest + second: 1} if highest else {}
    assert block(patterns, pp.HANGING, pp.KING_AIR) == expected


def test_position_patterns_agree_with_python_chess(positions):
    for state, board in positions:
        patterns = GAME.patterns(state[None])[0]
        check_side(board, patterns)
        check_side(board.mirror(), patterns - pp.SIDE_PATTERNS)
        fewest = min(replies(board, move) for move in board.legal_moves)
        assert block(patterns, pp.BEST_CHECK, pp.LEGAL_MOVES) == {fewest: 1}


def check_move(board, move, patterns):
    checks = [pattern // 2 for pattern in block(patterns, mp.CHECK, mp.ESCAPE)]
    assert checks == [count for count in [replies(board, move)] if count < 4]
    if board.is_castling(move):
        assert block(patterns, mp.CASTLE, mp.NUM_MOVE_PATTERNS) == {
            board.is_kingside_castling(move): 1
        }
        return
    lifted, target = board.copy(stack=False), move.to_square
    piece = lifted.remove_piece_at(move.from_square).piece_type - 1
    enemies, friends = lifted.attackers(THEM, target), lifted.attackers(US, target)
    support = 0 if not friends else 1 + (len(friends) >= len(enemies))
    exposure = 21 * piece + 3 * first_kind(board, enemies) + support
    assert block(patterns, mp.EXPOSURE, mp.DEPARTURE) == {exposure: 1}
    victims = [(board.piece_type_at(target) or 1) - 1] if board.is_capture(move) else []
    assert [pattern // 2 for pattern in block(patterns, mp.VICTIM, mp.CHECK)] == victims
    assert bool(block(patterns, mp.ESCAPE, mp.THREAT)) == hangs(board, move.from_square)
    promotions = {move.promotion - 2: 1} if move.promotion else {}
    assert block(patterns, mp.PROMOTION, mp.PASSED_PUSH) == promotions


def test_move_patterns_agree_with_python_chess(positions):
    for state, board in positions[::2]:
        moves = GAME.legal_moves(state)
        found = GAME.move_patterns(state[None], np.array([list(moves.values())], np.int32))[0]
        assert found.max() < GAME.num_move_patterns
        ranks = str.maketrans("12345678", "87654321") if GAME.player(state[None])[0] else {}
        for name, patterns in zip(moves, found, strict=True):
            check_move(board, board.parse_uci(name.translate(ranks)), patterns)


@pytest.mark.parametrize(
    ("fen", "move", "pattern"),
    [
        ("r3k3/8/8/3N4/8/8/8/4K3 w - -", "Nc7", mp.THREAT + 4 * 2 + 2 + 1),  # a safe fork of a rook
        ("q3k3/8/8/8/N7/8/8/R3K3 w - -", "Nc3", mp.DISCOVERY + 2 * 4),
        ("r3k3/8/8/8/N7/8/8/4K2R w - -", "Rh4", mp.PROTECTION + 1),
        ("r3k3/8/8/8/N6R/8/8/4K3 w - -", "Rh1", mp.DESERTION + 1),
        ("4k3/8/8/P7/8/8/8/4K3 w - -", "a6", mp.PASSED_PUSH + 5),
        ("4k3/8/8/8/8/8/8/R3K3 w - -", "Ke2", mp.KING_APPROACH),
        ("5k2/8/8/8/8/8/8/4K2R w K -", "O-O", mp.CHECK + 2 * 3 + 1),
        ("8/8/8/R2pP2k/8/8/8/4K3 w - d6", "exd6", mp.CHECK + 2 * 3 + 1),
    ],
)
def test_a_move_has_its_motif(fen, move, pattern):
    state = GAME.parse_position(fen)
    legal = np.array([[GAME.parse_move(state, move)]], np.int32)
    assert pattern in GAME.move_patterns(state[None], legal)


@pytest.mark.parametrize(
    "pattern",
    [
        pp.PASSED_PAWN + 3 * 5,
        pp.RUNAWAY_PAWN,
        pp.WEAK_PAWN,
        pp.OPEN_FILE,
        pp.MOBILITY + 12 * 2 + 11,
        pp.SIDE_PATTERNS + pp.KING_ROOM + 1,  # two squares
        pp.SIDE_PATTERNS + pp.KING_DISTANCE + 3,
    ],
)
def test_an_ending_has_its_motifs(pattern):
    assert pattern in GAME.patterns(GAME.parse_position("7k/8/P5K1/8/8/8/5R2/8 w - -")[None])


def features(states):
    legal = GAME.legal(states)
    moves = GAME.move_patterns(states, legal)[legal >= 0]
    return GAME.observe(states), GAME.patterns(states), legal, moves


def test_a_bare_fen_has_the_features_of_the_same_position_with_history(positions):
    """The colours are swapped too where Black moves, and the clocks are left out."""
    states = np.stack([state for state, _ in positions])
    bare = np.stack([GAME.parse_position(board.epd()) for _, board in positions])
    narrow = np.ascontiguousarray(states[:, : GAME.feature_width])
    for expected, *others in zip(features(states), features(bare), features(narrow), strict=True):
        for other in others:
            np.testing.assert_array_equal(other, expected)


def test_planes_and_occupancy_show_the_pieces():
    state = GAME.replay(None, "e4")[None]
    planes = GAME.observe(state)[0]
    assert planes.sum(axis=(1, 2)).tolist() == [8, 2, 2, 2, 1, 1] * 2 + [4, 0, 64]
    assert planes[6, 4, 4] == 1  # Black sees White's pawn on the fifth rank.
    white, black = (GAME.occupancy(state, np.array([p], np.int32))[0] for p in (0, 1))
    assert np.flatnonzero(white != black).tolist() == [chess.E2, chess.E4]
    assert white[chess.E4] == 1
