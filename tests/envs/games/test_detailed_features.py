"""Version 2 of the sparse features against slow twins."""

from collections import Counter

import numpy as np
import pytest

from league_envs import InputError, make_game
from league_envs.games.chess import detail_patterns as chess_details
from league_envs.games.go import detail_features as go_details, layout as at
from league_envs.games.go.features import MAX_ORBITS, SHAPES, make_geometry
from support.chess_games import chess, random_game
from support.leagues import random_states


def added(game, states):
    """What version 2 has after all of version 1."""
    rows = zip(game.patterns(states), game.with_features(2).patterns(states), strict=True)
    for old, new in rows:
        old, new = old[old >= 0], new[new >= 0]
        assert new[: len(old)].tolist() == old.tolist()
        assert new.max() < game.with_features(2).num_patterns
        yield Counter(new[len(old) :].tolist())


def white_details(board):
    ours, theirs = board.king(chess.WHITE), board.king(chess.BLACK)
    mirror = 0 if chess.square_file(ours) >= 4 else 7
    for square in chess.SquareSet(board.occupied_co[chess.WHITE] & ~board.kings):
        kind, (rank, file) = board.piece_type_at(square) - 1, divmod(square, 8)
        attacked, defended = (board.is_attacked_by(c, square) for c in (chess.BLACK, chess.WHITE))
        cover = {(False, False): 0, (True, False): 1, (True, True): 2}.get((attacked, defended))
        if cover is not None:
            yield chess_details.COVER + 64 * (5 * cover + kind) + (square ^ mirror)
        stoppers = board.pieces(chess.PAWN, chess.BLACK)
        if kind == 0 and any(s // 8 > rank and abs(s % 8 - file) <= 1 for s in stoppers):
            continue
        near, far = (8 * (7 + rank - king // 8) + abs(file - king % 8) for king in (ours, theirs))
        yield chess_details.FROM_THEIR_KING + 120 * kind + far
        if kind == 0:
            yield chess_details.FROM_OUR_KING + near


def test_chess_details_equal_those_found_with_python_chess():
    game = make_game("chess")
    games = (random_game("chess", seed, 200) for seed in range(3))
    played = [(state, board.copy(stack=False)) for moves in games for state, board in moves][::3]
    found = added(game, np.stack([state for state, _ in played]))
    for (_, board), details in zip(played, found, strict=True):
        mover = board if board.turn else board.mirror()
        assert details == Counter(
            game.num_patterns + side * chess_details.SIDE_DETAILS + pattern
            for side, view in enumerate((mover, mover.mirror()))
            for pattern in white_details(view)
        )


def go_details_of(analysis, geometry):
    for point, orbit in enumerate(geometry.orbit.tolist()):
        kind, tactic, owner = (int(analysis[k, point]) for k in (at.KIND, at.TACTIC, at.OWNER))
        ring = analysis[at.KIND, geometry.ring[point]].astype(int)
        has_stones = bool({at.MINE, at.THEIRS} & set(ring.tolist()))
        if has_stones:
            shape = int(geometry.shape_class[ring @ 4 ** np.arange(8)])
            yield go_details.SHAPE + SHAPES * kind + shape
        if kind != at.EMPTY or not has_stones:
            yield go_details.PLACE + (3 * kind + owner) * MAX_ORBITS + orbit
        elif tactic & (at.CAPTURES | at.STARTS_LADDER):
            yield go_details.THREAT + tactic % 64


@pytest.mark.parametrize("plies", [0, 12, 60])
def test_go_details_equal_their_twin_under_every_symmetry(plies):
    game = make_game("go:size=9")
    states, geometry = random_states(game, 8, plies), make_geometry(9)
    analyses = at.analysis_of(states, game.board.layout)
    expected = [Counter(go_details_of(analysis, geometry)) for analysis in analyses]
    turned = game.transform(states, np.arange(len(states), dtype=np.int32))
    assert list(added(game, states)) == list(added(game, turned)) == expected


def test_features_that_a_game_lacks_are_refused():
    with pytest.raises(InputError, match="newest are version 1"):
        make_game("tic-tac-toe").with_features(2)
