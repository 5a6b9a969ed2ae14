"""Self-play simulations per core, beside pgx + mctx.

    python -m benchmarks.training.selfplay_speed [PRESET] [--peer-python PYTHON]

PYTHON needs `pip install jax pgx mctx`. Both sides play whole games from the start with Gumbel
search at 64 simulations a move, and are timed by the CPU seconds of their process, on one core.
"""

import argparse
import os
import subprocess
import sys
import time
from statistics import median

import numpy as np

from benchmarks.support import common
from league.nets.policy_value import build_evaluator
from league.recipes.presets import read_source, resolve_config
from league.recipes.registry import recipe_for
from league.training.learner import Learner
from league_envs import make_game

SIMULATIONS = 64
PEER_GAMES = {"connect-four": "connect_four", "chess": "chess", "go-9x9": "go_9x9"}
MLP = {"network": {"body": "mlp", "width": 256, "depth": 3}}


def rate(work, seconds: float) -> float:
    """`work` returns how much it did. Its first call, which compiles, is not counted."""
    work()
    done, began = 0, time.process_time()
    while time.process_time() - began < seconds:
        done += work()
    return done / (time.process_time() - began)


def ours(preset: str, overrides: dict, seconds: float) -> tuple[float, float]:
    """The rates of self-play, and of its network alone on a batch of the same size."""
    fixed = {"search.simulations": SIMULATIONS, "self_play.plies": 1, "self_play.quick_share": 0}
    fixed["self_play.random_plies"] = 0  # The peer searches every move too.
    config = resolve_config(read_source(preset), fixed | overrides)
    method, game = recipe_for(config), make_game(config.game)
    parameters = Learner(config, method, None).parameters()
    self_play = method.self_play(np.random.default_rng(0))
    playing = rate(lambda: self_play.play(parameters).simulations, seconds)
    evaluate = build_evaluator(game, config.network, config.population.members, parameters.weights)
    states = self_play._info["state"]
    legal, members = game.legal(states), np.zeros(len(states), np.int32)
    return playing, rate(lambda: len(evaluate(states, legal, members).values), seconds / 4)


def peer(python: str, preset: str, batch: int, seconds: float) -> float:
    inputs = int(np.prod(make_game(read_source(preset)["game"]).observation_shape))
    arguments = [PEER_GAMES[preset], inputs, batch, SIMULATIONS, seconds]
    command = [python, common.ROOT / "benchmarks/training/selfplay_peer.py", *arguments]
    return float(subprocess.check_output([str(part) for part in command]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", default="connect-four", choices=PEER_GAMES)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--peer-batches", type=int, nargs="+", default=[64, 256, 1024])
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    peers = {b: peer(given.peer_python, given.preset, b, given.seconds) for b in given.peer_batches}
    best = max(peers.values())
    print("pgx + mctx, by batch:", {batch: round(speed) for batch, speed in peers.items()})
    for name, overrides in ("the same MLP", MLP), ("the preset's network", {}):
        runs = [ours(given.preset, overrides, given.seconds) for _ in range(given.repeats)]
        speeds = sorted(playing for playing, _ in runs)
        print(
            f"{name}: {median(speeds):,.0f}/s ({speeds[0]:,.0f} to {speeds[-1]:,.0f}), "
            f"{median(speeds) / best:.2f}× the peer's best, "
            f"{median(playing / alone for playing, alone in runs):.0%} of the network alone"
        )


if __name__ == "__main__":
    main()
