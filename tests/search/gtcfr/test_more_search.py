"""Exploitability falls as search grows, with exact leaf values and with a trained network."""

from itertools import pairwise

import pytest

from league.recipes.registry import agent_for
from league.recipes.scotland_yard.rounds import RoundsSearch
from league.search.gtcfr.config import GTCFRConfig
from league.search.gtcfr.resolving import compose_policy
from league.search.gtcfr.search import GTCFR
from league.search.gtcfr.whole_tree import ExactValues, PublicTree
from league.storage.league_file import read_league
from league_envs.core.registry import make_game
from league_envs.games.scotland_yard.searched import SearchedScotlandYard
from support.gtcfr import Ignorant

VILLAGE = "scotland-yard:stations=12,starts=3/9,rounds=2,tickets=2/0/0,x_tickets=2/0/0/0/0"


def exploitabilities(search, budgets):
    tree = PublicTree(search.game)
    return [tree.exploitability(compose_policy(search, tree, (0, 0), s)) for s in budgets]


def falls(values):
    return all(more < 0.8 * less for less, more in pairwise(values))


def test_with_exact_leaves_in_liars_dice():
    game = make_game("liars-dice:faces=3")
    config = GTCFRConfig(expansions_per_update=0.25, prior_weight=0)
    found = exploitabilities(GTCFR(game, ExactValues(game, 30), config), (1, 4, 16))
    assert falls(found), found


@pytest.mark.parametrize(
    "spec", [VILLAGE, pytest.param("scotland-yard:map=glasses", marks=pytest.mark.extended)]
)
def test_with_exact_leaves_in_scotland_yard_searched_by_rounds(spec):
    game = SearchedScotlandYard(make_game(spec))
    config = GTCFRConfig(expansions_per_update=0.125, belief_tolerance=0.05)
    found = exploitabilities(RoundsSearch(game, ExactValues(game, 60), config), (1, 4, 16))
    assert falls(found), found


@pytest.mark.parametrize("name", ["liars-dice", "glasses"])
@pytest.mark.parametrize(("expansions", "budgets"), [(0.125, (1, 4, 16)), (1, (4, 16, 64))])
def test_with_a_trained_network(name, expansions, budgets, fixtures):
    league = read_league(fixtures / f"leagues/{name}-trained.safetensors")
    search = agent_for(league).search.with_expansions(expansions)
    found = exploitabilities(search, budgets)
    assert falls(found), found
    ignorant = GTCFR(search.game, Ignorant(search.game), search.config)
    assert found[1] < 0.8 * exploitabilities(ignorant, budgets[1:2])[0]
