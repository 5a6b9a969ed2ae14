"""A chess league beside `untrained:chess` on Lichess puzzles, STS, Win At Chess and Penrose."""

import argparse
from functools import partial

import common
import numpy as np

from league.api.loading import open_league
from league.evaluation.puzzles.marking import attempt
from league.evaluation.puzzles.puzzle import Puzzle, ReadOptions
from league.evaluation.puzzles.reading import read_puzzles
from league.evaluation.puzzles.scoring import RATING_BAND
from league.recipes.registry import agent_for
from league.team.agent import Agent

LICHESS = ("chess-puzzles/lichess_11col.csv", "chess-puzzles/lichess_kagi_sortkey.csv")
SUITES = {"STS points": "STS1-STS15_LAN_v3.epd", "Win At Chess": "wacnew.epd"}


def read(team: Agent, *names: str) -> list[Puzzle]:
    files = (read_puzzles(team.game, common.public_data(name), ReadOptions()) for name in names)
    return [puzzle for file in files for puzzle in file if isinstance(puzzle, Puzzle)]


def earned(team: Agent, puzzles: list[Puzzle], simulations: int) -> np.ndarray:
    return attempt(puzzles, partial(team.choose, simulations=simulations))[0]


def mean(credits: np.ndarray) -> str:
    error = credits.std(ddof=1) / len(credits) ** 0.5
    return f"{100 * credits.mean():.1f} ± {196 * error:.1f}"


def show(name: str, before: np.ndarray, after: np.ndarray) -> None:
    print(
        f"{name} ({len(after)}): untrained {mean(before)}, trained {mean(after)}, "
        f"gain {mean(after - before)}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:chess")
    parser.add_argument("--simulations", type=int, default=800)
    given = parser.parse_args()
    teams = [agent_for(open_league(spec)) for spec in ("untrained:chess", given.league)]
    trained, budget = teams[1], given.simulations

    puzzles = read(trained, *LICHESS)
    before, after = (earned(team, puzzles, budget) for team in teams)
    show("Lichess", before, after)
    print(f"  chance: {np.mean([puzzle.chance(trained.game) for puzzle in puzzles]):.1%}")
    bands = np.array([puzzle.rating // RATING_BAND for puzzle in puzzles])
    for band in np.unique(bands):
        name = f"  rated {band * RATING_BAND}-{(band + 1) * RATING_BAND - 1}"
        show(name, before[bands == band], after[bands == band])

    for name, file in SUITES.items():
        suite = read(trained, f"chess-suites/{file}")
        show(name, *(earned(team, suite, budget) for team in teams))
    (penrose,) = read(trained, "chess-suites/penrose.epd")
    fortress = penrose.steps[0].state[None]
    for simulations in budget, 100 * budget:
        values = [team.choose(fortress, simulations)[0].values for team in teams]
        print(
            f"Penrose at {simulations} simulations, a draw if within {penrose.margin}: "
            f"untrained {values[0][0]:+.2f}, trained {values[1][0]:+.2f}"
        )


if __name__ == "__main__":
    main()
