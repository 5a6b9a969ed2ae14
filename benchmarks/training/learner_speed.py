"""The learner on a CPU: samples for each busy second, by its cores, and a checkpoint's stall.

    python -m benchmarks.training.learner_speed [--cores 1 2] [--batch 512]

The network is a small one for chess: 3 members, 128 by 64, at a reuse of 4. One core is timed by
CPU seconds. More are timed by the clock, so they need idle cores.
"""

import argparse
import time
from statistics import median

import numpy as np

CONFIG = {
    "game": "chess",
    "device": "cpu",
    "population": {"members": 3, "diversity_weight": 0.2, "roles": []},
    "network": {"width": 128, "head_width": 64, "features": 1, "draws": False},
    "search": {"simulations": 4},
    "self_play": {"games": 128, "plies": 32, "max_plies": 96},
    "learner": {"reuse": 4},
    "replay": {"minimum": 1},
}


def ours(cores, batch, clock):
    from league.recipes.presets import resolve_config
    from league.recipes.registry import recipe_for
    from league.training.learner import Learner
    from league.training.samples import encoded

    sizes = {"cluster.learner_cpus": cores, "learner.batch_size": batch}
    config, rng = resolve_config(CONFIG, sizes), np.random.default_rng(0)
    learner = Learner(config, recipe := recipe_for(config), None)
    self_play, parameters = recipe.self_play(rng), learner.parameters()
    rollout = encoded(recipe, [self_play.play(parameters) for _ in range(3)][-1], rng)
    learner.add_and_train(rollout, 0)

    def rate():
        before, began = learner.counters()["samples"], clock()
        learner.add_and_train(rollout, 0)
        return (learner.counters()["samples"] - before) / (clock() - began)

    return rate, learner, rollout


def stall(learner, rollout, samples_a_second):
    """What the learner spends on one checkpoint: making it, and copying it out as Ray does."""
    config = learner._config
    journal, samples = learner._journals["moves"], rollout.samples["moves"]
    for total in 2 * config.replay.capacity, samples_a_second * config.checkpoint_seconds:
        learner.checkpoint()
        for _ in range(int(total // len(samples["value"]))):
            journal.add(samples)
    began, checkpoint = time.process_time(), learner.checkpoint()
    for columns in checkpoint.arrays, *checkpoint.chunks.values():
        for column in columns.values():
            column.copy()
    return (time.process_time() - began) / config.checkpoint_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, nargs="+", default=[1])
    parser.add_argument("--batch", type=int, default=512)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    clock = time.process_time if options.cores == [1] else time.monotonic
    built = {f"{cores} core(s)": ours(cores, options.batch, clock) for cores in options.cores}
    sides = {name: rate for name, (rate, _, _) in built.items()}
    rates = np.array([[rate() for rate in sides.values()] for _ in range(options.repeats)])
    for name, own in zip(sides, rates.T, strict=True):
        ratios = np.sort(own / rates[:, 0])
        print(
            f"{name}: {median(own):,.0f} samples a second, {median(ratios):.2f}× "
            f"({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
    share = stall(*list(built.values())[-1][1:], median(rates[:, -1]))
    print(f"with a full replay, checkpoints take {share:.2%} of a full learner's time")


if __name__ == "__main__":
    main()
