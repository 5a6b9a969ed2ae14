"""Ray's shells round the learner and a self-play worker.

Large values arrive as a reference in a list, which Ray leaves unread: so an actor can skip one
that it already has, and outlive one that was lost with its node. They are returned beside a small
value, by which the coordinator learns of the outcome without fetching them.
"""

from typing import Any

import ray
from ray.exceptions import RayError

from league.training.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.crew import worker_rng
from league.training.method import Harvest, Method, Orders


class LearnerActor:
    def start(
        self, config: TrainConfig, method: Method, checkpoint: Checkpoint | None
    ) -> dict[str, int]:
        from league.training.learner import Learner

        self._learner = Learner(config, method, checkpoint)
        return self._learner.counters()

    def absorb(self, references: list[Any], version: int) -> tuple[dict[str, int], str]:
        if (harvest := _read(references[0])) is None:
            return self._learner.counters(), ""
        self._learner.absorb(harvest, version)
        return self._learner.counters(), harvest.records

    def orders(self) -> tuple[Orders, bool]:
        return self._learner.orders(), True

    def ask(self, question: str) -> Any:
        return getattr(self._learner, question)()


class WorkerActor:
    def start(self, config: TrainConfig, method: Method, number: int, games: int) -> None:
        self._self_play = method.self_play(worker_rng(config, number, games))
        self._reference = None

    def play(self, references: list[Any]) -> tuple[Harvest | None, int | None]:
        if references[0] != self._reference:
            if (orders := _read(references[0])) is None:
                return None, None
            self._reference, self._orders = references[0], orders
        return self._self_play.play(self._orders), self._orders.version


def _read(reference: Any) -> Any:
    try:
        return ray.get(reference)
    except RayError:
        return None
