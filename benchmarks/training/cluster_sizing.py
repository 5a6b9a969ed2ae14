"""A preset's rates and sizes on one core, and what they imply for 10, 100 and 1,000 workers.

    python -m benchmarks.training.cluster_sizing [PRESET...] [--seconds 10] [--cores-per-node 16]

It runs without Ray, and times by CPU seconds. The table is a model, not a measurement.
"""

import argparse
import math
import pickle
import time

import numpy as np

from league.cluster.learners import refresh_seconds
from league.recipes.presets import read_source, resolve_config
from league.recipes.registry import recipe_for
from league.training.learner import Learner
from league.training.samples import encoded


def measure(config, seconds):
    """Totals, from the second rollout that is learned from."""
    learner = Learner(config, method := recipe_for(config), None)
    self_play = method.self_play(rng := np.random.default_rng(0))
    playing = learning = rollouts = sent = 0
    while playing + learning < seconds:
        before, began = learner.counters(), time.process_time()
        rollout = encoded(method, self_play.play(parameters := learner.parameters()), rng)
        played = time.process_time()
        learner.add_and_train(rollout, parameters.version)
        if not before["learner_steps"]:
            first = learner.counters()["samples"]
            continue
        playing, learning = playing + played - began, learning + time.process_time() - played
        rollouts, sent = rollouts + 1, sent + len(pickle.dumps(rollout, protocol=5))
    weights = sum(array.nbytes for array in parameters.weights.values())
    return learner.counters()["samples"] - first, playing, learning, rollouts, sent, weights


def report(preset, options):
    config = resolve_config(read_source(preset))
    samples, playing, learning, rollouts, sent, weights = measure(config, options.seconds)
    print(
        f"{preset}: a worker plays {samples / playing:,.0f} samples/s in {rollouts / playing:.2f} "
        f"rollouts/s; the learner takes {samples / learning:,.0f} samples/s at reuse "
        f"{config.learner.reuse:g}, so it keeps up with {playing / learning:.1f} workers; "
        f"{sent / samples:,.0f} bytes a sample; weights {weights / 1e6:.1f} MB"
    )
    versions = 1 / refresh_seconds(config.cluster, weights)
    for workers in 10, 100, 1000:
        nodes = math.ceil(workers / options.cores_per_node)
        fetches = min(nodes * versions, workers * rollouts / playing)
        print(
            f"  {workers:>5,} workers: learner load {workers * learning / playing:6.1f}, "
            f"{workers * rollouts / playing:7,.0f} rollouts/s, samples in "
            f"{workers * sent / playing / 1e6:7,.1f} MB/s, weights out "
            f"{fetches * weights / 1e6:7,.0f} MB/s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=["connect-four", "chess", "leduc"])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--cores-per-node", type=int, default=16)
    options = parser.parse_args()
    for preset in options.presets:
        report(preset, options)


if __name__ == "__main__":
    main()
