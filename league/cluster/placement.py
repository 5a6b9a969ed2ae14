"""What each role asks of the cluster, and how many workers fit."""

import math
from typing import Any

import ray

from league.cluster.connection import usable_cpus
from league.training.config import ClusterConfig, TrainConfig
from league_envs.errors import InputError


def private_cpus(config: ClusterConfig) -> int:
    """A private Ray has room for whatever was asked of it."""
    asked = (config.workers or 1) * config.worker_cpus + config.learner_cpus
    return max(usable_cpus(), math.ceil(asked))


def worker_options(config: TrainConfig) -> dict[str, Any]:
    cluster = config.cluster
    gpus = 0 if config.device == "cpu" else cluster.worker_gpus
    return {"num_cpus": cluster.worker_cpus, "num_gpus": gpus, "scheduling_strategy": "SPREAD"}


def learner_options(config: TrainConfig) -> dict[str, Any]:
    cluster, gpus = config.cluster, config.cluster.learner_gpus
    if config.device == "cpu":
        gpus = 0
    elif gpus is None:
        is_wanted = config.device == "cuda" or ray.cluster_resources().get("GPU", 0) > 0
        gpus = (cluster.worker_gpus or 1) if is_wanted else 0
    return {"num_cpus": cluster.learner_cpus, "num_gpus": gpus}


def worker_count(config: TrainConfig) -> int:
    """As configured, or as many as the cluster now has room for."""
    if config.cluster.workers is not None:
        return config.cluster.workers
    total, worker, learner = (
        ray.cluster_resources(),
        worker_options(config),
        learner_options(config),
    )
    room = (total.get("CPU", 0) - learner["num_cpus"]) / (worker["num_cpus"] or 1)
    if worker["num_gpus"]:
        room = min(room, (total.get("GPU", 0) - learner["num_gpus"]) / worker["num_gpus"])
    return max(1, int(room + 1e-9))


def check_fit(config: TrainConfig) -> None:
    """Ray would leave an actor that fits nowhere pending for ever."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    roles = {"learner": learner_options(config), "worker": worker_options(config)}
    for resource in "CPU", "GPU":
        needs = {role: options[f"num_{resource.lower()}s"] for role, options in roles.items()}
        sizes = [node.get(resource, 0) for node in nodes]
        if max(needs.values()) > max(sizes) or sum(needs.values()) > sum(sizes):
            raise InputError(
                f"the learner needs {needs['learner']:g} {resource}s and each worker "
                f"{needs['worker']:g}, but there are {sum(sizes):g}, at most {max(sizes):g} on "
                f"one node; lower cluster.learner_{resource.lower()}s or "
                f"cluster.worker_{resource.lower()}s, or set device=cpu"
            )
