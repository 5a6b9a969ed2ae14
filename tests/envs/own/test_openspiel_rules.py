"""OpenSpiel's games as batched rules, against OpenSpiel itself."""

import pickle

import numpy as np
import pytest

import league
from league_envs import CHANCE, TERMINAL, make_game

pyspiel = pytest.importorskip("pyspiel")
NAMES = ["breakthrough(rows=5,columns=3)", "dots_and_boxes", "pig(winscore=10)", "oware"]


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_the_check(name):
    report = league.check(f"openspiel:{name}", games=6)
    assert report["passed"], report


@pytest.mark.parametrize("name", NAMES)
def test_a_row_alone_says_all_that_openspiel_does(name):
    game, rng = make_game(f"openspiel:{name}"), np.random.default_rng(0)
    stranger = pickle.loads(pickle.dumps(game))  # It has none of the cached states.
    for _ in range(3):
        peer, states = pyspiel.load_game(name).new_initial_state(), game.initial()
        while not peer.is_terminal():
            legal, player = peer.legal_actions(), peer.current_player()
            assert list(stranger.legal_moves(states[0]).values()) == legal
            assert stranger.player(states)[0] == (CHANCE if peer.is_chance_node() else player)
            if peer.is_chance_node():
                shares = [share for _, share in peer.chance_outcomes()]
                np.testing.assert_allclose(stranger.chance(states)[0, : len(legal)], shares, 1e-6)
            else:
                tensor = peer.observation_tensor(player)
                np.testing.assert_allclose(
                    stranger.observe(states).ravel()[: len(tensor)], tensor, 1e-3
                )
            peer.apply_action(move := rng.choice(legal))
            states = game.step(states, np.int32([move]))
        assert (game.player(states)[0], game.payoff(states)[0]) == (TERMINAL, peer.returns()[0])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("kuhn_poker", "hidden information. Sound search needs a game's public states"),
        ("oshi_zumo", "simultaneous moves"),
    ],
)
def test_hidden_information_is_refused_and_pointed_to_solve(name, reason, cli, tmp_path):
    message = cli("train", f"openspiel:{name}", "--out", tmp_path / "run").refusal
    assert reason in message and f"league solve 'openspiel:{name}'" in message


def test_other_games_are_refused(cli):
    assert "not a game of two players" in cli("check", "openspiel:pig(players=3)").refusal
    assert "Did you mean 'breakthrough'?" in cli("check", "openspiel:breakthru").refusal
