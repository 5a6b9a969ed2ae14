"""Keeping actors busy: weights out to the workers, their rollouts in to the learner.

Only references pass through here. A worker plays on while at most one of its rollouts awaits the
learner, so a slow learner slows self-play and nothing piles up.
"""

import logging
import math
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import ray

from league.cluster.actors import Played, WorkerActor
from league.cluster.calls import STARTING_SECONDS, Calls, Patience
from league.cluster.learners import Learners, Parcel
from league.cluster.nodes import Nodes
from league.cluster.placement import Needs, as_options
from league.cluster.servers import Servers
from league.storage.checkpoint import Checkpoint
from league.training.config import ClusterConfig
from league_base.errors import InputError

_MAX_WAITING = 2
_ROUND_SECONDS = 2.0
_IDLE_SECONDS = 30.0
_MAX_DEATHS = 5  # Per worker, with no rollout between them.
_MAX_NAMED_NODES = 64  # In the metrics.
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Worker:
    actor: Any
    node: str | None = None  # None until Ray has found it a place.
    server: str | None = None  # The name of its inference server.
    parameters: Any = None  # The last that it was sent.
    deadline: float = math.inf  # Finite while it plays.
    waiting: int = 0  # Its rollouts that the learner has yet to take.
    is_started: bool = False
    has_played: bool = False


class Coordinator:
    def __init__(
        self,
        config: ClusterConfig,
        shipped: tuple[Any, Any, Any],
        newest: Callable[[], Checkpoint | None],
        needs: Needs,
        nodes: Nodes,
    ) -> None:
        """`shipped` refers to the run's config, its recipe, and the recipe of one self-play."""
        self._config, self._needs, self._nodes, self._calls = config, needs, nodes, Calls()
        self.learners = Learners(config, shipped[:2], newest, needs, nodes, self._calls)
        self.servers = Servers(config, shipped[:2], needs, nodes, self._calls)
        self._worker_recipe = shipped[0], shipped[2]
        self._patience = Patience(self._config.patience_seconds)
        self._worker_class = ray.remote(WorkerActor)
        self._workers: set[_Worker] = set()
        self._idle: set[_Worker] = set()  # Free to play, but for want of weights or admission.
        self._numbers = count()
        self._round_due = 0.0
        self._staffed = time.monotonic()  # When there last was a worker, or a word of its lack.
        self._losses = self._recent_losses = self._most_workers = 0
        self._games: Counter[str] = Counter()  # by node name
        self._measured = time.monotonic(), 0.0
        self.is_halted = False

    def turn(self, timeout: float) -> None:
        self._calls.settle(timeout)
        self.learners.tend(gather=len(self._workers) // 4)
        if self.is_halted:
            return
        if time.monotonic() >= self._round_due:
            self._round_due = time.monotonic() + _ROUND_SECONDS
            self._nodes.refresh()
            self._weed()
            self._start_workers()
        for worker in [w for w in self._idle if w.node in self._nodes.admitted]:
            if not worker.is_started:
                self._start(worker)
            elif self.learners.parameters is not None:
                self._dispatch(worker)

    def measures(self) -> dict[str, float]:
        """Counts are of this invocation. Safe from another thread."""
        learners, now = self.learners, time.monotonic()
        (then, busy), self._measured = self._measured, (now, learners.busy_seconds)
        places = [worker.node for worker in self._workers.copy() if worker.has_played]
        measures = {
            "cluster/workers": len(places),
            "cluster/nodes": len(set(places)),
            "cluster/lost_workers": self._losses,
            "cluster/lost_learners": learners.losses,
            "cluster/backlog": learners.backlog,
            "cluster/learner_busy": min(1, (learners.busy_seconds - busy) / (now - then)),
            "cluster/published_bytes": learners.published_bytes,
        }
        if self._needs.server is not None:
            served = self.servers.served
            measures["cluster/lost_servers"] = self.servers.losses
            measures["cluster/inference_batch"] = served["rows"] / max(1, served["batches"])
        if len(games := dict(self._games)) <= _MAX_NAMED_NODES:
            measures |= {f"node_games/{name}": played for name, played in games.items()}
        return measures

    def dismiss(self) -> None:
        self.learners.dismiss()
        self.servers.dismiss()
        for worker in self._workers:
            ray.kill(worker.actor)

    def _weed(self) -> None:
        """A learner that reserves resources must get them before any worker does."""
        must_yield = bool(self._needs.learner) and not self.learners.is_placed
        if must_yield:
            self.servers.dismiss()
        else:
            self.servers.tend(self.learners.places)
        for worker in list(self._workers):
            if must_yield or worker.node in self._nodes.barred or self._lacks_server(worker):
                self._remove(worker)
            elif time.monotonic() > worker.deadline:
                self._lose(worker, "it stopped answering")
            elif worker in self._idle and worker.node not in self._nodes.alive:
                self._lose(worker, "its node is gone")

    def _lacks_server(self, worker: _Worker) -> bool:
        if self._needs.server is None or worker.node not in self._nodes.admitted:
            return False
        names = self.servers.names_on(worker.node or "")
        return not names or (worker.is_started and worker.server not in names)

    def _start_workers(self) -> None:
        """Those that fit nowhere stay pending until a node arrives, which an autoscaler sees."""
        self._check_staffed()
        if self._needs.learner and not self.learners.is_placed:
            self._round_due = time.monotonic() + _ROUND_SECONDS / 4
            return
        nodes = {key: node.resources for key, node in self._nodes.admitted.items()}
        room = max(self._needs.least_workers, self._needs.room(nodes, self.learners.places))
        unserved = [
            k for k in nodes if self._needs.server is not None and not self.servers.names_on(k)
        ]
        unfit = self._nodes.idle_gpus if "GPU" in self._needs.worker else ()
        options = as_options(self._needs.worker) | self._nodes.avoiding_barred(*unserved, *unfit)
        for _ in range((self._config.workers or room) - len(self._workers)):
            actor = self._worker_class.options(**options, scheduling_strategy="SPREAD").remote()
            self._workers.add(worker := _Worker(actor))
            self._most_workers = max(self._most_workers, len(self._workers))
            on_located, on_loss = partial(self._on_located, worker), partial(self._lose, worker)
            self._calls.expect(actor.locate.remote(), on_located, on_loss)

    def _check_staffed(self) -> None:
        if any(worker.node in self._nodes.admitted for worker in self._workers):
            self._staffed = time.monotonic()
        elif time.monotonic() > self._staffed + _IDLE_SECONDS:
            self._staffed = time.monotonic()
            _log.warning("No self-play worker is running; waiting for a node with room for one.")

    def _start(self, worker: _Worker) -> None:
        """Only on an admitted node: on another, reading the recipe could fail, and end the run."""
        if self._needs.server is not None:
            used = (other.server for other in self._workers)
            worker.server = self.servers.least_used(worker.node or "", used)
            if worker.server is None:
                return
        worker.is_started = True
        number, games = next(self._numbers), self.learners.games_at_start
        started = worker.actor.start.remote(*self._worker_recipe, number, games, worker.server)
        self._calls.expect(started, lambda _: None, partial(self._lose, worker))

    def _dispatch(self, worker: _Worker) -> None:
        self._idle.discard(worker)
        parameters = self.learners.parameters
        news, worker.parameters = (
            [] if parameters is worker.parameters else [parameters],
            parameters,
        )
        starting = time.monotonic() + STARTING_SECONDS
        worker.deadline = self._patience.deadline() if worker.has_played else starting
        rollout, done = worker.actor.play.remote(news)
        on_played = partial(self._on_played, worker, rollout)
        self._calls.expect(done, on_played, partial(self._lose, worker))

    def _on_located(self, worker: _Worker, node_id: str) -> None:
        worker.node = node_id
        self._free(worker)

    def _on_played(self, worker: _Worker, rollout: Any, played: Played | None) -> None:
        worker.deadline = math.inf
        if played is None:
            worker.parameters = None
        elif worker in self._workers and not self.is_halted:
            self._patience.note(played.seconds)
            worker.has_played, self._recent_losses = True, 0
            worker.waiting += 1
            self.learners.offer(Parcel(rollout, played.version, partial(self._on_done, worker)))
        self._free(worker)

    def _on_done(self, worker: _Worker, games: int) -> None:
        worker.waiting -= 1
        if node := self._nodes.admitted.get(worker.node or ""):
            self._games[re.sub(r"[^\w.-]|\.(?=\.)|^\.$", "_", node.name[:99], flags=re.A)] += games
        self._free(worker)

    def _free(self, worker: _Worker) -> None:
        if (
            worker in self._workers
            and worker.deadline == math.inf
            and worker.waiting < _MAX_WAITING
        ):
            self._idle.add(worker)

    def _lose(self, worker: _Worker, reason: str) -> None:
        """The next round replaces it."""
        if worker not in self._workers:
            return
        self._losses += 1
        self._recent_losses += 1
        if self._recent_losses > _MAX_DEATHS * self._most_workers:
            raise InputError(f"workers keep dying, perhaps for want of memory ({reason})")
        _log.warning("A worker was lost, and is being replaced (%s).", reason)
        self._remove(worker)

    def _remove(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        self._idle.discard(worker)
        ray.kill(worker.actor)
