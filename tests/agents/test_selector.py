"""The rules, their budgets, and the baselines."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from league.api.loading import open_league
from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.marking import Solver, mark
from league.evaluation.puzzles.puzzle import ReadOptions, Step
from league.evaluation.puzzles.reading import read_puzzles
from league.population.registries import SELECTORS
from league.recipes.registry import agent_for
from league.search.config import SearchConfig
from league.search.roots import Roots
from support.leagues import random_states

HARD_SETS = [f"connect-four/Test_{name}.per_move.txt" for name in ("L2_R2", "L1_R2", "L1_R3")]


@pytest.fixture(scope="module")
def team():
    return agent_for(open_league("builtin:connect-four"))


def roots_of(visits, values, prior=0.5):
    visits = np.array(visits)
    shape = visits.shape
    return Roots(
        0 * visits, visits >= 0, np.full(shape, prior), visits, np.array(values), 0 * visits
    )


def test_each_published_rule_picks_by_its_own_formula():
    visits = [[99, 1], [1, 3], [80, 20], [60, 40]]
    values = [[0.1, 0.0], [0.9, 0.8], [0.7, 0.6], [0.3, -0.9]]
    roots = roots_of(visits, values)
    rules = [SELECTORS.build(name, None) for name in ("visit", "value", "lcb", "gap")]
    picks = [rule.rank(roots, SearchConfig(exploration=1.5)).argmax() for rule in rules]
    assert picks == [0, 1, 2, 3]


def test_a_better_value_overrules_visits_only_when_it_is_well_tried():
    roots = roots_of([[60, 40], [97, 3]], [[0.1, 0.3], [0.1, 0.9]])
    assert roots.best_slots().tolist() == roots.policy().argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize("rule", SELECTORS.builtin)
@pytest.mark.parametrize("budget", [1, 7, 200])
def test_no_position_gets_more_than_the_budget(team, rule, budget):
    assert team.choose(random_states(team.game, 30, 8), budget, rule)[1].max() <= budget


@pytest.mark.parametrize("size", [None, 1], ids=["the team", "member 0"])
def test_a_settled_position_leaves_its_budget_and_seldom_changes_its_move(team, size):
    states = random_states(team.game, 200, 6)
    early = team.begin_search(states, "joint", size=size).decide(400)
    whole = team.begin_search(states, "joint", size=size)
    whole.think(400)
    is_open = ~whole.is_finished()
    assert (whole.spent()[is_open] == 400).all()
    assert early.spent[is_open].min() >= 200
    assert 0.2 < (early.spent[is_open] < 400).mean() < 1
    assert (early.chosen.actions == whole.selection().chosen.actions).mean() >= 0.97


def test_the_joint_search_of_a_position_depends_on_it_alone(team):
    states = random_states(team.game, 12, 8)
    together = team.begin_search(states, "joint").decide(200).roots
    for row, state in enumerate(states):
        (visits,) = team.begin_search(state[None], "joint").decide(200).roots.visits
        assert together.visits[row, : len(visits)].tolist() == visits.tolist()


def test_the_selector_never_sees_an_answer(team):
    puzzles = list(islice(generate_puzzles(team.game, 0), 30))
    altered = [replace(p, id="", steps=(Step(p.steps[0].state, {0: 1.0}),)) for p in puzzles]
    true, false = (mark(team, own, [Solver(200)]).marks for own in (puzzles, altered))
    np.testing.assert_equal(true[Solver(200)][1:3], false[Solver(200)][1:3])
    assert true[Solver(200)].credits.mean() > false[Solver(200)].credits.mean()


def test_the_homogeneous_teams_noise_varies_its_search_and_costs_little(team, public_data):
    puzzles = [
        p for n in HARD_SETS for p in read_puzzles(team.game, public_data / n, ReadOptions())
    ]
    solvers = Solver(120, member=0), Solver(120, "visit", homogeneous_seed=0, size=1)
    plain, noisy = mark(team, puzzles, solvers).marks.values()
    assert abs(plain.credits.mean() - noisy.credits.mean()) <= 0.005
    team_search = team.begin_search(
        np.stack([p.steps[0].state for p in puzzles[-200:]]), "visit", homogeneous_seed=0
    )
    proposals = team_search.decide(600).proposals.actions
    assert (proposals != proposals[:, :1]).any(axis=1).mean() > 0.1
