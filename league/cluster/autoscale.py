"""Defaults that fit the machine. docs/cluster.md states the rule."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import ray

from league.cluster.connection import affordable_cpus
from league.cluster.nodes import Nodes
from league.cluster.ray_internals import local_gpus
from league.nets.runtime.gpus import Gpus, gpus_for_others
from league.training.config import ClusterConfig, TrainConfig
from league.training.footprint import with_batch_size
from league_base.memory import host_memory

_CORES_FOR_A_LEARNER_CORE = 4
_MOST_LEARNER_CORES = 4  # Python's share of a step leaves nothing for more to gain.
_CORES_TO_SPARE_ONE = 8  # for a learner that only feeds a GPU
_WORKERS_FOR_A_CORE, _WORKERS_FOR_A_GPU = 4, 32  # that a learner keeps up with
_MOST_GROWTH = 16


class Machine(NamedTuple):
    """This one, or a whole cluster, whose memory is the least that the learner may get."""

    cores: int
    most_cores: int  # on one node
    memory: float  # Infinite if unknown.
    gpus: Gpus  # that torch can use
    counted_gpus: int = 0  # by Ray
    is_local: bool = True

    @property
    def may_gain_gpus(self) -> bool:
        """An autoscaler may bring some. Those that it has are a sign of what it would bring."""
        return not self.is_local and not self.counted_gpus

    @staticmethod
    def here(device: str) -> "Machine":
        gpus, cores = Gpus() if device == "cpu" else gpus_for_others(), affordable_cpus()
        return Machine(cores, cores, host_memory(), gpus, local_gpus())

    @staticmethod
    def of_cluster(device: str) -> "Machine":
        (known := Nodes(are_trusted=False, wants_gpus=device != "cpu")).admit_all()
        gpus = known.gpus()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cores, counted = ([int(node.get(name, 0)) for node in nodes] for name in ("CPU", "GPU"))
        sizes = [
            node.resources.get("memory", 0) + node.resources.get("object_store_memory", 0)
            for node in known.admitted.values()
            if node.resources.get("GPU" if gpus.cards else "CPU")
        ]
        memory = min(sizes, default=math.inf)
        return Machine(sum(cores), max(cores), memory, gpus, sum(counted), is_local=False)


def fitted(
    config: TrainConfig, machine: Machine, on_gpu: bool, given: Collection[str]
) -> dict[str, Any]:
    """New values for the keys that the user has not `given`."""
    cluster, learner = config.cluster, config.learner
    cores = cluster.learner_cpus
    if "cluster.learner_cpus" not in given and not cores:
        cores = _learner_cores(cluster, machine, on_gpu)
    free = machine.cores - cores * cluster.learners
    workers = cluster.workers or max(cluster.min_workers or 1, free // (cluster.worker_cpus or 1))
    growth = 2 ** int(math.log2(min(max(1, workers / learner.tuned_workers), _MOST_GROWTH)))
    served = _WORKERS_FOR_A_GPU if on_gpu else _WORKERS_FOR_A_CORE * max(1, cores)
    served = max(served * cluster.learners, learner.tuned_workers)
    batch_growth = 1 if "learner.batch_size" in given else growth
    values = {
        "cluster.learner_cpus": cores,
        **with_batch_size(learner, min(learner.batch_size * batch_growth, 65_536)),
        "replay.capacity": min(config.replay.capacity * growth, 10**9),
        "replay.minimum": config.replay.minimum * growth,
        "search.simulations": min(config.search.simulations * math.ceil(workers / served), 100_000),
    }
    return {key: value for key, value in values.items() if key not in given}


def _learner_cores(cluster: ClusterConfig, machine: Machine, on_gpu: bool) -> int:
    """Never at the cost of workers that were asked for."""
    if on_gpu:
        wanted = int(machine.cores >= _CORES_TO_SPARE_ONE)
    else:
        wanted = min(machine.cores // _CORES_FOR_A_LEARNER_CORE, _MOST_LEARNER_CORES)
    spare = machine.cores - (cluster.workers or cluster.min_workers or 1) * cluster.worker_cpus
    return max(0, min(wanted, int(spare // cluster.learners), machine.most_cores // 2))
