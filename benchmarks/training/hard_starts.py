"""Fine-tune a chess league by self-play from fortresses, and score it before and after.

Self-play gets the positions of every other fortress and of Penrose's, and no answers. Neighbouring
rows of the file are often one study, so rows with the same pieces stay on one side of the split.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import league
from benchmarks.support import common
from benchmarks.support.contests import Side, public_puzzles, solve

# Chosen by Penrose's value and by games against the parent, not by Lichess.
SETTINGS = {
    "self_play.book_share": 0.08,
    "self_play.book_to_end": True,
    "self_play.games": 96,
    "learner.learning_rate": 0.002,
    "replay.window": 0.8,
    "population.calibration_positions": 0,
}
PENROSE_REPEATS = 90  # Half of the book.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("league", nargs="?", default="builtin:chess-alphazero")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--simulations", type=int, default=800)
    given = parser.parse_args()
    game = Side(given.league, 1).agent().game
    fortresses = public_puzzles(game, "chess-suites/fortresses.epd")
    (penrose,) = public_puzzles(game, "chess-suites/penrose.epd")
    fens = [game.format_position(p.steps[0].state) for p in (*fortresses, penrose)]
    pieces = ["".join(sorted(filter(str.isalpha, fen.split()[0]))) for fen in fens[:-1]]
    is_trained = np.unique(pieces, return_inverse=True)[1] % 2 == 0
    starts = [*np.array(fens[:-1])[is_trained], *[fens[-1]] * PENROSE_REPEATS]
    lichess = public_puzzles(game)
    with tempfile.TemporaryDirectory() as folder:
        (book := Path(folder, "starts.epd")).write_text("\n".join(starts))
        changes = SETTINGS | {"self_play.book": str(book), "cluster.workers": given.workers}
        changes |= {"seed": given.seed}
        run = f"{folder}/run"
        league.train(
            "chess-alphazero", run, minutes=given.minutes, overrides=changes, parent=given.league
        )
        for name, spec in ("Before", given.league), ("After", run):
            side = Side(spec, given.simulations)
            solved = solve(side, fortresses)[0] >= 1
            for label, rows in ("trained on", is_trained), ("held out", ~is_trained):
                print(f"{name}: fortresses {label}: {solved[rows].sum()} of {rows.sum()}")
            value = side.choose(penrose.steps[0].state[None])[0].values[0]
            print(f"{name}: Penrose, trained on: {value:+.2f}")
            share = (solve(side, lichess)[0] >= 1).mean()
            print(f"{name}: Lichess: {common.percent(share, len(lichess))}", flush=True)


if __name__ == "__main__":
    main()
