"""The learner and its self-play workers, as the training loop sees them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol, Self

import numpy as np
from threadpoolctl import threadpool_limits

from league.nets.runtime.device import evaluating_on
from league.population.league import League
from league.storage.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.recipe import Recipe


class Runner(Protocol):
    @property
    def counters(self) -> dict[str, int]:
        """The learner's, as last heard; empty until it has started."""

    def advance(self) -> None:
        """Let a little work happen."""

    def current_counters(self) -> dict[str, int]:
        """The same, once the learner answers."""

    def measures(self) -> dict[str, float]: ...

    def league(self) -> League: ...

    def checkpoint(self) -> Checkpoint: ...

    def halt(self) -> None:
        """Start no more work. The learner still answers."""


# Its last argument reads the newest checkpoint, whenever a learner has to be made.
RunnerFactory = Callable[
    [TrainConfig, Recipe, Callable[[], Checkpoint | None]], AbstractContextManager[Runner]
]


def worker_rng(seed: int, worker: int, games: int) -> np.random.Generator:
    """With the games so far in the seed, a resumed run does not replay its old ones."""
    return np.random.default_rng([seed, 1 + worker, games])


class LocalRunner:
    """Self-play and learning by turns in this process, so that a seed fixes the result."""

    def __init__(
        self, config: TrainConfig, recipe: Recipe, newest: Callable[[], Checkpoint | None]
    ) -> None:
        from league.training.learner import Learner

        self._learner, self._device = Learner(config, recipe, newest()), config.device
        self.counters = self._learner.counters()
        self._self_play = recipe.self_play(worker_rng(config.seed, 0, self.counters["games"]))

    def __enter__(self) -> Self:
        self._limits = threadpool_limits(1)  # Batches this small only lose by sharing.
        return self

    def __exit__(self, *error: object) -> None:
        self._limits.restore_original_limits()

    def advance(self) -> None:
        parameters = self._learner.parameters()
        with evaluating_on(self._device):
            rollout = self._self_play.play(parameters)
        self._learner.add_and_train(rollout, parameters.version)
        self.counters = self._learner.counters()

    def current_counters(self) -> dict[str, int]:
        return self.counters

    def measures(self) -> dict[str, float]:
        return self._learner.measures()

    def league(self) -> League:
        return self._learner.league()

    def checkpoint(self) -> Checkpoint:
        return self._learner.checkpoint()

    def halt(self) -> None:
        """Nothing runs between calls."""
