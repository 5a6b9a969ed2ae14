"""The coordinator under many light workers, and memory behind a slowed learner.

    python -m benchmarks.training.cluster_coordinator load [--workers 32] [--play-seconds 0.25]
    python -m benchmarks.training.cluster_coordinator memory [--minutes 20]

Both run the whole loop, with tracking and checkpoints, on a private Ray. The workers sleep in
place of playing, and each rollout holds 1,000 samples. `load` needs two idle cores: on a busy
machine few rollouts arrive, and the coordinator has little to do.
"""

import argparse
import os
import signal
import tempfile
import time
from unittest.mock import patch

import numpy as np
import ray

import league
from benchmarks.support import runners
from league.tracking.tracker import Tracker


def train(method, settings, minutes, progress):
    """One learner step for each rollout."""
    ray.cloudpickle.register_pickle_by_value(runners)
    settings |= {"cluster.worker_cpus": 0, "learner.batch_size": 100, "learner.reuse": 0.1}
    settings |= {"replay.capacity": 20_000, "replay.minimum": 1, "population.snapshot_share": 0}
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("league.api.train.training.recipe_for", lambda _: method),
    ):
        league.train("tic-tac-toe", folder, minutes=minutes, overrides=settings, progress=progress)


def load(workers, play_seconds, minutes):
    """The clock starts at the first measure after every worker has played."""
    marks, hired = [], []

    def mark(progress):
        if hired and hired[-1] == workers:
            marks.append((time.monotonic(), time.process_time(), progress.learner_steps))
        if len(marks) > 1 and marks[-1][0] - marks[0][0] >= 60 * minutes:
            os.kill(os.getpid(), signal.SIGTERM)

    def log(self, step, metrics, log=Tracker.log):
        hired.append(metrics["cluster/workers"])
        log(self, step, metrics)

    with patch.object(Tracker, "log", log):
        train(runners.Light(play_seconds, 0, 200), {"cluster.workers": workers}, 30, mark)
    wall, cpu, rollouts = np.subtract(marks[-1], marks[0])
    offered = workers / play_seconds
    print(f"{workers} workers: {rollouts / wall:.1f} rollouts a second, of {offered:.0f} at most")
    print(f"coordinator: {cpu / wall:.1%} of a core, {1000 * cpu / rollouts:.2f} ms a rollout")


def memory(minutes):
    """Four workers could send 400 MB a second. The learner takes 2."""
    readings = []

    def read(progress):
        readings.append((progress.seconds / 60, runners.memory_megabytes()))

    settings = {"cluster.workers": 4, "tracking.yardstick_seconds": 30}
    train(runners.Light(0.01, 0.5, 1000), settings, minutes, read)
    print("MB in all, every 30 s: " + " ".join(f"{mb:.0f}" for _, mb in readings))
    times, sizes = np.array([r for r in readings if r[0] >= minutes / 4]).T
    (slope, _), spread = np.polyfit(times, sizes, 1, cov=True)
    print(
        f"after the first quarter: {sizes.min():.0f} to {sizes.max():.0f} MB, a trend of "
        f"{slope:+.2f} ± {1.96 * spread[0, 0] ** 0.5:.2f} MB a minute"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["load", "memory"])
    parser.add_argument("--workers", type=int, default=32)
    parser.add_argument("--play-seconds", type=float, default=0.25)
    parser.add_argument("--minutes", type=float)
    options = parser.parse_args()
    if options.measure == "load":
        load(options.workers, options.play_seconds, options.minutes or 0.7)
    else:
        memory(options.minutes or 20)


if __name__ == "__main__":
    main()
