"""A runner of Ray actors. A thread keeps them busy while the loop saves and measures."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import ray
from ray.exceptions import GetTimeoutError

from league.cluster import placement
from league.cluster.actors import groups_of_games
from league.cluster.calls import ActorLostError, fetch
from league.cluster.connection import connect
from league.cluster.coordinator import Coordinator
from league.cluster.nodes import Nodes
from league.population.league import League
from league.recipes.registry import recipe_for
from league.storage.checkpoint import Checkpoint
from league.training.config import TrainConfig
from league.training.recipe import Recipe

T = TypeVar("T")

_TICK_SECONDS = 0.1
_DRAINING_SECONDS = 5.0


@contextmanager
def start_ray_runner(
    address: str | None,
    config: TrainConfig,
    recipe: Recipe,
    newest: Callable[[], Checkpoint | None],
) -> Iterator["RayRunner"]:
    wants_gpus = config.device != "cpu"
    with connect(address, placement.private_cpus(config.cluster), wants_gpus) as is_private:
        nodes = Nodes(are_trusted=is_private, wants_gpus=wants_gpus)
        nodes.admit_all()
        has_gpu = any("GPU" in node.resources for node in nodes.admitted.values())
        needs = placement.Needs.of(config.cluster, config.device, recipe, has_gpu)
        placement.check_fit(needs, None if is_private else config.cluster.wait_seconds)
        nodes.admit_all()  # Those that came meanwhile.
        for_workers = recipe if needs.server is None else _for_one_group(config)
        shipped = ray.put(config), ray.put(recipe), ray.put(for_workers)
        runner = RayRunner(Coordinator(config.cluster, shipped, newest, needs, nodes))
        try:
            yield runner
        finally:
            runner.close()


def _for_one_group(config: TrainConfig) -> Recipe:
    games = config.self_play.games // groups_of_games(config.self_play)
    self_play = config.self_play.model_copy(update={"games": games})
    return recipe_for(config.model_copy(update={"self_play": self_play}))


class RayRunner:
    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator, self._is_closed = coordinator, threading.Event()
        self._thread = ThreadPoolExecutor(1, "league-coordinator")
        self._coordinating = self._thread.submit(self._keep_coordinating)

    @property
    def counters(self) -> dict[str, int]:
        return self._coordinator.learners.counters

    def advance(self) -> None:
        """Also raises whatever has stopped the coordinator."""
        if wait([self._coordinating], _TICK_SECONDS).done:
            self._coordinating.result()

    def current_counters(self) -> dict[str, int]:
        return self._ask(lambda learner: self._await(learner.counters.remote()))

    def measures(self) -> dict[str, float]:
        own = self._ask(lambda learner: self._await(learner.measures.remote()))
        return own | self._coordinator.measures()

    def league(self) -> League:
        return self._ask(lambda learner: self._await(learner.league.remote()))

    def checkpoint(self) -> Checkpoint:
        return self._ask(self._fetch_checkpoint)

    def halt(self) -> None:
        """The learner gets a little time for the rollouts that await it."""
        self._coordinator.is_halted = True
        deadline = time.monotonic() + _DRAINING_SECONDS
        self.advance()  # A turn that is under way may still take a rollout.
        while self._coordinator.learners.backlog and time.monotonic() < deadline:
            self.advance()
        self._coordinator.learners.is_closed = True
        while self._coordinator.learners.is_training:
            self.advance()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.shutdown()
        self._coordinator.dismiss()

    def _fetch_checkpoint(self, learner: Any) -> Checkpoint:
        """Replay comes a chunk at a time, and the learner trains on in between."""
        checkpoint, names = self._await(learner.checkpoint.remote())
        self._coordinator.learners.allow_for(checkpoint)
        chunks = {}
        for name in names:
            stored = self._await(learner.take_chunk.remote(name))
            chunks[name] = {key: column.copy() for key, column in stored.items()}
        return checkpoint._replace(chunks=chunks)

    def _ask(self, call: Callable[[Any], T]) -> T:
        """If the learner is lost meanwhile, its successor answers."""
        while True:
            if (learner := self._coordinator.learners.chief) is not None:
                with suppress(ActorLostError):
                    return call(learner)
            self.advance()

    def _keep_coordinating(self) -> None:
        while not self._is_closed.is_set():
            self._coordinator.turn(_TICK_SECONDS)

    def _await(self, reference: Any) -> Any:
        while not self._coordinating.done():
            with suppress(GetTimeoutError):
                return fetch(reference, timeout=1)
        return self._coordinating.result()
