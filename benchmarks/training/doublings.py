"""What each doubling of training gains, on one core and by CPU time.

    python -m benchmarks.training.doublings PRESET FOLDER --minutes 1 2 4 [--set KEY=VALUE ...]

It keeps a league at each of the minutes, and member 0 of each plays that of the one before. With
`--against`, each plays that league too, so that runs which differ in one setting can be compared.
Leagues that are in the folder already are only rated.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.support.contests import Side, duel
from league.recipes.presets import parse_assignments, read_source, resolve_config
from league.recipes.registry import recipe_for
from league.storage.league_file import pack_league
from league.training.config import TrainConfig
from league.training.runner import LocalRunner


def train(config: TrainConfig, paths: dict[float, Path]) -> None:
    with LocalRunner(config, recipe_for(config), lambda: None) as runner:
        while not runner.counters["learner_steps"]:  # Compiling is not training.
            runner.advance()
        began = time.process_time()
        for minutes, path in paths.items():
            while time.process_time() - began < 60 * minutes:
                runner.advance()
            path.write_bytes(pack_league(runner.league()))
            print(f"{minutes:g} minutes: {runner.counters}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 2, 4])
    parser.add_argument("--set", nargs="+", default=[])
    parser.add_argument("--against")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--simulations", type=int, default=64)
    given = parser.parse_args()
    paths = {minutes: given.folder / f"{minutes:g}.safetensors" for minutes in given.minutes}
    if not all(path.exists() for path in paths.values()):
        given.folder.mkdir(parents=True, exist_ok=True)
        settings = parse_assignments(["cluster.workers=0", "device=cpu", *given.set])
        train(resolve_config(read_source(given.preset), settings), paths)
    leagues = list(map(str, paths.values()))
    others = [(given.against, league) for league in leagues if given.against]
    for pair in [*pairwise(leagues), *others]:
        earlier, later = (Side(league, given.simulations, 0) for league in pair)
        print(f"{pair[1]} over {pair[0]}: {duel(later, earlier, given.games)}", flush=True)


if __name__ == "__main__":
    main()
