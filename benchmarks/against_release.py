"""Self-play, `advise` and `league --help` beside a checkout of the first release, by CPU time.

    git worktree add ../release 8c8caec
    python benchmarks/against_release.py ../release

Both sides take turns, on the same league files, which are the release's.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import common

SELF_PLAY = """
import sys, time
from pathlib import Path
import numpy as np
from league.api.loading import open_league
from league.training.config import TrainConfig
try:
    from league.recipes.registry import recipe_for
    from league.population.diversity import intrinsic_reward
    from league.training.rollouts import ActorParameters
except ImportError:  # The release's names
    from league.population.diversity import incentive as intrinsic_reward
    from league.training.method import Orders as ActorParameters
    from league.training.methods import method_for as recipe_for

team, games, plays = open_league(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
config = TrainConfig.parse(team.config.model_dump() | {"self_play": {"games": games}})
odds = np.full((team.members, 2, team.members), 1 / team.members)
reward = intrinsic_reward(team.standings["occupancy"], config.population)
parameters = ActorParameters(0, team.weights, odds, reward, None)
self_play = recipe_for(config).self_play(np.random.default_rng(0))
self_play.play(parameters), self_play.play(parameters)
began = time.process_time()
simulations = sum(self_play.play(parameters).simulations for _ in range(plays))
print(1e6 * (time.process_time() - began) / simulations)
"""


class Checkout:
    def __init__(self, root: Path, folder: Path) -> None:
        """`folder` gets a link by which the checkout's presets are found under their own name."""
        folder.mkdir()
        (folder / "league_presets").symlink_to(root / "configs")
        path = os.pathsep.join(map(str, (root, root / "envs", folder)))
        self._place = {"cwd": folder, "env": os.environ | {"PYTHONPATH": path}}
        self._place["env"].pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, *arguments: object) -> str:
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, text=True, **self._place)

    def command_seconds(self, *arguments: object) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        self.run("-m", "league", *arguments)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    def microseconds_a_simulation(self, *arguments: object) -> float:
        return float(self.run("-c", SELF_PLAY, *arguments))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    release = given.release.resolve()
    four, leduc = (release / f"configs/builtin/{n}.safetensors" for n in ("connect-four", "leduc"))
    command, self_play = Checkout.command_seconds, Checkout.microseconds_a_simulation
    measures = {
        "league --help, s": (command, "--help"),
        "league advise, Connect Four, s": (command, "advise", four, "--moves", "4453"),
        "self-play, Connect Four, µs a simulation": (self_play, four, 256, 2),
        "self-play, Leduc, µs a simulation": (self_play, leduc, 64, 3),
    }
    with tempfile.TemporaryDirectory() as folder:
        sides = Checkout(release, Path(folder, "then")), Checkout(common.ROOT, Path(folder, "now"))
        for name, (measure, *arguments) in measures.items():
            rounds = [
                [measure(side, *arguments) for side in sides] for _ in range(given.rounds + 1)
            ]
            then, now = map(median, zip(*rounds[1:], strict=True))  # The first round compiles.
            ratios = [ours / theirs for theirs, ours in rounds[1:]]
            spread = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"{name}: release {then:.3g}, now {now:.3g}; now over then {spread}", flush=True)


if __name__ == "__main__":
    main()
