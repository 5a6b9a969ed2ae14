"""Hold'em's regret updates a second, and the time of advice that remembers nothing."""

import argparse
import time

import numpy as np

from league.agents.requests import MoveRequest
from league.api.loading import open_league
from league.recipes.registry import agent_for
from league_base.blas import one_blas_thread
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.games.holdem.betting import CALL, DEAL, DEALT, RAISE, ROUNDS, TURN
from league_envs.games.holdem.sizing import raise_totals

HAND = ["", "r300c/Qh9s4d", "r300c/Qh9s4d/cc/2c", "r300c/Qh9s4d/cc/2c/cc/7s"]
UPDATES, REPEATS = 64, 7


@one_blas_thread()
def updates_a_second(agent, moves):
    """Of a whole search from the start of a round, with its tree, gadget and measures."""
    states, branches = agent.game.history(None, moves)
    line, _ = agent.with_search({"target": 0}).line(states[-1], branches, 0, UPDATES)
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        solved = line.search.solve(line.state, line.ranges, line.entry)
        times.append(time.process_time() - began)
    return UPDATES / np.median(times), len(solved.tree.states)


def wild_question(agent, dealt, rng):
    """A decision with so many cards out. A third of the moves are bets, of any size."""
    while True:
        stack = float(rng.choice([20, 50, 100, 200]))
        game, deck, branches = agent.game_at(stack), rng.permutation(52).tolist(), []
        state = game.initial()[0]
        while state[TURN] != TERMINAL:
            if state[TURN] >= 0 and state[DEALT] == dealt and rng.random() < 0.5:
                return MoveRequest(moves=game.format_line(None, branches), stack=stack, chart=True)
            if state[TURN] == CHANCE:
                branches.append(DEAL + deck.pop())
            else:
                total = max(raise_totals(state, [rng.uniform(0.25, 1.25)], 0))
                branches.append(RAISE + total if total and rng.random() < 1 / 3 else CALL)
            state = game.after(state, branches[-1])


def seconds_of(league, request):
    agent, began = agent_for(league), time.process_time()
    agent.advise(request)
    return time.process_time() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:holdem")
    parser.add_argument("--questions", type=int, default=30, help="in each round")
    asked = parser.parse_args()
    loaded, draws = open_league(asked.league), np.random.default_rng(0)
    team = agent_for(loaded)
    for name, played in zip(ROUNDS, HAND, strict=True):
        print(
            "{}: {:,.0f} updates a second, on {} nodes".format(
                name, *updates_a_second(team, played)
            )
        )
    for name, cards in zip(ROUNDS, (0, 3, 4, 5) if asked.questions else (), strict=False):
        spent = [
            seconds_of(loaded, wild_question(team, cards, draws)) for _ in range(asked.questions)
        ]
        print(f"{name}: advice takes {np.median(spent):.2f} s (median), at most {max(spent):.2f}")
