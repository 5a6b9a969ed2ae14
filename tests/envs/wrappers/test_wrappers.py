import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from league_envs import InputError, aec_env, make_game
from league_envs.core.registry import GAMES
from league_envs.core.table import open_table, sample_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def env_id(name):
    return f"league/{GAMES[name].env_name}-v0"


@pytest.mark.parametrize("name", GAMES)
def test_gymnasium_checker_passes(name):
    env = gymnasium.make(env_id(name), seat=None, render_mode="ansi").unwrapped
    check_env(env)
    assert env.render()


@pytest.mark.parametrize("name", GAMES)
def test_pettingzoo_checkers_pass(name, capsys):
    api_test(aec_env(name), num_cycles=60)
    seed_test(lambda: aec_env(name), num_cycles=20)
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.parametrize("name", GAMES)
def test_vector_env_stays_in_its_spaces_and_restarts(name):
    envs, rng = gymnasium.make_vec(env_id(name), num_envs=16), np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    finished = 0
    while finished < 16:
        movers = info["player"]
        seen, rewards, is_over, _, info = envs.step(sample_rows(info["action_mask"], rng))
        assert seen in envs.observation_space
        np.testing.assert_array_equal(rewards, info["payoff"] * (1 - 2 * movers))
        assert not rewards[~is_over].any()
        assert (info["player"] >= 0).all()
        finished += is_over.sum()


@pytest.mark.parametrize("name", GAMES)
def test_frames_keep_their_size_and_show_the_moves(name):
    env, frames = aec_env(name, "rgb_array"), []
    env.reset(seed=0)
    for agent in env.agent_iter(3):
        frames.append(env.render())
        observation, _, is_over, *_ = env.last()
        env.action_space(agent).seed(0)
        env.step(None if is_over else env.action_space(agent).sample(observation["action_mask"]))
    video = np.stack(frames)
    assert (video.dtype, video.shape[1] % 16, video.shape[2] % 16, video.shape[3]) == (
        np.uint8,
        0,
        0,
        3,
    )
    assert (video[0] != video[-1]).any()


def test_every_view_renders_in_every_mode(capsys):
    turns = aec_env("connect-four", "ansi")
    turns.reset()
    turns.step(0)
    text, frame = turns.render(), turns.render("rgb_array")
    assert turns.render(None) == text  # As RLlib's PettingZooEnv calls it.
    assert frame[-40, 40].tolist() != frame[-40, -40].tolist() == frame[40, 40].tolist()
    for mode, expected in ("ansi", text), ("rgb_array", frame), ("human", None), (None, None):
        single = gymnasium.make("league/ConnectFour-v0", opponent=None, render_mode=mode)
        many = gymnasium.make_vec("league/ConnectFour-v0", num_envs=2, render_mode=mode)
        for env, action in (
            (single, 0),
            (many, np.zeros(2, int)),
            (aec_env("connect-four", mode), 0),
        ):
            env.reset()
            env.step(action)
            assert (text in capsys.readouterr().out) == (mode == "human")
            found = env.render()
            np.testing.assert_equal(found[1] if isinstance(found, tuple) else found, expected)
            capsys.readouterr()
    with pytest.raises(InputError, match="ansi, human, rgb_array"):
        aec_env("connect-four", "rgb")


def test_the_chosen_opponent_plays_and_can_win():
    env = gymnasium.make("league/ConnectFour-v0", opponent=lambda observation, info: 6, seat=1)
    env.reset(seed=0)
    steps = [env.step(column)[1:3] for column in (0, 1, 0)]
    assert steps == [(0, False), (0, False), (-1, True)]


def test_an_illegal_action_is_never_silent():
    lenient = gymnasium.make("league/TicTacToe-v0", opponent=None)
    lenient.reset()
    lenient.step(4)
    with pytest.warns(UserWarning, match="forfeited"):
        assert lenient.step(4)[4]["illegal_move"]
    envs = gymnasium.make_vec("league/TicTacToe-v0", num_envs=2)
    envs.reset()
    before = envs.step(np.array([4, 4]))[4]["state"]
    with pytest.raises(InputError, match="action 4 is illegal in game 1"):
        envs.step(np.array([0, 4]))
    np.testing.assert_array_equal(envs.table.states, before)


def test_dealt_games_pay_what_openspiel_expects_of_random_play():
    pyspiel = pytest.importorskip("pyspiel")
    peer = pyspiel.load_game("leduc_poker")
    uniform = pyspiel.UniformRandomPolicy(peer)
    expected = pyspiel.expected_returns(peer.new_initial_state(), uniform, -1, True)[0]
    rng = np.random.default_rng(0)
    table = open_table(make_game("leduc"), 100_000, rng)
    assert (table.privates[:, 0] != table.privates[:, 1]).all()
    while len(rows := np.flatnonzero(table.player() >= 0)):
        table.play(sample_rows(table.action_mask()[rows], rng), rows)
    payoffs = table.payoff().astype(float)
    assert payoffs.mean() == pytest.approx(expected, abs=4 * payoffs.std() / 100_000**0.5)
