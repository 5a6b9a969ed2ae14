"""Self-play by two Ray workers, against two independent processes.

    python -m benchmarks.training.cluster_throughput [PRESET] [--seconds 60]

Both sides play with the same untrained weights. Under Ray every rollout goes on into the learner's
replay, but the learner takes no steps. The rate by the clock needs two idle cores.
"""

import argparse
import time
from functools import partial

import numpy as np

from benchmarks.support import runners
from league.cluster.ray_runner import start_ray_runner
from league.recipes.presets import read_source, resolve_config
from league.recipes.registry import recipe_for

WARM_UP = 10  # rollouts, by which the games are spread over all their stages


def bare_step(config, seed):
    from league.training.learner import Learner

    method = recipe_for(config)
    learner = Learner(config, method, None)
    self_play = method.self_play(np.random.default_rng(seed))
    for _ in range(2 * WARM_UP):  # As under Ray, the diversity reward follows the games so far.
        learner.add_and_train(
            self_play.play(parameters := learner.parameters()), parameters.version
        )
    return lambda: self_play.play(parameters).simulations


def on_ray(config, seconds):
    with start_ray_runner(None, config, recipe_for(config), lambda: None) as runner:

        def next_rollout():
            counted = runner.counters
            while runner.counters == counted:
                runner.advance()
            return runner.counters["simulations"]

        while runner.measures()["cluster/workers"] < 2:
            next_rollout()
        for _ in range(2 * WARM_UP):
            first = next_rollout()
        began, before = time.monotonic(), runners.cpu_seconds()
        while time.monotonic() < began + seconds:
            done = next_rollout() - first
        wall, spent = time.monotonic() - began, runners.spent_since(before)
    return runners.Rate(done / wall, done / sum(spent.values())), spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", default="connect-four")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    settings = {"cluster.workers": 2, "replay.minimum": 10**12}
    config = resolve_config(read_source(options.preset), settings)
    theirs = runners.rivals(partial(bare_step, config), options.seconds)
    ours, spent = on_ray(config, options.seconds)
    runners.compare(ours, theirs, spent)


if __name__ == "__main__":
    main()
