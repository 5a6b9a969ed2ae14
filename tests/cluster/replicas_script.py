"""Train by two replicas over gloo, and by one learner on their batches; save all their weights."""

import os
import sys
from functools import partial

import numpy as np
import torch

from league.recipes.presets import resolve_config
from league.recipes.registry import recipe_for
from league.training import replicas
from league.training.learner import Learner
from league.training.replay import Replay
from league.training.samples import encoded
from league.training.stepper import Stepper

os.environ["GLOO_SOCKET_IFNAME"] = "lo"
SETTINGS = {"replay": {"minimum": 100, "window": 1}, "learner.reuse": 2, "device": "cpu"}


def draw_in_order(self, shape, rng):
    """Rows 0 to n of each of two shards are rows 0 to 2n of the whole."""
    return torch.arange(shape[0] * shape[1]).view(shape) % (2 * shape[1])


def save(stepper, file):
    (replay,) = stepper._replay.values()
    held = replay.take(torch.arange(replay.total))["value"]
    np.savez(file, **stepper.optimiser.arrays(), steps=stepper.optimiser.steps, held=held)


def follow(config, checkpoint, folder):
    train = Stepper.train

    def saving(self, **command):
        train(self, **command)
        save(self, f"{folder}/follower")

    Stepper.train = saving
    meeting = torch.distributed.FileStore(f"{folder}/store")
    try:
        replicas.Replica(config, recipe_for(config), checkpoint.for_replicas(), meeting, 1).follow()
    finally:
        os._exit(0)


def main(folder):
    Replay.draw = draw_in_order
    single, config = (
        resolve_config({"game": "tic-tac-toe"}, SETTINGS | {"cluster.learners": count})
        for count in (1, 2)
    )
    recipe, rng = recipe_for(config), np.random.default_rng(0)
    alone, self_play = Learner(single, recipe, None), recipe.self_play(rng)
    alone.add_and_train(self_play.play(alone.parameters()), 0)
    start, rollout = alone.checkpoint(), encoded(recipe, self_play.play(alone.parameters()), rng)
    if os.fork() == 0:
        follow(config, start, folder)
    meeting = torch.distributed.FileStore(f"{folder}/store")
    chief = Learner(config, recipe, start, partial(replicas.Replica, store=meeting, rank=0))
    save(alone._stepper, f"{folder}/start")
    for name, learner in ("alone", alone), ("chief", chief):
        learner.add_and_train(rollout, 0)
        save(learner._stepper, f"{folder}/{name}")
    os._exit(0)  # The follower ends when it finds its peer gone.


if __name__ == "__main__":
    main(sys.argv[1])
