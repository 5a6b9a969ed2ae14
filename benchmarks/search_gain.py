"""This search against an earlier release's, both on that release's own chess league.

The release plays in a process of its own. For the games, the first pairs fix our budget at the CPU
time that the release takes; they are not counted.
"""

import argparse
import os
import pickle
import subprocess
import sys
from pathlib import Path

import common  # noqa: F401
import numpy as np
from contests import Duel, Side, Timed, opening_plies, play_pairs, public_puzzles, ratio, solve

from league.agents.perfect.selector import Choices
from league.evaluation.matches.openings import at_random
from league.evaluation.matches.players import Player
from league.evaluation.puzzles.marking import attempt

TIMING_PAIRS = 6
RELEASE = """
import pickle, sys, time
from pathlib import Path
from league.population.league_file import read_league
from league.population.selector import Team
team = Team(read_league(Path(sys.argv[1])))
while asked := pickle.load(sys.stdin.buffer):
    began, (choices, spent) = time.process_time(), team.choose(*asked)
    pickle.dump((tuple(choices), spent, time.process_time() - began), sys.stdout.buffer)
    sys.stdout.flush()
"""


class Release(Player):
    name = "release"

    def __init__(self, checkout: Path, file: Path, simulations: int) -> None:
        paths = os.pathsep.join(map(str, (checkout, checkout / "envs")))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", RELEASE, file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": paths},
        )
        self._simulations, self.seconds = simulations, 0.0

    def search(self, states: np.ndarray) -> tuple:
        pickle.dump((states, self._simulations), self._process.stdin)
        self._process.stdin.flush()
        choices, spent, seconds = pickle.load(self._process.stdout)
        self.seconds += seconds
        return Choices(*choices), spent

    def choose(self, turns: list) -> list[int]:
        return self.search(np.stack([turn.state for turn in turns]))[0].actions.tolist()

    def close(self) -> None:
        self._process.communicate(pickle.dumps(None))


def play(side: Side, release: Release, pairs: int, seed: int) -> Duel:
    game, player, release.seconds = side.agent().game, Timed(side.player()), 0.0
    openings = at_random(game, pairs, opening_plies(game), np.random.default_rng(seed))
    pieces = (openings[at : at + 25] for at in range(0, pairs, 25))
    scores = [pair for piece in pieces for pair in play_pairs(game, [player, release], piece)]
    return Duel(scores, player.seconds / release.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="A checkout of release 8c8caec.")
    parser.add_argument("--simulations", type=int, default=800)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--member", type=int, help="By default, the selector plays.")
    given = parser.parse_args()
    file = given.release / "configs/builtin/chess.safetensors"
    side = Side(str(file), given.simulations, given.member)
    release, puzzles = (
        Release(given.release, file, side.simulations),
        public_puzzles(side.agent().game),
    )
    ours, theirs = solve(side, puzzles)[0] < 1, attempt(puzzles, release.search).credits < 1
    print(f"Lichess errors: {ours.mean():.1%} against {theirs.mean():.1%}, {ratio(ours, theirs)}")
    if given.games:
        cost = play(side._replace(simulations=side.simulations // 2), release, TIMING_PAIRS, 1).cost
        side = side.slowed(2 * cost)
        print(f"With {side.simulations} simulations: {play(side, release, given.games // 2, 0)}")
    release.close()


if __name__ == "__main__":
    main()
