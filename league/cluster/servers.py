"""The inference actors, one for each GPU: starting them, watching them and replacing them.

Leaves never pass through Ray. A worker reaches its node's server by a name that outlives the
actor, and sends a successor its weights again, so a lost server costs no game.
"""

import logging
import math
import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from league.cluster.actors import Actor
from league.cluster.calls import STARTING_SECONDS, Calls, Patience
from league.cluster.nodes import Nodes
from league.cluster.placement import Needs, as_options
from league.cluster.visibility import require_given_gpu
from league.training.config import ClusterConfig, TrainConfig
from league.training.footprint import gpu_memory_explained
from league.training.recipe import Recipe
from league_base.errors import InputError

_MAX_DEATHS = 5  # For one GPU, with no batch between them.
_BINDING_SECONDS = 30.0
_log = logging.getLogger(__name__)


class InferenceActor(Actor):
    def start(self, config: TrainConfig, recipe: Recipe, name: str) -> dict[str, int]:
        from league.nets.runtime.device import resolve_device
        from league.nets.runtime.server import InferenceServer

        self.locate()
        require_given_gpu()
        device, deadline = resolve_device(config.device), time.monotonic() + _BINDING_SECONDS
        sizes = config.cluster.inference_batch, config.population.snapshots
        while not hasattr(self, "_server"):
            try:
                self._server = InferenceServer(name, recipe.search_network, device, *sizes)
            except OSError:  # A killed predecessor keeps the name until it has quite gone.
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)
        self._has_turned = threading.Event()
        self._serving: Future[None] = ThreadPoolExecutor(1).submit(self._serve)
        return {}

    def check(self) -> dict[str, int]:
        """What it has served. It answers only while the server runs, and raises what stopped it."""
        self._has_turned.clear()
        while not self._has_turned.wait(0.1):
            if self._serving.done():
                self._serving.result()
        return dict(self._server.served)

    def _serve(self) -> None:
        with gpu_memory_explained("cluster.inference_batch"):
            while True:
                self._server.turn()
                self._has_turned.set()


@dataclass(eq=False)
class _Server:
    actor: Any
    deadline: float  # Finite while a call is under way.
    served: Counter[str]


class Servers:
    def __init__(
        self,
        config: ClusterConfig,
        recipe: tuple[Any, Any],
        needs: Needs,
        nodes: Nodes,
        calls: Calls,
    ) -> None:
        self._recipe, self._needs, self._nodes, self._calls = recipe, needs, nodes, calls
        self._patience, self._prefix = Patience(config.patience_seconds), secrets.token_hex(8)
        self._servers: dict[tuple[str, str], _Server] = {}  # by node and name
        self._deaths: Counter[str] = Counter()
        self.served: Counter[str] = Counter()
        self.losses = 0

    def names_on(self, node: str) -> list[str]:
        return [name for place, name in self._servers if place == node]

    def least_used(self, node: str, used: Iterable[str | None]) -> str | None:
        return min(self.names_on(node), key=Counter(used).__getitem__, default=None)

    def tend(self, learners_at: list[str]) -> None:
        """Once a round, after the learners have taken their GPUs."""
        wanted = {
            (key, f"league-{self._prefix}-{key[:12]}-{index}")
            for key, node in self._nodes.admitted.items()
            for index in range(self._needs.servers(node.resources, learners_at.count(key)))
        }
        for place, server in list(self._servers.items()):
            if place not in wanted:
                ray.kill(self._servers.pop(place).actor)
            elif time.monotonic() > server.deadline:
                self._lose(place, server, "it stopped answering")
            elif server.deadline == math.inf:
                self._call(place, server, server.actor.check.remote())
        for place in sorted(wanted - self._servers.keys()):
            self._launch(place)

    def dismiss(self) -> None:
        while self._servers:
            ray.kill(self._servers.popitem()[1].actor)

    def _launch(self, place: tuple[str, str]) -> None:
        there = NodeAffinitySchedulingStrategy(place[0], soft=False)
        options = as_options(self._needs.server or {}) | {"scheduling_strategy": there}
        actor = ray.remote(InferenceActor).options(**options).remote()
        self._servers[place] = server = _Server(actor, math.inf, Counter())
        self._call(place, server, actor.start.remote(*self._recipe, place[1]))

    def _call(self, place: tuple[str, str], server: _Server, reference: Any) -> None:
        def on_answer(served: dict[str, int]) -> None:
            self.served += Counter(served) - server.served
            server.deadline, server.served = math.inf, Counter(served)
            if served:
                self._deaths[place[1]] = 0

        starting = time.monotonic() + STARTING_SECONDS
        server.deadline = self._patience.deadline() if server.served else starting
        self._calls.expect(reference, on_answer, partial(self._lose, place, server))

    def _lose(self, place: tuple[str, str], server: _Server, reason: str) -> None:
        """The next round replaces it."""
        if self._servers.get(place) is not server:
            return
        self.losses += 1
        self._deaths[place[1]] += 1
        if self._deaths[place[1]] > _MAX_DEATHS:
            raise InputError(
                f"an inference actor keeps dying, perhaps for want of memory ({reason})"
            )
        _log.warning("An inference actor was lost, and is being replaced (%s).", reason)
        ray.kill(self._servers.pop(place).actor)
