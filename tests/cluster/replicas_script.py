"""Train by two replicas over gloo and by one learner, on the same play; save all their weights."""

import os
import sys

import numpy as np

from league.recipes.alphazero.recipe import AlphaZero
from league.recipes.presets import resolve_config
from league.training import replicas
from league.training.learner import Learner
from league.training.optimiser import Optimiser

os.environ["GLOO_SOCKET_IFNAME"] = "lo"
SETTINGS = {"cluster.learners": 2, "replay.minimum": 100, "learner.reuse": 2, "device": "cpu"}


class Unturned(AlphaZero):
    """Without random symmetries, the loss is a function of the batch alone."""

    def losses(self, network, batches, rng):
        return super().losses(network, batches, self)

    def integers(self, high, size, dtype):
        return np.zeros(size, dtype)


class Alone(Unturned):
    def losses(self, network, batches, rng):
        rng.integers(2**63)  # As dealing a share does, so that both draw the same batches.
        return super().losses(network, batches, rng)


def follow(config, checkpoint, port, folder):
    step = Optimiser.step

    def saving(self, losses):
        step(self, losses)
        np.savez(f"{folder}/follower", **self.arrays())

    Optimiser.step = saving
    meeting = replicas.find_meeting("127.0.0.1", port)
    try:
        replicas.Replica(config, Unturned(config), meeting, 1).follow(checkpoint.for_replicas())
    finally:
        os._exit(0)


def main(folder):
    config = resolve_config({"game": "tic-tac-toe"}, SETTINGS)
    alone = Learner(config, Alone(config), None)
    self_play = AlphaZero(config).self_play(np.random.default_rng(0))
    alone.add_and_train(self_play.play(alone.parameters()), 0)
    start, rollout = alone.checkpoint(), self_play.play(alone.parameters())
    reading, writing = os.pipe()
    if os.fork() == 0:
        follow(config, start, int(os.read(reading, 9)), folder)
    meeting = replicas.open_meeting("127.0.0.1")
    os.write(writing, str(meeting.port).encode())
    chief = Learner(config, replicas.Replica(config, Unturned(config), meeting, 0), start)
    np.savez(f"{folder}/start", **alone._optimiser.arrays())
    for name, learner in ("alone", alone), ("chief", chief):
        learner.add_and_train(rollout, 0)
        np.savez(f"{folder}/{name}", **learner._optimiser.arrays())
    os._exit(0)  # The follower ends when it finds its peer gone.


if __name__ == "__main__":
    main(sys.argv[1])
