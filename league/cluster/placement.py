"""What each role asks of the cluster, and how many workers fit."""

import logging
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import ray
from ray.util.placement_group import placement_group, remove_placement_group

from league.cluster.connection import affordable_cpus
from league.nets.runtime import channel
from league.training.config import ClusterConfig
from league.training.recipe import Recipe
from league_base.errors import InputError

_SILENT_SECONDS = 3.0
_SERVER_SHARE, _LEARNER_SHARE = 0.51, 0.49  # So that Ray puts no two servers on one GPU.
_log = logging.getLogger(__name__)

Resources = Mapping[str, float]


class Needs(NamedTuple):
    """Each role's resources are for one actor, and leave out those of which it takes none."""

    learner: Resources
    worker: Resources
    learners: int
    least_workers: int
    server: Resources | None = None  # None if workers run the network themselves.

    @staticmethod
    def of(cluster: ClusterConfig, device: str, recipe: Recipe, has_gpu: bool) -> "Needs":
        """`has_gpu` is torch's word, not Ray's."""
        gpus = cluster.learner_gpus
        has_gpu = device == "cuda" or (has_gpu and device == "auto")
        server = None
        may_serve = has_gpu and not cluster.worker_gpus and channel.is_supported()
        is_worth_it = may_serve and recipe.resource_estimate().searches_on_gpu
        if cluster.inference == "actor" or (cluster.inference == "auto" and is_worth_it):
            server = {"GPU": _SERVER_SHARE} if has_gpu else {}
        if gpus is None:
            # A step that the host must prepare is no quicker on a GPU, unless the network is large.
            is_wanted = has_gpu and (recipe.has_static_step or device == "cuda" or server)
            # NCCL refuses two replicas on one GPU.
            share = cluster.worker_gpus or (_LEARNER_SHARE if server else 1)
            gpus = (1 if cluster.learners > 1 else share) if is_wanted else 0
        roles = (cluster.learner_cpus, gpus), (cluster.worker_cpus, cluster.worker_gpus)
        learner, worker = (
            {k: n for k, n in (("CPU", cpu), ("GPU", gpu * (device != "cpu"))) if n}
            for cpu, gpu in roles
        )
        least = cluster.min_workers or cluster.workers or 1
        return Needs(learner, worker, cluster.learners, least, server)

    @property
    def takes_gpu(self) -> bool:
        return any("GPU" in role for role in (self.learner, self.worker, self.server or {}))

    def servers(self, node: Resources, learners: int) -> int:
        """How many a node with so many learners gets: one for each GPU that has room."""
        if self.server is None or not node.get("CPU"):
            return 0
        is_whole = self.learner.get("GPU", 0) > _LEARNER_SHARE
        return max(0, int(node.get("GPU", 0)) - learners * is_whole) if self.server else 1

    def room(self, nodes: Mapping[str, Resources], learners_at: list[str]) -> int:
        """How many workers the nodes hold beside the learners. No actor spans two nodes."""
        total = 0
        for node_id, has in nodes.items():
            taken = learners_at.count(node_id)
            if self.server is not None and not self.servers(has, taken):
                continue
            fits = [
                (has.get(name, 0) - taken * self.learner.get(name, 0)) / amount
                for name, amount in (self.worker or {"CPU": 1}).items()
            ]
            total += max(0, int(min(*fits, self._gpu_room(has, taken)) + 1e-6))
        return total

    def _gpu_room(self, node: Resources, learners: int) -> float:
        """Ray takes a fraction from one GPU, never from what is left of two."""
        if not 0 < (share := self.worker.get("GPU", 0)) < 1:
            return math.inf
        free, need = [1.0] * int(node.get("GPU", 0)), self.learner.get("GPU", 0)
        for _ in range(learners):
            if places := [gpu for gpu, left in enumerate(free) if left + 1e-6 >= need]:
                free[places[0]] -= need
        return sum(int(left / share + 1e-6) for left in free)


def as_options(resources: Resources) -> dict[str, Any]:
    """Without Ray's diary of every call, which costs the coordinator time and the head memory."""
    cpus, gpus = resources.get("CPU", 0), resources.get("GPU", 0)
    return {"num_cpus": cpus, "num_gpus": gpus, "enable_task_events": False}


def private_cpus(config: ClusterConfig) -> int:
    """A private Ray has room for whatever was asked of it."""
    workers = config.workers or config.min_workers or 1
    asked = workers * config.worker_cpus + config.learners * config.learner_cpus
    return max(affordable_cpus(), math.ceil(asked))


def check_fit(needs: Needs, wait_seconds: float | None) -> None:
    """Ray would leave an actor that fits nowhere pending for ever. None: no node will ever come.

    Ray does the packing, for a trial reservation that an autoscaler sees as demand.
    """
    roles = [needs.learner] * needs.learners + [needs.worker] * needs.least_workers
    bundles = [dict(role) for role in (*roles, needs.server) if role]
    if wait_seconds is None:
        has = ray.cluster_resources()
        if any(sum(b.get(k, 0) for b in bundles) > has.get(k, 0) + 1e-6 for k in ("CPU", "GPU")):
            raise _lack(needs, "")
        room = needs.room({"here": has}, ["here"] * needs.learners)
        if "GPU" in needs.worker and room < needs.least_workers:
            raise _lack(needs, ". No share spans two GPUs")
    elif bundles:
        trial = placement_group(bundles, strategy="PACK")
        try:
            if not trial.wait(_SILENT_SECONDS) and not _await_room(trial, wait_seconds):
                more = ", or add nodes. cluster.wait_seconds gives an autoscaler longer"
                raise _lack(needs, more)
        finally:
            remove_placement_group(trial)


def _await_room(trial: Any, seconds: float) -> bool:
    if seconds <= _SILENT_SECONDS:
        return False
    _log.warning("The cluster has no room for this run; waiting up to %g s.", seconds)
    return trial.wait(seconds - _SILENT_SECONDS)


def _lack(needs: Needs, more: str) -> InputError:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    largest = {name: max(node.get(name, 0) for node in nodes) for name in ("CPU", "GPU")}
    server = f", an inference actor of {_words(needs.server)}" if needs.server else ""
    return InputError(
        f"there is no room for {needs.learners} learner(s) of {_words(needs.learner)}{server} and "
        f"{needs.least_workers} worker(s) of {_words(needs.worker)}: Ray has "
        f"{_words(ray.cluster_resources())}, of which {_words(ray.available_resources())} are "
        f"free, and at most {_words(largest)} on one node. Lower cluster.workers, "
        "cluster.min_workers or a role's CPUs or GPUs (as in cluster.learner_gpus), or set "
        f"device=cpu{more}"
    )


def _words(resources: Resources) -> str:
    return f"{resources.get('CPU', 0):g} CPUs and {resources.get('GPU', 0):g} GPUs"
