"""A study's one pass over the puzzles, against the separate searches of `league puzzles`."""

from dataclasses import replace
from itertools import islice

import numpy as np

from league.api.loading import open_league
from league.evaluation.puzzles.generated import generate_puzzles
from league.evaluation.puzzles.marking import Solver, mark
from league.evaluation.study.measures import Design, measure_puzzles
from league.recipes.registry import agent_for


def test_every_rule_size_and_budget_is_as_a_search_of_its_own():
    agent = agent_for(open_league("untrained:connect-four"))
    short = list(islice(generate_puzzles(agent.game, 0), 60))
    pairs = zip(short[:20], short[20:40], strict=True)
    puzzles = [*short[40:], *(replace(a, steps=a.steps + b.steps) for a, b in pairs)]
    found = measure_puzzles(agent, puzzles, Design(16, "lcb", 4, 2, seed=5))
    twins = {Solver(64, rule): found[f"rule/{rule}"] for rule in agent.selector_rules} | {
        Solver(8, member=2): found["members/alone"][2, 2],
        Solver(48, "lcb", size=3): found["members/team"][3, 2],
        Solver(8, "lcb", homogeneous_seed=5, size=2): found["copies/team"][1, 1],
        Solver(16, member=0): found["whole"][1],
    }
    sheet = mark(agent, puzzles, twins)
    for solver, solved in twins.items():
        assert np.array_equal(sheet.solved(solver), solved), solver
        assert 0 < solved.mean() < 1
