import numpy as np
import pytest

from league_envs import make_game
from league_envs.games.go import features, layout as at
from support.go import drawn, legal, liberties_at, random_game, string_at


@pytest.fixture(scope="module", params=[5, 9, 13])
def sample(request):
    game = make_game(f"go:size={request.param}")
    states, moves = random_game(game, 1)
    chosen = np.arange(0, len(moves), 1 + len(moves) // 40)
    return game, states[chosen], np.array(moves, dtype=np.int32)[chosen]


def field_at(game, state, field, vertex):
    return game.board.field(state, field)[game.board.parse_vertex(vertex)]


def grid_of(game, state):
    return game.board.colours(state).reshape(game.size, game.size)


def test_liberties_and_sizes_match_a_slow_count(sample):
    game, states, _ = sample
    for state in states[::2]:
        grid, tactics = grid_of(game, state), game.board.field(state, at.TACTIC)
        for point in np.flatnonzero(grid >= 0):
            place = divmod(int(point), game.size)
            liberty_class, size_class = divmod(tactics[point], at.SIZES)
            assert [1, 1, 2, 2, 3, 4, 5][liberty_class] == min(liberties_at(grid, place), 5)
            assert size_class == [0, 0, 1, 1, 2][min(len(string_at(grid, place)[0]), 4)]


def test_the_foreseen_outcome_of_a_move_is_what_happens(sample):
    game, states, _ = sample
    for state in states[::3]:
        tactics = game.board.field(state, at.TACTIC)
        for move in legal(game, state)[:-1]:
            grid, place = grid_of(game, game.after(state, move)), divmod(move, game.size)
            taken = (grid_of(game, state) >= 0).sum() + 1 - (grid >= 0).sum()
            outcome = at.SELF_ATARI + min(liberties_at(grid, place), 5) - 1
            if outcome == at.SELF_ATARI and len(string_at(grid, place)[0]) == 1:
                outcome = at.LONE_SELF_ATARI
            expected = outcome + at.CAPTURES * (taken > 0) + at.CAPTURES_MORE * (taken > 1)
            assert tactics[move] % at.STARTS_LADDER == expected


@pytest.mark.parametrize("size", [9, 19])
def test_a_ladder_is_read_across_the_board(size):
    game = make_game(f"go:size={size}")
    ladder = "B3 C3 C2 pass D2 pass C4"  # White must run from D3 toward the far corner.
    caught = game.replay(moves="B3 C3 C2 pass D2 pass")
    assert field_at(game, caught, at.TACTIC, "C3") // at.SIZES == at.CAUGHT_WITH_TWO
    assert field_at(game, caught, at.TACTIC, "C4") & at.STARTS_LADDER
    assert field_at(game, game.replay(moves=ladder), at.TACTIC, "C3") == at.CAUGHT_IN_ATARI
    breaker = game.board.vertex((size - 3) * (size + 1))
    free = game.replay(moves=ladder.replace("pass", breaker, 1))
    assert field_at(game, free, at.TACTIC, "C3") // at.SIZES == at.IN_ATARI


def test_owners_look_past_a_stone_with_no_eye_space():
    game, state = drawn("...XO.. " * 3 + "..OXO.. " + "...XO.. " * 3)
    assert game.board.field(state, at.OWNER).tolist() == [1, 1, 1, 1, 2, 2, 2] * 7


@pytest.mark.parametrize(
    ("top", "health"), [(".X.XO.. XXXXO..", 8), ("..XXO.. XXXXO..", 3), (".X.XO.. XXXOO..", 3)]
)
def test_health_tells_two_eyes_from_one_and_from_a_false_one(top, health):
    game, state = drawn(f"{top} OOOOO.. ....... ....... ....... .......")
    assert field_at(game, state, at.MY_REACH, "A6") == health


def test_features_follow_every_symmetry_and_need_only_the_leading_columns(sample):
    game, states, moves = sample
    moves = moves[:, None].copy()
    for symmetry, images in enumerate(game.action_images()):
        symmetries = np.full(len(states), symmetry, dtype=np.int32)
        turned = game.transform(states[:, : game.feature_width].copy(), symmetries)
        assert (np.sort(game.patterns(turned)) == np.sort(game.patterns(states))).all()
        assert (
            game.move_patterns(turned, images[moves]) == game.move_patterns(states, moves)
        ).all()
        planes = game.observe(turned).reshape(len(states), features.PLANES, -1)[:, :, images[:-1]]
        assert (planes.ravel() == game.observe(states).ravel()).all()
        movers = game.player(states)
        assert (game.occupancy(turned, movers) == game.occupancy(states, movers)).all()


def test_a_mirrored_game_has_mirrored_states():
    game = make_game("go")
    states, moves = random_game(game, 5)
    for symmetry, images in enumerate(game.action_images()):
        mirrored = game.for_self_play().history(
            moves=[game.board.vertex(images[move]) for move in moves]
        )[0]
        turned = game.transform(states, np.full(len(states), symmetry, dtype=np.int32))
        hashes_at = game.board.layout.hashes_at
        assert (mirrored[:, :hashes_at] == turned[:, :hashes_at]).all()


@pytest.mark.parametrize("spec", ["go:size=5,komi=-300", "go", "go:size=19,komi=300"])
def test_features_stay_in_range(spec):
    game = make_game(spec)
    states = random_game(game, 2)[0]
    assert len(np.unique(game._geometry.shape_class)) == features.SHAPES
    assert 0 <= game.patterns(states).min() <= game.patterns(states).max() < game.num_patterns
    patterns = game.move_patterns(states, game.legal(states))
    assert -1 <= patterns.min() <= patterns.max() < game.num_move_patterns
    assert np.abs(game.observe(states)).max() <= 1


def test_occupancy_is_from_the_side_of_the_mover():
    game = make_game("go:size=5")
    state = game.replay(moves="C3")[None]
    black, white = (game.occupancy(state, np.array([side], dtype=np.int32))[0] for side in (0, 1))
    assert black.tolist() == [0] * 5 + [1] + [0] * 6
    assert white.tolist() == [0] * 11 + [1]
