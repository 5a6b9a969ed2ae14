"""The memory that a run needs, so that one that cannot fit is refused before it starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from league.nets.runtime.device import resolve_device
from league.training.config import TrainConfig
from league.training.recipe import Recipe, seeded_network
from league_base.errors import InputError

# The weights, their gradient, two moments and the average.
_TRAINING_COPIES = 5
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


class Footprint(NamedTuple):
    """Lower bounds in bytes, by the settings that would shrink each."""

    host: dict[str, float]
    gpu: dict[str, float]

    @staticmethod
    def of(
        config: TrainConfig, recipe: Recipe, weights: int, on_gpu: bool, workers: int
    ) -> "Footprint":
        """Of one replica, with `workers` on its machine. `weights` is from `weight_bytes`."""
        estimate, replicas = recipe.resource_estimate(), config.cluster.learners
        network, snapshots = "network.width or network.depth", config.population.snapshots
        rows = config.replay.capacity / replicas, config.learner.batch_size / replicas
        replay = {"replay.capacity": rows[0] * estimate.sample_bytes}
        step = {
            network: _TRAINING_COPIES * weights,
            "learner.batch_size": rows[1] * estimate.step_bytes,
        }
        held = 1 + workers + snapshots * bool(config.population.snapshot_share)
        host: dict[str, float] = {
            network: held * weights,
            "self_play.games or search.simulations": (
                workers * config.self_play.games * estimate.game_bytes
            ),
        }
        if not on_gpu:
            return Footprint(host | replay | step | {network: host[network] + step[network]}, {})
        if recipe.has_static_step:
            return Footprint(host, step | replay)
        return Footprint(host | replay, step)

    def fits(self, host: float, gpu: float) -> bool:
        return sum(self.host.values()) <= host and sum(self.gpu.values()) <= gpu

    def check(self, host: float, gpu: float) -> None:
        for place, parts, has in ("memory", self.host, host), ("GPU memory", self.gpu, gpu):
            if (needed := sum(parts.values())) > has:
                largest = max(parts, key=parts.__getitem__)
                raise InputError(
                    f"these settings need at least {needed / 1e9:,.1f} GB of {place}, and there "
                    f"is {has / 1e9:,.1f} GB. Lower {largest}, which takes "
                    f"{parts[largest] / 1e9:,.1f} GB of it"
                )


def check_memory(config: TrainConfig, recipe: Recipe) -> None:
    """For a learner in this process, with its self-play if there is no Ray."""
    import torch

    on_gpu = resolve_device(config.device).type == "cuda"
    gpu = torch.cuda.get_device_properties(0).total_memory if on_gpu else 0
    weights, workers = weight_bytes(recipe), int(config.cluster.workers == 0)
    Footprint.of(config, recipe, weights, on_gpu, workers).check(host_memory(), gpu)


def weight_bytes(recipe: Recipe) -> int:
    """Without allocating any, unless the network's own code needs real tensors."""
    import torch

    try:
        with torch.device("meta"):
            network = recipe.network()
    except (InputError, RuntimeError):
        network = seeded_network(recipe, 0)
    return sum(value.nbytes for value in network.state_dict().values())


def host_memory() -> int:
    """This machine's, or its container's."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits)


@contextmanager
def gpu_memory_explained(setting: str) -> Iterator[None]:
    """For what the lower bounds let through, such as a GPU that another program shares."""
    import torch

    try:
        yield
    except torch.OutOfMemoryError as error:
        sizes = ". ".join(str(error).split(". ")[1:3])
        raise InputError(f"the GPU is out of memory ({sizes}); lower {setting}") from None
