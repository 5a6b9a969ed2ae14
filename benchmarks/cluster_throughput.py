"""Self-play by two Ray workers, against two independent processes.

    python benchmarks/cluster_throughput.py [PRESET] [--seconds 60]

Both sides play with the same untrained weights. Under Ray every harvest goes on into the learner's
replay, but the learner takes no steps. The rate by the clock needs two idle cores.
"""

import argparse
import time
from functools import partial

import crews
import numpy as np

from league.cluster.ray_crew import hire_actors
from league.training.methods import method_for
from league.training.presets import read_source, resolve_config

WARM_UP = 10  # harvests, by which the games are spread over all their stages


def bare_step(config, seed):
    from league.training.learner import Learner

    method = method_for(config)
    learner = Learner(config, method, None)
    self_play = method.self_play(np.random.default_rng(seed))
    for _ in range(2 * WARM_UP):  # As under Ray, the diversity reward follows the games so far.
        learner.absorb(self_play.play(orders := learner.orders()), orders.version)
    return lambda: self_play.play(orders).simulations


def on_ray(config, seconds):
    with hire_actors(None, config, method_for(config), lambda: None) as crew:

        def next_harvest():
            counted = crew.counters
            while crew.counters == counted:
                crew.advance()
            return crew.counters["simulations"]

        while crew.ask("measures")["cluster/workers"] < 2:
            next_harvest()
        for _ in range(2 * WARM_UP):
            first = next_harvest()
        began, before = time.monotonic(), crews.cpu_seconds()
        while time.monotonic() < began + seconds:
            done = next_harvest() - first
        wall, spent = time.monotonic() - began, crews.spent_since(before)
    return crews.Rate(done / wall, done / sum(spent.values())), spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", default="connect-four")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    settings = {"cluster.workers": 2, "replay.minimum": 10**12}
    config = resolve_config(read_source(options.preset), settings)
    theirs = crews.rivals(partial(bare_step, config), options.seconds)
    ours, spent = on_ray(config, options.seconds)
    crews.compare(ours, theirs, spent)


if __name__ == "__main__":
    main()
