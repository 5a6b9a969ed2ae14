"""The environments as users of reinforcement learning call them."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import vector

import league
from league_envs import InputError
from league_envs.core.table import sample_rows

TIC_TAC_TOE = "league/TicTacToe-v0"


@pytest.fixture(scope="module")
def team(fixtures):
    return league.load(fixtures / "runs/tic-tac-toe-v1/league.safetensors")


def random_returns(envs, steps):
    rng, returns = np.random.default_rng(0), []
    envs.reset(seed=list(range(envs.num_envs)))
    for _ in range(steps):
        _, rewards, is_over, _, _ = envs.step(sample_rows(envs.unwrapped.action_masks(), rng))
        returns += rewards[is_over].tolist()
    return returns


def test_a_member_replies_as_it_advises(team):
    env = gymnasium.make(TIC_TAC_TOE, opponent=team.opponent(member=1, simulations=50), seat=1)
    env.reset(seed=0)
    (taken,) = np.flatnonzero(~env.unwrapped.action_masks())
    assert str(taken + 1) == team.advise(member=1, simulations=50).move


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_a_league_beats_random_play_in_either_seat_of_the_vector_env(team, mode):
    opponent = team.opponent(simulations=100)
    envs = gymnasium.make_vec(TIC_TAC_TOE, 16, opponent=opponent, seat=None, autoreset_mode=mode)
    returns = random_returns(envs, 12)
    assert len(returns) > 30
    assert np.mean(returns) < -0.6


def test_a_league_by_name_plays_a_hidden_game(fixtures):
    name = str(fixtures / "runs/kuhn-v1")
    returns = random_returns(gymnasium.make_vec("league/Kuhn-v0", 8, opponent=name, seat=1), 5)
    assert len(returns) == 40  # The second seat acts once in each game.
    assert set(returns) <= {-2, -1, 1, 2}


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        ("untrained:kuhn", "plays kuhn"),
        ("randon", "not 'random' or a league"),
        (3, "give 'random'"),
    ],
)
def test_an_unfit_opponent_is_refused(opponent, message):
    for make in gymnasium.make, gymnasium.make_vec:
        with pytest.raises(InputError, match=message):
            make(TIC_TAC_TOE, opponent=opponent)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep"])
def test_standard_wrappers_count_episodes_and_split_infos(mode):
    options = {"opponent": "random", "max_episode_steps": 2, "render_mode": "ansi"}
    envs = gymnasium.make_vec(TIC_TAC_TOE, 4, autoreset_mode=mode, **options)
    envs = vector.NormalizeObservation(envs) if mode == "NextStep" else envs
    envs = vector.DictInfoToList(vector.RecordEpisodeStatistics(envs))
    _, infos = envs.reset(seed=0)
    for _ in range(2):
        actions = np.array([info["action_mask"].argmax() for info in infos])
        _, _, is_over, is_cut, infos = envs.step(actions)
    assert is_cut.all() and not is_over.any()
    assert [(info["episode"]["l"], len(info["branches"])) for info in infos] == [(2, 4)] * 4
    assert len(envs.render()) == 4


@pytest.mark.slow
def test_maskable_ppo_trains_against_a_member(team):
    contrib = pytest.importorskip("sb3_contrib")
    env = gymnasium.make(TIC_TAC_TOE, opponent=team.opponent(member=1, simulations=2), strict=True)
    options = {"n_steps": 128, "learning_rate": 0.005, "n_epochs": 4, "seed": 0, "device": "cpu"}
    model = contrib.MaskablePPO("MlpPolicy", env, **options).learn(1536)
    returns = model.get_env().envs[0].get_episode_rewards()
    assert np.mean(returns[-100:]) > np.mean(returns[:100]) + 0.5
