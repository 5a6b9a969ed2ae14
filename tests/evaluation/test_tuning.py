import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import league
from league.api.loading import open_league
from league.api.measure import tuning as api
from league.evaluation.tuning import most_promising, run_trials
from league.storage.league_file import pack_league
from league_envs import make_game
from support.processes import isolated

SMALL = ["--trials", 8, "--games", 12, "--confirm", 60, "--simulations", 24, "--member", 0]


@pytest.fixture(scope="module")
def mistuned(tmp_path_factory):
    """Its priors are nearly flat, so a small search wastes what the network knows."""
    team = open_league("builtin:connect-four")
    play = team.config.play.model_copy(update={"prior_temperature": 100.0})
    path = tmp_path_factory.mktemp("tuning") / "flat.safetensors"
    path.write_bytes(
        pack_league(replace(team, config=team.config.model_copy(update={"play": play})))
    )
    return path


def test_it_finds_a_known_optimum_through_noise_better_than_the_top_score_does():
    ranges, losses = {"a": (0.5, 8.0), "b": (0.0, 1.0), "idle": (0.0, 1.0)}, []

    def loss(values):
        return 0.08 * np.log(values["a"] / 3) ** 2 + 0.3 * (values["b"] - 0.3) ** 2

    for seed in range(5):
        rng = np.random.default_rng(seed)

        def score(asked, rng=rng):
            return [rng.binomial(60, 0.6 - loss(values)) / 60 for values in asked]

        trials = list(run_trials(ranges, score, 45, 4, seed))
        luckiest = max(trials, key=lambda trial: trial.score).values
        losses.append([loss(most_promising(ranges, trials)), loss(luckiest)])
    chosen, luckiest = np.mean(losses, axis=0)
    assert chosen < min(luckiest, 0.015)  # A random setting loses 0.1.


def test_it_mends_a_mistuned_league_in_a_copy(cli, mistuned, tmp_path):
    before, out = mistuned.read_bytes(), tmp_path / "tuned.safetensors"
    options = ["--range", "prior_temperature=0.8,100", "--workers", 1, "--out", out, "--json"]
    result = cli("tune", mistuned, *SMALL, "--confirm", 200, *options).json
    assert result["elo_interval"][0] > 0 and result["adopted"]
    assert (result["games"], len(result["trials"])) == (200, 8)
    assert result["current"] == {"prior_temperature": 100}
    assert open_league(out).config.play.prior_temperature == result["settings"]["prior_temperature"]
    assert mistuned.read_bytes() == before


def test_settings_that_lose_the_fresh_games_are_not_stored(tmp_path):
    spec, out = "builtin:connect-four", tmp_path / "tuned.safetensors"
    sizes = {"trials": 2, "games": 2, "confirm": 100, "simulations": 24, "workers": 1}
    result = league.tune(spec, ranges={"prior_temperature": (50, 100)}, out=out, **sizes)
    assert result["elo"] < 0 and not result["adopted"]
    assert open_league(out).config.play == open_league(spec).config.play


def test_a_team_is_tuned_by_its_own_multipliers(cli):
    options = ["--trials", 2, "--games", 2, "--confirm", 2, "--simulations", 8, "--workers", 1]
    shown = cli("tune", "untrained:go:size=5", "--rule", "joint", *options).out
    assert "team_exploration=" in shown and "In 2 fresh games" in shown
    heard_at_the_root = cli("tune", "untrained:tic-tac-toe", "--rule", "joint", *options).out
    assert "exploration=" in heard_at_the_root and "team_exploration=" not in heard_at_the_root


def test_a_books_fresh_openings_are_never_a_trials(tmp_path):
    book = tmp_path / "book.txt"
    book.write_text("".join(f"{a}{b}\n" for a in "1234" for b in "567") * 2)
    draw, fresh = api._openings(make_game("connect-four"), book, 500, np.random.default_rng(0))
    tried, kept = ({opening.moves for opening in some} for some in (draw(100), fresh))
    assert len(tried) == len(kept) == len(fresh) == 6 and not tried & kept


@pytest.mark.extended
def test_it_spreads_over_a_private_ray(mistuned):
    options = [*SMALL, "--range", "prior_temperature=0.8,3", "--workers", 2, "--json"]
    command = isolated(sys.executable, "-m", "league", "tune", mistuned, *options)
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["elo"] > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["untrained:kuhn"], "does not search by GT-CFR"),
        (["builtin:connect-four", "--range", "exploraton=1,2"], "Did you mean 'exploration'"),
        (["builtin:connect-four", "--range", "exploration=2"], "two ends"),
        (["builtin:connect-four", "--range", "exploration=2,1"], "lower end first"),
        (["builtin:connect-four", "--range", "exploration=-1,1"], "exploration"),
        (["builtin:connect-four", "--trials", 0], "trials is 0"),
        (["builtin:connect-four", "--out", "tuned.json"], "tuned.safetensors"),
    ],
)
def test_bad_input_is_refused_before_any_game(cli, arguments, cause):
    assert cause in cli("tune", *arguments).refusal
