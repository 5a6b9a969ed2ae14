"""The learner and its replicas, from the coordinator's side: starting, feeding and replacing them.

A rollout is handed to a learner until that learner has dealt with it, and never to its successor.
So no game counts twice, whichever checkpoint the successor starts from.
"""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from league.cluster.actors import Issue, LearnerActor, MeetingActor, Receipt
from league.cluster.calls import STARTING_SECONDS, Calls, Patience
from league.cluster.nodes import Nodes
from league.cluster.placement import Needs, as_options
from league.storage.checkpoint import Checkpoint
from league.training.config import ClusterConfig
from league_base.errors import InputError

_MAX_PER_CALL = 32
_GATHER_SECONDS = 0.05
_MAX_STARTS = 6  # From one and the same checkpoint.
_PLACING_SECONDS = 120.0
_PULSE_SECONDS = 2.0
_REFRESH_SECONDS = 0.2
_REFRESH_BYTES_PER_SECOND = 50e6
_CHECKPOINT_BYTES_PER_SECOND = 20e6
_log = logging.getLogger(__name__)


def refresh_seconds(config: ClusterConfig, weight_bytes: int) -> float:
    return config.refresh_seconds or max(_REFRESH_SECONDS, weight_bytes / _REFRESH_BYTES_PER_SECOND)


@dataclass(eq=False)
class Parcel:
    rollout: Any  # A reference.
    version: int
    on_done: Callable[[int], None]  # Told the games that it held; 0 if it was lost.
    expiry: float = math.inf  # Set once the learner has failed to fetch it.


class Learners:
    def __init__(
        self,
        config: ClusterConfig,
        recipe: tuple[Any, Any],
        newest: Callable[[], Checkpoint | None],
        needs: Needs,
        nodes: Nodes,
        calls: Calls,
    ) -> None:
        self._config, self._recipe, self._newest = config, recipe, newest
        self._needs, self._nodes, self._calls = needs, nodes, calls
        self._patience = Patience(config.patience_seconds)
        self._queue: deque[Parcel] = deque()
        self._sent: list[Parcel] = []
        self._starts: list[int] = []  # The games at each.
        self.counters: dict[str, int] = {}
        self.chief: Any = None  # The learner, once it answers questions.
        self.parameters: Any = None
        self.is_closed = False  # To further rollouts.
        self.losses = self.published_bytes = 0
        self.busy_seconds = 0.0
        self._launch()

    @property
    def backlog(self) -> int:
        return len(self._queue) + len(self._sent)

    @property
    def is_training(self) -> bool:
        return bool(self._sent)

    @property
    def is_placed(self) -> bool:
        return len(self.places) == len(self._actors)

    @property
    def games_at_start(self) -> int:
        return self._starts[-1]

    def offer(self, parcel: Parcel) -> None:
        self._queue.append(parcel)

    def allow_for(self, checkpoint: Checkpoint) -> None:
        """The learner is silent while it hands over a checkpoint of about this size."""
        size = sum(array.nbytes for array in checkpoint.arrays.values())
        self._patience.extra = size / _CHECKPOINT_BYTES_PER_SECOND

    def tend(self, gather: int = 1) -> None:
        """One call at a time: the queue stays here, where questions need not wait behind it.

        A call costs the coordinator more than a rollout does, so it briefly waits for `gather`.
        """
        now = time.monotonic()
        if now > self._deadline and not self.is_placed:
            raise InputError(
                "the cluster has no node with room for the learner; add one and run the same "
                "command, which goes on from the last checkpoint"
            )
        if now > self._deadline:
            self._replace(self._actors, "it stopped answering")
        elif self.chief is None or self._deadline < math.inf:
            return
        elif self.parameters is None or (self._has_news and now >= self._parameters_due):
            self._call(self.chief.parameters.remote(), self._on_parameters)
        elif self._queue and not self.is_closed:
            if (
                len(self._queue) >= min(gather, _MAX_PER_CALL)
                or now > self._heard + _GATHER_SECONDS
            ):
                self._feed()
        elif now >= self._heard + _PULSE_SECONDS:
            self._call(self.chief.counters.remote(), lambda _: None)

    def dismiss(self) -> None:
        for actor in self._actors:
            ray.kill(actor)

    def _launch(self) -> None:
        """The learner prefers the coordinator's node, without which the run ends anyway."""
        here = ray.get_runtime_context().get_node_id()
        may_move = bool(self._needs.learner)  # Else Ray would ignore the wish, and draw a node.
        near = NodeAffinitySchedulingStrategy(here, soft=may_move, _spill_on_unavailable=may_move)
        unfit = self._nodes.idle_gpus if "GPU" in self._needs.learner else ()
        options = as_options(self._needs.learner) | self._nodes.avoiding_barred(*unfit)
        strategies = [near] + ["SPREAD"] * (self._needs.learners - 1)
        actors = [
            ray.remote(LearnerActor).options(**options, scheduling_strategy=strategy).remote()
            for strategy in strategies
        ]
        self._actors, self.chief, self.parameters = actors, None, None
        self._meeting: Any = None  # Ray ends that actor once nobody holds its handle.
        if len(actors) > 1:
            pinned = NodeAffinitySchedulingStrategy(here, soft=False)
            meeting = ray.remote(MeetingActor).options(**as_options({}), scheduling_strategy=pinned)
            self._meeting = meeting.remote()
        self.places: list[str] = []  # Their nodes.
        for actor in actors:
            self._expect(actor.locate.remote(), self._on_located)
        self._checkpoint = self._newest()
        self._starts.append(self._checkpoint.counters["games"] if self._checkpoint else 0)
        self._has_news = self._has_trained = False
        self._deadline = time.monotonic() + max(_PLACING_SECONDS, self._config.wait_seconds)

    def _on_located(self, node_id: str) -> None:
        self.places.append(node_id)
        if self.is_placed:
            self._start()

    def _start(self) -> None:
        checkpoint, self._checkpoint, meeting = self._checkpoint, None, self._meeting
        if checkpoint:
            self.allow_for(checkpoint)
        chief, *followers = self._actors
        state = ray.put(checkpoint and checkpoint.for_replicas()) if followers else None
        for rank, actor in enumerate(followers, 1):
            self._expect(actor.follow.remote(*self._recipe, state, meeting, rank), lambda _: None)
        self._call(chief.start.remote(*self._recipe, checkpoint, meeting), self._on_started)

    def _on_started(self, counters: dict[str, int]) -> None:
        self.counters, self.chief = counters, self._actors[0]

    def _on_parameters(self, issue: Issue) -> None:
        self.parameters, self._has_news = issue.parameters[0], False
        self.published_bytes += issue.new_bytes
        self._parameters_due = time.monotonic() + refresh_seconds(self._config, issue.size)

    def _feed(self) -> None:
        self._sent = [self._queue.popleft() for _ in range(min(len(self._queue), _MAX_PER_CALL))]
        rollouts, versions = [p.rollout for p in self._sent], [p.version for p in self._sent]
        self._call(self.chief.add_and_train.remote(rollouts, versions), self._on_receipt)

    def _on_receipt(self, receipt: Receipt) -> None:
        if self._has_trained:  # The first steps also compile.
            self._patience.note(receipt.seconds)
        self._has_trained |= receipt.counters["learner_steps"] > self.counters["learner_steps"]
        self._has_news |= bool(receipt.games)
        self.counters = receipt.counters
        self.busy_seconds += receipt.seconds
        now, unread = time.monotonic(), []
        for place, parcel in enumerate(self._sent):
            if place in receipt.games or (receipt.is_starved and now > parcel.expiry):
                parcel.on_done(receipt.games.get(place, 0))
            elif receipt.is_starved:
                parcel.expiry = min(parcel.expiry, now + self._config.patience_seconds)
                self._queue.append(parcel)
            else:
                unread.append(parcel)
        self._queue.extendleft(reversed(unread))
        self._sent = []

    def _call(self, reference: Any, on_answer: Callable[[Any], None]) -> None:
        def on_return(answer: Any) -> None:
            self._deadline, self._heard = math.inf, time.monotonic()
            on_answer(answer)

        starting = time.monotonic() + STARTING_SECONDS
        self._deadline = self._patience.deadline() if self._has_trained else starting
        self._expect(reference, on_return)

    def _expect(self, reference: Any, on_answer: Callable[[Any], None]) -> None:
        """What comes from learners that have been replaced is ignored."""
        actors = self._actors
        self._calls.expect(
            reference,
            lambda answer: on_answer(answer) if actors is self._actors else None,
            partial(self._replace, actors),
        )

    def _replace(self, actors: list[Any], reason: str) -> None:
        if actors is not self._actors:
            return
        if self._starts.count(self.games_at_start) >= _MAX_STARTS:
            raise InputError(
                f"the learner keeps dying, perhaps for want of memory ({reason}). The last "
                "checkpoint is untouched"
            )
        _log.warning("The learner was lost, and restarts from the last checkpoint (%s).", reason)
        self.losses += 1
        self.dismiss()
        self._launch()
        for parcel in self._sent:
            parcel.on_done(0)
        self._sent = []
