"""A run says when it has levelled off, and only then."""

from dataclasses import replace

import pytest

from league.api.loading import open_league
from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.storage.run_folder import RunFolder
from league.training.plateau import PlateauWatch

METRIC = "strength/elo_per_doubling"


@pytest.fixture
def watch(tmp_path):
    def watch(earlier):
        series = RunFolder(tmp_path).series
        watch = PlateauWatch(recipe_for(resolve_config({"game": "connect-four"})), series)
        series.add(300, earlier, 10)
        return watch

    return watch


def test_a_league_that_equals_its_earlier_self_gets_the_remedy_once_a_doubling(watch, caplog):
    league = open_league("builtin:connect-four")
    watch = watch(league)
    assert watch.measure(league, 100, cost=0) == watch.measure(league, 600, cost=60) == {}
    assert abs(watch.measure(league, 600, cost=0.1)[METRIC]) < 15
    assert "levelled off" in caplog.text and "search.simulations" in caplog.text
    assert watch.measure(league, 800, cost=0.1) == {}


def test_a_league_that_gains_is_left_in_peace(watch, caplog):
    league = open_league("builtin:connect-four")
    earlier = replace(league, weights=open_league("untrained:connect-four").weights)
    assert watch(earlier).measure(league, 600, cost=0.1)[METRIC] > 200
    assert not caplog.text
