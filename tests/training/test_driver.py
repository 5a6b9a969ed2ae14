"""The self-play driver: the first release's games from its seeds, and games from a book."""

import json

import numpy as np
import pytest

from league.population.diversity import intrinsic_reward
from league.recipes.registry import recipe_for
from league.storage.league_file import read_league
from league.training.config import TrainConfig
from league.training.learner import Learner
from league.training.rollouts import ActorParameters, join_columns

PLAYED_OUT = {"td_lambda": 1, "resign_value": None}


@pytest.mark.parametrize("name", ["tic-tac-toe", "kuhn", "holdem", "scotland-yard"])
def test_a_seed_gives_the_games_and_samples_that_it_gave(name, fixtures):
    """The first release wrote the fixture. `sums` has each replay column's sum of sizes."""
    then = json.loads((fixtures / "self-play-v1.json").read_text())[name]
    team = read_league(fixtures / then["league"])
    values = team.config.league_values() | {"self_play": {"games": 4, "records": True}}
    values["search"]["simulations"] = min(values["search"]["simulations"], 8)
    if name == "scotland-yard":
        values["gtcfr"]["by_rounds"] = False
    config, count = TrainConfig.parse(values), team.members
    reward = intrinsic_reward(team.standings["occupancy"], config.population)
    odds = np.full((count, 2, count), 1 / count)
    self_play = recipe_for(config).self_play(np.random.default_rng(0))
    parameters = ActorParameters(0, team.weights, odds, reward, None)
    rollouts = [self_play.play(parameters) for _ in range(then["plays"])]
    records = "".join(rollout.records for rollout in rollouts).splitlines()
    assert [json.loads(record)["moves"] for record in records] == then["games"]
    samples = join_columns([table for rollout in rollouts for table in rollout.samples.values()])
    sums = {column: np.abs(samples[column].astype(float)).sum() for column in then["sums"]}
    assert sums == pytest.approx(then["sums"], rel=0.01)


@pytest.mark.parametrize(("book_share", "same"), [(1, PLAYED_OUT), (0, {})])
def test_only_games_from_the_book_are_played_to_the_end(book_share, same, tmp_path):
    (book := tmp_path / "book.csv").write_text("moves\n44\n")

    def value_targets(**changes):
        settings = {"games": 16, "plies": 60, "td_lambda": 0.3, "resign_value": 0.01}
        settings |= {"book": str(book), "book_share": book_share, **changes}
        values = {"game": "connect-four", "search": {"simulations": 4}, "self_play": settings}
        method = recipe_for(config := TrainConfig.parse(values))
        self_play = method.self_play(np.random.default_rng(0))
        (samples,) = self_play.play(Learner(config, method, None).parameters()).samples.values()
        return samples["value"].tolist()

    assert value_targets(book_to_end=True) == value_targets(**same)
    assert value_targets() != value_targets(**PLAYED_OUT)
