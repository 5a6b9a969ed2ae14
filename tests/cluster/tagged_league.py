"""The `league` command with slow self-play, whose record of each game is a unique tag.

Its classes travel to the workers by value, as those of any main script do.
"""

import os
import socket
import time
import uuid

from league.api.train import training
from league.cli import main


class Tagged:
    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        if name == "inner":  # It is being unpickled.
            raise AttributeError(name)
        return getattr(self.inner, name)

    def calibrate(self, league):
        return {}

    def yardstick(self, league):
        return {}

    def self_play(self, rng):
        return Tagged(self.inner.self_play(rng))

    def play(self, parameters):
        time.sleep(0.3)
        rollout = self.inner.play(parameters)
        tags = [f"{socket.gethostname()} {uuid.uuid4()}\n" for _ in rollout.results.payoffs]
        # Past 100 kB a rollout stays on its node until the learner fetches it, as large ones do.
        records = Padded("".join(tags))
        records.padding = bytes(200_000)
        return rollout._replace(records=records)


class Padded(str):
    pass


def slowly(call):
    return lambda *arguments: time.sleep(0.1) or call(*arguments)


if __name__ == "__main__":
    recipe_for = training.recipe_for
    training.recipe_for = lambda config: Tagged(recipe_for(config))
    os.fsync = slowly(os.fsync)  # So that a kill can be aimed between writing and renaming.
    main()
