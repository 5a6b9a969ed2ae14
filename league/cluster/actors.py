"""Ray's shells round the learner and a self-play worker.

Large values arrive as references inside a list, which Ray leaves unread: so an actor can skip one
that it already has, and outlive one that was lost with its node. They are returned beside a small
value, by which the coordinator learns of the outcome without fetching them.
"""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import ray
from filelock import FileLock
from ray.exceptions import RayError

from league.cluster.calls import ActorLostError
from league.cluster.visibility import hide_gpus_not_given, require_given_gpu
from league.nets.runtime.backend import Columns
from league.nets.runtime.device import Place, evaluating_on
from league.nets.runtime.remote import RemoteServer
from league.nets.weights import Weights
from league.population.league import League
from league.storage.checkpoint import Checkpoint
from league.training.config import SelfPlayConfig, TrainConfig
from league.training.footprint import gpu_memory_explained
from league.training.recipe import Recipe
from league.training.rollouts import ActorParameters, Rollout, SelfPlay
from league.training.runner import worker_rng
from league.training.samples import encoded, joined

_ARRIVAL_SECONDS = 0.2
_SITTING_SECONDS = 0.5  # After so long, questions and calls for weights get their turn.
_PARAMETERS_SECONDS = 20.0
_LEARNERS_SIZES = "replay.capacity or learner.batch_size"


class Receipt(NamedTuple):
    counters: dict[str, int]
    games: dict[int, int]  # For each rollout dealt with, by its place in the call.
    is_starved: bool  # The others could not be fetched yet.
    seconds: float  # Of work.


class Issue(NamedTuple):
    """Actor parameters, with their weights and snapshot in the object store."""

    parameters: list[Any]  # One reference.
    size: int  # Of the weights, in bytes.
    new_bytes: int  # What this issue added to the store.


class Played(NamedTuple):
    version: int
    seconds: float


class Actor:
    def locate(self) -> str:
        """The first call."""
        hide_gpus_not_given()
        return ray.get_runtime_context().get_node_id()


class MeetingActor:
    """What the replicas of one learner tell each other as they start."""

    def __init__(self) -> None:
        self._values: dict[str, bytes] = {}

    def set(self, key: str, value: bytes) -> None:
        self._values[key] = value

    def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    def add(self, key: str, amount: int) -> int:
        total = int(self._values.get(key, 0)) + amount
        self._values[key] = b"%d" % total
        return total


class LearnerActor(Actor):
    def start(
        self, config: TrainConfig, recipe: Recipe, checkpoint: Checkpoint | None, meeting: Any
    ) -> dict[str, int]:
        from league.training.learner import Learner
        from league.training.stepper import Stepper

        self._is_replicated = config.cluster.learners > 1
        if not self._is_replicated:
            require_given_gpu()
        stepper = partial(_replica, meeting=meeting, rank=0) if self._is_replicated else Stepper
        with _among_replicas(self._is_replicated):
            self._learner = Learner(config, recipe, checkpoint, stepper)
        self._weights: tuple[int, Any] = (-1, None)
        self._snapshots: dict[int, tuple[Weights, Any]] = {}
        self._max_snapshots = config.population.snapshots
        return self._learner.counters()

    def follow(
        self,
        config: TrainConfig,
        recipe: Recipe,
        checkpoint: Checkpoint | None,
        meeting: Any,
        rank: int,
    ) -> None:
        with _among_replicas(True):
            _replica(config, recipe, checkpoint, meeting, rank).follow()

    def add_and_train(self, rollouts: list[Any], versions: list[int]) -> Receipt:
        """In the order of arrival, so that a rollout on a frozen node holds up no other."""
        games: dict[int, int] = {}
        waiting, seconds, is_starved = rollouts, 0.0, False
        while waiting and seconds < _SITTING_SECONDS and not is_starved:
            ready, waiting = ray.wait(waiting, timeout=_ARRIVAL_SECONDS / (20 if games else 1))
            is_starved, began = not ready, time.monotonic()
            for reference in ready:
                place = rollouts.index(reference)
                games[place] = self._add_and_train(
                    _read(reference, _ARRIVAL_SECONDS), versions[place]
                )
            seconds += time.monotonic() - began
        return Receipt(self._learner.counters(), games, is_starved, seconds)

    def parameters(self) -> Issue:
        """Each version of the weights, and each snapshot, enters the store once."""
        parameters, added = self._learner.parameters(), 0
        size = sum(array.nbytes for array in parameters.weights.values())
        if parameters.version != self._weights[0]:
            self._weights, added = (parameters.version, ray.put(parameters.weights)), size
        snapshot = None
        if parameters.snapshot is not None:
            kept, key = self._snapshots, id(parameters.snapshot)
            if key not in kept:
                kept[key], added = (parameters.snapshot, ray.put(parameters.snapshot)), added + size
            snapshot = kept[key][1]
            if len(kept) > self._max_snapshots:
                del kept[next(iter(kept))]
        slim = parameters._replace(weights=self._weights[1], snapshot=snapshot)
        return Issue([ray.put(slim)], size, added)

    def counters(self) -> dict[str, int]:
        return self._learner.counters()

    def measures(self) -> dict[str, float]:
        return self._learner.measures()

    def league(self) -> League:
        return self._learner.league()

    def checkpoint(self) -> tuple[Checkpoint, list[str]]:
        """Its chunks of replay stay here, for `take_chunk`."""
        checkpoint = self._learner.checkpoint()
        self._chunks = dict(checkpoint.chunks)
        return checkpoint._replace(chunks={}), list(self._chunks)

    def take_chunk(self, name: str) -> Columns:
        return self._chunks.pop(name)

    def _add_and_train(self, rollout: Rollout | None, version: int) -> int:
        if rollout is None:
            return 0
        with _among_replicas(self._is_replicated), gpu_memory_explained(_LEARNERS_SIZES):
            self._learner.add_and_train(rollout, version)
        return len(rollout.results.payoffs)


def groups_of_games(config: SelfPlayConfig) -> int:
    """Against a server, a worker searches one half of its games while the other is evaluated."""
    return min(2, config.games)


class WorkerActor(Actor):
    def start(
        self,
        config: TrainConfig,
        recipe: Recipe,
        number: int,
        games: int,
        server: str | None = None,
    ) -> None:
        self._recipe, self._rng = recipe, worker_rng(config.seed, number, games)
        self._place: Place = config.device if config.cluster.worker_gpus else "cpu"
        self._rngs = [self._rng]
        if server is not None:
            self._place = RemoteServer(server)
            self._rngs = self._rng.spawn(groups_of_games(config.self_play))
        self._threads = ThreadPoolExecutor(len(self._rngs))
        self._groups: list[SelfPlay] = []
        self._actor_parameters: ActorParameters | None = None
        self._held: dict[Any, Weights] = {}

    @ray.method(num_returns=2)
    def play(self, news: list[Any]) -> tuple[Rollout | None, Played | None]:
        """`news` holds newer parameters, or nothing. If they cannot be had, the old ones stand."""
        for reference in news:
            self._actor_parameters = self._unpack(reference) or self._actor_parameters
        if self._actor_parameters is None:
            return None, None
        parameters, began = self._actor_parameters, time.monotonic()
        if not self._groups:
            with _first_on_node():
                self._groups = [self._recipe.self_play(rng) for rng in self._rngs]
                return self._roll_out(parameters), Played(parameters.version, 0)
        return self._roll_out(parameters), Played(parameters.version, time.monotonic() - began)

    def _roll_out(self, parameters: ActorParameters) -> Rollout:
        def play(group: SelfPlay, rng: np.random.Generator) -> Rollout:
            with evaluating_on(self._place):
                return encoded(self._recipe, group.play(parameters), rng)

        if not isinstance(self._place, RemoteServer):
            return play(self._groups[0], self._rng)
        self._place.live = parameters.weights
        return joined(list(self._threads.map(play, self._groups, self._rngs)))

    def _unpack(self, reference: Any) -> ActorParameters | None:
        if (slim := _read(reference, _PARAMETERS_SECONDS)) is None:
            return None
        parts = [part for part in (slim.weights, slim.snapshot) if part is not None]
        held = {part: self._held.get(part) or _read(part, _PARAMETERS_SECONDS) for part in parts}
        if None in held.values():
            return None
        self._held = held
        return slim._replace(weights=held[slim.weights], snapshot=held.get(slim.snapshot))


def _read(reference: Any, timeout: float) -> Any:
    try:
        return ray.get(reference, timeout=timeout)
    except RayError:
        return None


@contextmanager
def _first_on_node() -> Iterator[None]:
    """One worker on a node compiles the kernels. The others wait, and then load them."""
    context = ray.get_runtime_context()
    folder = context.get_temp_dir() if hasattr(context, "get_temp_dir") else tempfile.gettempdir()
    mark = Path(folder) / f"league-{context.get_node_id()[:12]}-{context.get_job_id()}.warm"
    with FileLock(mark.with_suffix(".lock")):
        if not mark.exists():
            yield
            mark.touch()
            return
    yield


def _replica(
    config: TrainConfig, recipe: Recipe, checkpoint: Checkpoint | None, meeting: Any, rank: int
) -> Any:
    from league.cluster.replica_links import prepare_links
    from league.cluster.replica_store import ReplicaStore
    from league.training.replicas import Replica

    prepare_links(store := ReplicaStore(meeting), rank, config.cluster.learners)
    require_given_gpu()
    return Replica(config, recipe, checkpoint, store, rank)


@contextmanager
def _among_replicas(is_so: bool) -> Iterator[None]:
    """Torch reports a dead peer as a plain RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if not is_so:
            raise
        raise ActorLostError(str(error).partition("\n")[0][:300]) from None
