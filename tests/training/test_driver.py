"""The self-play driver's games from a book."""

import numpy as np
import pytest

from league.recipes.registry import recipe_for
from league.training.config import TrainConfig
from league.training.learner import Learner

PLAYED_OUT = {"td_lambda": 1, "resign_value": None}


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
