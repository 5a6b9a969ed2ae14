import numpy as np
import pytest

import league
from league.agents.levels import LEVELS


def test_each_level_loses_less_than_the_one_below():
    values, shares = np.array([0.5, 0.48, 0.1, -0.4, -1]), np.array([0.6, 0.3, 0.08, 0.02, 0])
    losses = []
    for level in LEVELS:
        rng = np.random.default_rng(0)
        losses.append(
            0.5 - np.mean([values[level.choose(values, shares, 0, rng)] for _ in range(1500)])
        )
    assert (np.diff(losses) < 0).all() and losses[-1] == 0
    assert losses[0] == pytest.approx(0.5 - values.mean(), abs=0.06)


def test_a_level_is_seeded_varied_and_honest_about_its_move(cli):
    team = league.load("builtin:connect-four")
    played = [team.advise("112233", level=2, seed=seed) for seed in range(40)]
    assert len({advice.move for advice in played}) > 3
    for advice in played:
        assert advice.value == next(c.value for c in advice.candidates if c.move == advice.move)
        assert advice.mate == (1 if advice.move == "4" else None)
    command = ["advise", "builtin:connect-four", "--moves", "112233", "--seed", 7]
    assert cli(*command, "--level", 2, "--json").json["move"] == played[7].move
    assert "1 (weakest) to 10" in cli(*command, "--level", 0).refusal
    assert team.advise("44", level=10) == team.advise("44")
    assert team.advise("44", level=5).simulations < team.advise("44", level=9).simulations < 600


def test_a_hidden_game_has_levels_too():
    team = league.load("builtin:leduc")
    moves = {team.advise("rc/Ks/r", hand="Kh", level=1, seed=seed).move for seed in range(20)}
    assert moves == {"f", "c", "r"}
