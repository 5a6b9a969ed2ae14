"""From finished games to samples, and from samples to batches."""

import numpy as np
import pytest

from league.population.config import PopulationConfig
from league.recipes.alphazero.trajectories import Trajectories
from league.training.pairing import Pairing
from league.training.rollouts import ActorParameters


def samples_of(players, values, outcome, td_lambda, move_values=None, rewards=None):
    games, one = Trajectories(1), np.zeros(1, np.int64)
    for ply, player in enumerate(players):
        move = {
            "state": [0],
            "member": 0,
            "legal": [0],
            "policy": [1],
            "player": np.int32(player),
            "is_learned": True,
            "value": np.float32(values[ply]),
            "move_value": np.float32((move_values or values)[ply]),
            "is_exact": False,
            "rewards": np.float32(rewards[ply] if rewards is not None else [0, 0]),
        }
        games.add(one, {name: np.array([value]) for name, value in move.items()})
    return games.finish(one, np.float32([outcome]), td_lambda, 1.0)


def test_a_draw_is_worth_nothing_to_either_side():
    assert samples_of([0, 1, 0], [0.5, -0.25, 0.75], 0, 1.0)["value"].tolist() == [0, 0, 0]


def test_signs_follow_the_player_and_not_the_ply():
    assert samples_of([0, 1, 1], [0, 0, 0], -1, 1.0)["value"].tolist() == [-1, 1, 1]


def test_value_targets_are_the_lambda_return():
    values = np.random.default_rng(0).uniform(-1, 1, 40).tolist()
    expected = [
        sum(0.2 * 0.8**k * v for k, v in enumerate(values[ply:])) + 0.8 ** (40 - ply)
        for ply in range(40)
    ]
    assert samples_of([0] * 40, values, 1, 0.8)["value"] == pytest.approx(expected, abs=1e-5)


def test_a_loss_that_an_exploring_move_foresaw_is_not_blamed_on_the_position():
    assert samples_of([0], [0.5], -1, 1.0, move_values=[-1])["value"].tolist() == [0.5]


def test_intrinsic_targets_are_discounted_sums():
    rng = np.random.default_rng(0)
    players, rewards = rng.integers(2, size=12), rng.normal(size=(12, 2))
    found = samples_of(players, [0] * 12, 0, 1.0, rewards=rewards)["bonus"]
    for ply, mover in enumerate(players):
        later = rewards[ply:, mover] * 0.9 ** np.arange(12 - ply)
        is_own = players[ply:] == mover
        assert found[ply] == pytest.approx([later[is_own].sum(), later[~is_own].sum()], abs=1e-5)


def test_a_game_meets_one_version_of_a_snapshot_and_the_share_is_kept():
    rng = np.random.default_rng(0)
    pairing = Pairing(PopulationConfig(members=2, snapshot_share=0.1), 40, rng)
    met, frozen = {}, 0
    for version in range(2000):
        ended = rng.choice(40, 4, replace=False)
        pairing.seat(
            ended, ActorParameters(version, {}, np.full((2, 2, 2), 0.5), None, {"v": version})
        )
        met |= dict.fromkeys(ended, pairing.snapshot)
        frozen += (pairing.members[ended] >= 2).sum()
        assert all(met[g] is pairing.snapshot for g in np.nonzero(pairing.members >= 2)[0])
    assert frozen / 8000 == pytest.approx(0.1, abs=0.02)
