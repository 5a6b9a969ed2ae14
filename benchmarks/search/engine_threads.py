"""What UCI's Threads gives: simulations a second, and the cores in use, at a fixed time."""

import argparse
import time

from league.api.loading import open_league
from league.recipes.registry import agent_for
from league.search.limits import Limits
from league.serving.thinking import Thinker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:chess-alphazero")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--seconds", type=float, default=2)
    given = parser.parse_args()
    agent = agent_for(open_league(given.league))
    state = agent.game.initial()[0]
    Thinker(agent).warm_up(state)
    for threads in given.threads:
        budget, began = Limits(given.seconds), time.process_time()
        simulations = Thinker(agent, threads=threads).think(state, budget).simulations
        cpu, wall = time.process_time() - began, budget.elapsed
        print(
            f"{threads} threads: {simulations / wall:,.0f} simulations a second on "
            f"{cpu / wall:.2f} cores; {simulations / cpu:,.0f} for each second of CPU time"
        )


if __name__ == "__main__":
    main()
