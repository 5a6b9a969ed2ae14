"""The same grid of search settings for a league's team and for its member 0.

Each setting plays member 0 with the league's own settings. In chess it also tries short mates,
which no figure reports on, and halving its errors there is worth 100 Elo.
"""

import argparse
from itertools import product

import numpy as np

from benchmarks.support.contests import Side, duel, public_puzzles, solve
from league.evaluation.matches.elo import estimate_elo

_ELO_OF_HALF_THE_ERRORS = 100
_MATES, _MATE_SIMULATIONS = 400, 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league")
    parser.add_argument("--explorations", type=float, nargs="+", default=[1.2, 1.8])
    parser.add_argument("--temperatures", type=float, nargs="+", default=[1.2, 1.8])
    parser.add_argument("--games", type=int, default=128)
    parser.add_argument("--simulations", type=int, default=100)
    given = parser.parse_args()
    rival = Side(given.league, given.simulations, 0)
    game, mates = rival.agent().game, []
    if game.name == "chess":
        mates = public_puzzles(game, "chess-puzzles/mate_in_2.pgn", "chess-suites/matetrack.epd")
    for name, size in ("member 0", 1), ("the team", None):
        for exploration, temperature in product(given.explorations, given.temperatures):
            search = {"exploration": exploration, "prior_temperature": temperature}
            search |= {"team_exploration": 1, "team_temperature": 1}
            side = rival._replace(member=None, size=size, search=tuple(search.items()))
            result = duel(side, rival, given.games, seed=100)
            merit, tactics = estimate_elo(result.pairs).value, ""
            if mates:
                credits, _ = solve(side._replace(simulations=_MATE_SIMULATIONS), mates[:_MATES])
                merit -= _ELO_OF_HALF_THE_ERRORS * np.log2(errors := (credits < 1).mean())
                tactics = f"; {errors:.1%} errors"
            print(
                f"{name}, {exploration}, {temperature}: {result}{tactics}; merit {merit:.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
