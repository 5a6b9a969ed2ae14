"""Stormy Fate, Kuhn, Leduc and Liar's Dice against their definitions."""

import numpy as np
import pytest

from league_envs import CHANCE, TERMINAL, InputError, make_game
from league_envs.core.game import PAD

SPECS = ["stormy-fate", "kuhn", "leduc", "leduc:ranks=5", "liars-dice:dice=2,faces=2"]


def all_states(game):
    levels = [game.initial()]
    while len(levels[-1]):
        legal = game.legal(levels[-1])
        row, slot = np.nonzero(legal != PAD)
        levels.append(game.step(levels[-1][row], legal[row, slot]))
    assert len(levels) - 2 == game.max_plies
    return np.concatenate(levels)


def slow_payoff(game, state, first, second):
    """Player 0's payoff from the rules as written, or None if the hands cannot coexist."""
    if game.name == "stormy-fate":
        table = {3: (9, 9), 4: (-11, -11), 5: (-1, 9), 6: (-31, 19)}
        return table[state[0]][first] if second == 0 else None
    if game.name == "liars-dice":
        quantity, face = divmod(state[0], game.faces)
        count = sum(d in (face, game.faces - 1) for d in game.hands[first] + game.hands[second])
        return 1 if (count > quantity) == (state[1] == 1) else -1
    node, board = game.nodes[state[0]], state[1]
    if len({first, second, board}) < 3:
        return None
    if node.moves.endswith("f"):
        return -node.stakes[0] if node.folder == 0 else node.stakes[1]
    mine, theirs = (
        (c // game.suits == board // game.suits, c // game.suits) for c in (first, second)
    )
    return node.stakes[0] * ((mine > theirs) - (mine < theirs))


@pytest.mark.parametrize("spec", SPECS)
def test_terminal_values_and_compatible_reach_match_the_sum_over_pairs(spec):
    game = make_game(spec)
    states = all_states(game)
    states = states[game.player(states) == TERMINAL][::3].copy()
    reach = np.random.default_rng(0).random((len(states), 2, game.num_private))
    values, opposing = np.zeros_like(reach), np.zeros_like(reach)
    for b, first, second in np.ndindex(len(states), game.num_private, game.num_private):
        payoff = slow_payoff(game, states[b].tolist(), first, second)
        if payoff is not None:
            values[b, 0, first] += payoff * reach[b, 1, second]
            values[b, 1, second] -= payoff * reach[b, 0, first]
            opposing[b, 0, first] += reach[b, 1, second]
            opposing[b, 1, second] += reach[b, 0, first]
    np.testing.assert_allclose(game.terminal_values(states, reach), values, atol=1e-12)
    np.testing.assert_allclose(game.compatible(states, reach), opposing, atol=1e-12)


@pytest.mark.parametrize("spec", SPECS)
def test_features_have_their_declared_shapes(spec):
    game = make_game(spec)
    states = all_states(game)
    narrow = np.ascontiguousarray(states[:, : game.feature_width])
    features, styles = game.observe(narrow), game.occupancy(states, game.player(states))
    assert (features.shape, features.dtype) == ((len(states), *game.observation_shape), np.float32)
    assert (styles.shape, styles.dtype) == ((len(states), game.occupancy_size), np.float32)
    assert (styles.min(), styles.max()) == (0, 1)
    assert make_game(game.spec).spec == game.spec


def test_liars_dice_after_one_five():
    game = make_game("liars-dice")
    moves = list(game.legal_moves(game.replay(moves="1-5")))
    assert moves == ["1-6", "2-1", "2-2", "2-3", "2-4", "2-5", "2-6", "liar"]


def test_sixes_are_wild():
    game = make_game("liars-dice")
    end = game.replay(moves="2x2 Liar")
    holds_a_six = np.zeros((1, 2, 6))
    holds_a_six[0, 1, game.parse_private(end, 1, "6")] = 1
    assert game.terminal_values(end[None], holds_a_six)[0, 0].tolist() == [-1, 1, -1, -1, -1, 1]


def test_dice_are_read_in_any_order():
    game = make_game("liars-dice:dice=2")
    assert game.format_private(0, game.parse_private(game.initial()[0], 0, "6, 2")) == "26"


@pytest.mark.parametrize("text", ["rc/Qh/cr", "r c qh c r", "bet,call,Qh,check,raise", "RCQHKB"])
def test_poker_notation(text):
    game = make_game("leduc")
    states, branches = game.history(moves=text)
    assert game.join_moves(list(map(game.format_move, states, branches))) == "rc/Qh/cr"


def test_the_board_goes_where_the_first_round_ends():
    game = make_game("leduc")
    assert game.player(game.replay(moves="crc")[None]) == CHANCE
    assert game.with_board("crc/r", "Qh") == "crc/Qh/r"
    with pytest.raises(InputError, match="does not reach a board card"):
        game.with_board("r", "Qh")
    with pytest.raises(InputError, match="'qh' clashes with the board"):
        game.parse_private(game.replay(moves="cc/Qh"), 0, "qh")


@pytest.mark.parametrize("spec", ["leduc:ranks=1", "leduc:ranks=14", "liars-dice:dice=999999"])
def test_options_out_of_range_are_refused(spec):
    with pytest.raises(InputError, match=r"equal to|past the limit"):
        make_game(spec)


@pytest.mark.parametrize(("name", "bet"), [("leduc", "r"), ("holdem", "r300")])
def test_a_check_is_not_taken_for_a_call(name, bet):
    game = make_game(name)
    assert (game.replay(None, "c check") == game.replay(None, "c c")).all()
    with pytest.raises(InputError, match="a bet to answer"):
        game.replay(None, f"{bet} check")
