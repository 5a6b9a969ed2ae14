"""A loaded league in a notebook."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch

import league
from league.api.loading import open_league
from league.nets.policy_value import network_for

PUZZLES = pd.DataFrame({"id": ["win", "solve"], "moves": ["1425", "15"], "best": ["3", np.nan]})


@pytest.fixture(scope="module")
def team(fixtures):
    return league.load(fixtures / "runs/tic-tac-toe-v1/league.safetensors")


def test_the_raw_outputs_are_those_of_the_torch_module(team):
    raw, inner = team.evaluate(["", ["1", "5"], {"moves": "159"}]), open_league(team)
    assert raw.moves[1] == list("2346789")
    assert raw.policy.shape == (3, team.members, 9)
    game, state = inner.game, inner.game.replay(None, "15")[None]
    inputs = network_for(game, inner.config.network, team.members).encode(state, game.legal(state))
    found = team.module()({name: torch.tensor(c) for name, c in inputs.items()}, all_heads=True)
    np.testing.assert_allclose(raw.values[1], found.values[0].detach(), atol=2e-3)
    expected = found.logits[0, :, :7].softmax(1).detach()
    np.testing.assert_allclose(raw.policy[1], np.pad(expected, ((0, 0), (0, 2))), atol=2e-3)


def test_the_statistics_of_self_play(team):
    assert team.payoff_table.shape == (team.members, team.members)
    assert np.nanmean(team.payoff_table) > 0  # The first seat has the better of it.
    assert len(team.occupancies) == team.members
    with pytest.raises(league.InputError, match="train it first"):
        _ = league.load("untrained:kuhn").occupancies


def test_rows_from_puzzles_in_memory_agree_with_the_totals(team):
    rows = pd.DataFrame(team.puzzle_rows(PUZZLES, simulations=30))
    assert list(rows.id) == ["win"] * (team.members + 1) + ["solve"] * (team.members + 1)
    assert (rows.answers[0], rows.move[0], rows.value[0]) == (["3"], "3", 1)
    totals = team.puzzles(PUZZLES.to_dict("records"), simulations=30, per_member=True)
    assert tuple(rows.groupby("member").solved.mean()) == totals.solved.members


def test_a_loaded_league_stands_for_a_name(team, tmp_path):
    assert league.match(team, "random", games=2, simulations=4)["games"] == 2
    assert league.depth(team, games=2, simulations=4)["games"] == 2
    assert league.exploit(team, simulations=2).exploitability >= 0
    assert league.load(league.export(team, tmp_path / "a.safetensors")).members == team.members
    assert league.load(team).advise() == team.advise()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda team: league.load(None), "a league is a name"),
        (lambda team: team.advise(4453), "moves is 4453, of type int"),
        (lambda team: team.advise(simulations="many"), "simulations is 'many', of type str"),
        (lambda team: team.evaluate([15]), "position 1: give its moves as text"),
        (lambda team: team.puzzles([3]), "puzzles are files, or rows"),
        (lambda team: league.match(team, "random", games="ten"), "games is 'ten'"),
        (lambda team: league.rate([team, "random"]), "each its own argument"),
        (lambda team: league.train("kuhn", None), "out is None"),
        (lambda team: league.exploit(team, simulations=np.int64(2), seed="x"), "seed is 'x'"),
    ],
)
def test_a_wrong_type_is_named(team, call, message):
    with pytest.raises(league.InputError, match=message):
        call(team)


def test_public_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(league.train)) is league.train
