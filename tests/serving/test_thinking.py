import numpy as np
import pytest

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.limits import Limits
from league.serving.thinking import Thinker
from support.leagues import random_states


@pytest.fixture(scope="module")
def agent():
    return agent_for(open_league("untrained:tic-tac-toe"))


@pytest.mark.parametrize("threads", [2, 4])
def test_threads_prove_the_solvers_result_and_so_does_the_tree_that_they_leave(agent, threads):
    game, thinker = agent.game, Thinker(agent, threads=threads)
    for state in random_states(game, 4, 1):
        while game.player(state[None])[0] >= 0:
            line = thinker.think(state, Limits(simulations=10**6)).lines[0]
            results = game.solve_moves(state, 10**6)
            assert line.proof and np.sign(line.value) == np.sign(max(results.values()))
            assert np.sign(results[line.moves[0]]) == np.sign(line.value)
            state = game.after(state, line.moves[0])


def test_many_positions_may_take_over_one_tree(agent):
    """As in a match, when several games have had the same moves."""
    start = agent.game.initial()
    earlier = agent.begin_search(start, member=0)
    visits = earlier.decide(500).roots.visits
    kept = earlier, np.zeros(8, np.int32)
    later = agent.begin_search(start.repeat(8, axis=0), member=0, earlier=kept)
    assert (later.search.roots().visits == visits).all()
    assert len(set(later.decide(100).chosen.values.tolist())) == 1


def test_threads_keep_to_the_allowed_moves_and_count_all_their_work(agent):
    state = agent.game.initial()[0]
    thought = Thinker(agent, threads=4).think(state, Limits(simulations=600), allowed=[1, 3])
    assert thought.lines[0].moves[0] in (1, 3) and 600 <= thought.simulations < 604
