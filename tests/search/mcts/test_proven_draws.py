import numpy as np

from league.search.config import SearchConfig
from league.search.mcts.forest import Forest
from league_envs import make_game
from support.leagues import blank_network


def test_a_proven_draw_with_nearly_all_the_prior_does_not_hide_a_better_move():
    game = make_game("chess")
    state = game.parse_position("r1b5/pp1p1k2/2p4p/8/8/2q5/K7/4qR2 b - - 1 42")
    stalemate = game.parse_move(state, "e1f1")

    def greedy_network(states, legal, members):
        found = blank_network(states, legal, members)
        found.logits[legal == stalemate] = 12
        found.values[:] = np.where(game.player(states) == 1, 0.8, -0.8)
        return found

    search = Forest(game, state[None], np.zeros(1, np.int32), greedy_network, SearchConfig())
    search.run(60)
    roots = search.roots()
    assert roots.actions[0, roots.best_slots()[0]] != stalemate
