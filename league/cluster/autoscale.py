"""Defaults that fit the machine. docs/cluster.md states the rule."""

import math
import subprocess
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import ray

from league.cluster.connection import usable_cpus
from league.cluster.ray_internals import local_gpus
from league.training.config import ClusterConfig, TrainConfig
from league.training.footprint import host_memory

_CORES_FOR_A_LEARNER_CORE = 4
_MOST_LEARNER_CORES = 4  # Python's share of a step leaves nothing for more to gain.
_CORES_TO_SPARE_ONE = 8  # for a learner that only feeds a GPU
_WORKERS_FOR_A_CORE, _WORKERS_FOR_A_GPU = 4, 32  # that a learner keeps up with
_MOST_GROWTH = 16


class Machine(NamedTuple):
    """This one, or a whole cluster. Memory is that of the largest node, or of one GPU."""

    cores: int
    most_cores: int  # on one node
    gpus: int
    memory: float
    gpu_memory: float = math.inf  # Infinite if unknown. The learner then checks for itself.

    @staticmethod
    def here() -> "Machine":
        gpus = local_gpus()
        return Machine(usable_cpus(), usable_cpus(), gpus, host_memory(), _gpu_memory(gpus))

    @staticmethod
    def of_cluster() -> "Machine":
        """Its nodes may be yet to come, so its memory is left to the learner."""
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cores, gpus = ([int(node.get(name, 0)) for node in nodes] for name in ("CPU", "GPU"))
        return Machine(sum(cores), max(cores), sum(gpus), math.inf)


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
        "learner.batch_size": min(learner.batch_size * growth, 65_536),
        "learner.learning_rate": round(learner.learning_rate * batch_growth**0.5, 8),
        # A larger rate would otherwise forget in fewer steps, just when there is more to remember.
        "learner.weight_decay": round(learner.weight_decay / batch_growth**0.5, 8),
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


def _gpu_memory(gpus: int) -> float:
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if gpus:
            return max(map(float, subprocess.check_output(query, timeout=20).split())) * 2**20
    return math.inf
