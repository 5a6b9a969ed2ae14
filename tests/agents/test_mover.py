"""One side of a match, which keeps its trees."""

import numpy as np
import pytest

from league.agents.requests import Turn
from league.api.loading import open_league
from league.recipes.registry import agent_for


@pytest.mark.parametrize("rule", ["joint", "lcb"])
def test_a_new_game_shares_a_batch_with_kept_trees_and_takes_over_none(rule, monkeypatch):
    agent = agent_for(open_league("untrained:connect-four"))
    begun, begin = [], agent.begin_search

    def watched(*arguments, **options):
        begun.append(begin(*arguments, **options))
        return begun[-1]

    def turn(*moves):
        state = agent.game.replay(None, [str(move + 1) for move in moves])
        return Turn(None, moves, state, 0, 0, list(range(7)))

    monkeypatch.setattr(agent, "begin_search", watched)
    move = agent.mover(800, rule, None, np.random.default_rng(0))
    (first,) = move([turn()])
    move([turn(first, 3), turn((first + 1) % 7, 3)])
    assert len(begun) == 2
    kept, new = begun[1].search.roots().visits.reshape(2, -1).sum(axis=1)
    assert kept > begun[1].spent()[0] and new == begun[1].spent()[1] >= 400
