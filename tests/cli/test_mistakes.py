"""Slips that once passed in silence, or got the wrong explanation."""

from dataclasses import replace

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.evaluation.matches.openings import START
from league.evaluation.matches.person import Session
from league.evaluation.matches.players import RandomPlayer
from league.recipes.presets import resolve_config
from league.storage.league_file import pack_league
from league.storage.run_folder import RunFolder
from league_envs import make_game
from support.own_games import edited

DICE = """
from league_envs import CHANCE, TERMINAL, Rules

class Race(Rules):
    values, num_actions, max_plies = range(4), 2, 3

    def start(self): return (0,)
    def player(self, state): return (CHANCE, 0, CHANCE, TERMINAL)[state[0]]
    def legal(self, state): return [1]
    def step(self, state, move): return (state[0] + 1,)
    def payoff(self, state): return 1
    def format_move(self, state, move): return ("six", "go", "two")[state[0]]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A run in a folder where a start with other settings was killed before it saved."""
    folder = tmp_path_factory.mktemp("restarted") / "run"
    with RunFolder(folder).claim(
        resolve_config({"game": "tic-tac-toe", "network.width": 8192}), None
    ):
        pass
    settings = {"cluster.workers": 0, "max_games": 3700, "retention.league_games": 900}
    league.train("tic-tac-toe", folder, overrides=settings)
    return folder


def test_a_run_that_saved_nothing_starts_again_with_other_settings(run, cli):
    assert "8192" not in (run / "config.yaml").read_text() + (run / "run.json").read_text()
    assert "holds another run" in cli("train", "kuhn", "--out", run).refusal


def test_copies_of_the_league_do_not_wait_for_a_checkpoint(run):
    assert [int(path.stem) // 900 for path in sorted(run.glob("leagues/*"))] == [1, 2, 3, 4]


def test_a_checkpoint_loads_as_a_league(run, cli):
    newest = max(run.glob("checkpoints/*.safetensors"))
    assert cli("advise", newest, "--json").json == cli("advise", run, "--json").json


def test_a_league_is_not_exported_under_another_formats_name(run, cli, tmp_path):
    assert "not as .onnx" in cli("export", run, tmp_path / "team.ONNX").refusal
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("body", ["mlp", "resnet", "sparse"])
def test_a_file_that_claims_a_huge_network_takes_no_memory(run, cli, tmp_path, monkeypatch, body):
    small = open_league(run)
    network = small.config.network.model_copy(update={"body": body, "width": 8192, "depth": 80})
    huge = replace(small, config=small.config.model_copy(update={"network": network}))
    (tmp_path / "huge.safetensors").write_bytes(pack_league(huge))
    monkeypatch.setattr("league.nets.conv.dense.DenseModule", None)  # It must not be built.
    assert "do not fit their network" in cli("advise", tmp_path / "huge.safetensors").refusal


@pytest.mark.parametrize("arguments", ["state, mover", "state"])
def test_plain_rules_may_have_their_own_diversity_features(tmp_path, arguments):
    own = f"    def occupancy(self, {arguments}):\n        return [state[12] / 2, 1]\n\n"
    game = make_game(str(edited(tmp_path, "hex.py", "    def payoff", own + "    def payoff")))
    features = game.occupancy(game.replay(moves="c3")[None], np.zeros(1, np.int32))
    assert (game.occupancy_size, features.tolist()) == (2, [[0.5, 1]])


def test_check_finds_diversity_features_that_are_out_of_range(tmp_path, cli):
    own = "    def occupancy(self, state, mover):\n        return [sum(state)]\n\n    def payoff"
    outcome = cli("check", edited(tmp_path, "hex.py", "    def payoff", own))
    assert outcome.code != 0 and "numbers from 0 to 1" in outcome.out + outcome.err


def test_a_person_is_shown_the_dice(tmp_path):
    (tmp_path / "race.py").write_text(DICE)
    said = []
    game = make_game(str(tmp_path / "race.py"))
    Session(game, RandomPlayer(np.random.default_rng(0)), 0, lambda _: "go", said.append).play(
        START, 0
    )
    assert [line for line in said if "Chance" in line] == ["Chance gives six.", "Chance gives two."]
