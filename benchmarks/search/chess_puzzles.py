"""A chess league on Lichess puzzles, STS, Win At Chess and Penrose's fortress."""

import argparse

import numpy as np

from benchmarks.support.contests import Side, public_puzzles, solve
from league.evaluation.puzzles.scoring import RATING_BAND

SUITES = {"STS points": "STS1-STS15_LAN_v3.epd", "Win At Chess": "wacnew.epd"}


def show(name: str, credits: np.ndarray) -> None:
    error = credits.std() / len(credits) ** 0.5
    print(f"{name} ({len(credits)}): {100 * credits.mean():.1f} ± {196 * error:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:chess")
    parser.add_argument("--simulations", type=int, default=800)
    given = parser.parse_args()
    team = Side(given.league, given.simulations)
    puzzles = public_puzzles(game := team.agent().game)
    show("Lichess", credits := solve(team, puzzles)[0])
    bands = np.array([puzzle.rating // RATING_BAND for puzzle in puzzles])
    for band in np.unique(bands):
        show(f"  rated {band * RATING_BAND}-{(band + 1) * RATING_BAND - 1}", credits[bands == band])
    for name, file in SUITES.items():
        show(name, solve(team, public_puzzles(game, f"chess-suites/{file}"))[0])
    (penrose,) = public_puzzles(game, "chess-suites/penrose.epd")
    print(f"Penrose, a draw: {team.choose(penrose.steps[0].state[None])[0].values[0]:+.2f}")


if __name__ == "__main__":
    main()
