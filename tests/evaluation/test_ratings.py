"""The fit against players of known strength, `rate`, `mcts` in any game, and the ladder."""

from itertools import combinations

import numpy as np
import pytest

import league
from league.api.measure import ladder
from league.evaluation.matches.elo import score_of
from league.evaluation.ratings.fit import Pairing, fit_ratings
from league.tracking.mlflow_store import MlflowRun

TRUTH = np.array([0, 60, -120, 200, 350])


def simulated(rng, pairs, draw_share, bias):
    """Draws, and openings that favour a side, both leave the expected score as it is."""
    for a, b in combinations(range(len(TRUTH)), 2):
        score = score_of(TRUTH[a] - TRUTH[b])
        room = min(score, 1 - score)
        chances = score + bias * room * rng.choice([-1, 1], (pairs, 1)) * [1, -1]
        half_draws, luck = draw_share * np.minimum(chances, 1 - chances), rng.random((pairs, 2))
        results = (luck < chances - half_draws) / 2 + (luck < chances + half_draws) / 2
        yield Pairing(a, b, results.mean(axis=1))


@pytest.mark.parametrize(("draw_share", "bias"), [(0, 0), (0.6, 0), (0, 0.8)])
def test_ratings_are_recovered_and_intervals_cover_as_claimed(draw_share, bias):
    rng = np.random.default_rng(0)
    fits = [fit_ratings(5, list(simulated(rng, 20, draw_share, bias)))[1:] for _ in range(400)]
    elos, lows, highs = np.moveaxis(np.array(fits), 2, 0)
    np.testing.assert_allclose(elos.mean(axis=0), TRUTH[1:], atol=7)
    assert 0.925 < ((lows < TRUTH[1:]) & (highs > TRUTH[1:])).mean() < 0.975


def test_two_players_get_the_elo_of_their_score():
    scores = np.repeat([0.0, 0.5, 1.0], [1000, 3000, 6000])
    assert fit_ratings(2, [Pairing(1, 0, scores)])[1].value == pytest.approx(190.8, abs=0.1)


def test_a_player_who_wins_every_game_gets_a_finite_rating():
    even, sweep = np.full(20, 0.5), np.ones(20)
    *_, best = fit_ratings(3, [Pairing(0, 1, even), Pairing(2, 0, sweep), Pairing(2, 1, sweep)])
    assert 0 < best.low < best.value < best.high < 2000


def test_a_tournament_of_baselines_a_league_and_its_members(cli, tmp_path):
    players = "random", "mcts#simulations=100", "untrained:tic-tac-toe"
    options = "--games", 10, "--simulations", 4, "--members", "--plot", tmp_path / "elo.svg"
    result = cli("rate", *players, *options, "--json").json
    first, second, team, member, *_ = ratings = result["ratings"]
    assert len(ratings) == 3 + league.load(players[2]).members
    assert (first["name"], first["elo"], second["name"]) == ("random", 0, "mcts simulations=100")
    assert member["name"].startswith(f"{team['name']} member 0")
    assert second["elo_interval"][0] > 0
    assert result["cross_table"][0][1] == pytest.approx(1 - result["cross_table"][1][0])
    assert "mcts simulations=100" in (tmp_path / "elo.svg").read_text()
    assert "95% interval" in cli("rate", "random", "random", "--game", "kuhn").out


def test_a_run_is_rated_along_its_training_and_logged(cli, tmp_path):
    status = league.train(
        "tic-tac-toe", tmp_path, overrides={"cluster.workers": 0, "max_steps": 300}
    )
    result = cli("rate", tmp_path, "--simulations", 2, "--games", 100, "--json").json
    first, *_, last = result["ratings"]
    assert (first["seconds"], first["elo"], last["learner_steps"]) == (0, 0, status.learner_steps)
    assert last["elo_interval"][0] > 0
    assert (tmp_path / "ratings.png").exists()
    logged = MlflowRun(None, tmp_path)._client.get_run(status.mlflow_run_id).data.metrics
    assert logged["rating/elo"] == pytest.approx(last["elo"])
    (tmp_path / "ratings.png").write_text("mine")
    assert "ratings.png exists" in cli("rate", tmp_path).refusal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["untrained:kuhn"], "cannot be rated alone"),
        (["untrained:kuhn", "untrained:leduc"], "names kuhn and leduc"),
        (["untrained:kuhn", "random", "--games", 3], "even number"),
        (["untrained:kuhn#membr=1", "random"], "Did you mean 'member'"),
    ],
)
def test_bad_tournaments_are_refused(cli, arguments, message):
    assert message in cli("rate", *arguments).refusal


@pytest.mark.parametrize(("game", "games"), [("connect-four", 20), ("liars-dice", 100)])
def test_mcts_beats_random(game, games):
    result = league.match("mcts", "random", game=game, games=games, settings_a={"simulations": 64})
    assert result["elo_interval"][0] > 0


@pytest.mark.parametrize("game", ["go:size=5", "stormy-fate", "leduc", "holdem"])
def test_mcts_plays_other_games(game):
    result = league.match("mcts", "random", game=game, games=2, settings_a={"seconds": 0.001})
    assert (result["games"], result["forfeits"]) == (2, [])


def test_the_first_players_advantage_at_random_tic_tac_toe_is_the_known_one():
    """The first player wins 737 in 1,260 such games, and draws 160."""
    result = league.match("random", "random", game="tic-tac-toe", games=600, opening_plies=0)
    low, high = map(score_of, result["first_player"]["elo_interval"])
    assert 0.5 < low < (737 + 80) / 1260 < high


def test_the_ladder_rises_with_the_budget(cli, monkeypatch):
    monkeypatch.setattr(ladder, "BUDGETS", (4, 128))
    rungs = cli("depth", "tic-tac-toe", "--ladder", "--games", 40, "--json").json["ladder"]
    assert [rung["simulations"] for rung in rungs] == [0, 4, 128]
    assert rungs[2]["elo"] > max(rungs[1]["elo"], 0)
    assert "Elo over random play" in cli("depth", "tic-tac-toe", "--ladder", "--games", 2).out
