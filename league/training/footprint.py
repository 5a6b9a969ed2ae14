"""The memory that a run needs, so that one that cannot fit is refused before it starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from league.nets.runtime.device import resolve_device
from league.training.config import LearnerConfig, TrainConfig
from league.training.recipe import Recipe, seeded_network
from league_base.errors import InputError
from league_base.memory import host_memory

# The weights, their gradient, two moments and the average.
_TRAINING_COPIES = 5
_CAUTION = 3.5  # Estimates count a body's 16-bit numbers. Older GPUs use 32, and heads add theirs.
_DENSE_STEP_BYTES = 250_000  # A sample, where a GPU multiplies whole tables that a CPU looks up.


class Footprint(NamedTuple):
    """Lower bounds in bytes, by the settings that would shrink each."""

    host: dict[str, float]
    gpu: dict[str, float]

    @staticmethod
    def of(
        config: TrainConfig,
        recipe: Recipe,
        weights: int,
        on_gpu: bool,
        workers: int,
        is_cautious: bool = False,
    ) -> "Footprint":
        """Of one replica, with `workers` on its machine. `weights` is from `weight_bytes`.

        If `is_cautious`, a step gets what it may take, and not what it surely does.
        """
        estimate, replicas = recipe.resource_estimate(), config.cluster.learners
        network, snapshots = "network.width or network.depth", config.population.snapshots
        rows = config.replay.capacity / replicas, config.learner.batch_size / replicas
        replay = {"replay.capacity": rows[0] * estimate.sample_bytes}
        each: float = estimate.step_bytes
        if is_cautious:
            each = max(_CAUTION * each, _DENSE_STEP_BYTES * on_gpu)
        step = {
            network: _TRAINING_COPIES * weights,
            "learner.batch_size": rows[1] * each,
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

    def check(self, host: float, gpu: float) -> None:
        for place, parts, has in ("memory", self.host, host), ("GPU memory", self.gpu, gpu):
            if (needed := sum(parts.values())) > has:
                largest = max(parts, key=parts.__getitem__)
                raise InputError(
                    f"these settings need at least {needed / 1e9:,.1f} GB of {place}, and there "
                    f"is {has / 1e9:,.1f} GB. Lower {largest}, which takes "
                    f"{parts[largest] / 1e9:,.1f} GB of it"
                )


def with_batch_size(learner: LearnerConfig, size: int) -> dict[str, object]:
    """A larger rate would forget in fewer steps, just when there is more to remember."""
    factor = (size / learner.batch_size) ** 0.5
    return {
        "learner.batch_size": size,
        "learner.learning_rate": round(learner.learning_rate * factor, 8),
        "learner.weight_decay": round(learner.weight_decay / factor, 8),
    }


def check_memory(config: TrainConfig, recipe: Recipe) -> None:
    """For a learner in this process, with its self-play if there is no Ray."""
    import torch

    on_gpu = resolve_device(config.device).type == "cuda"
    gpu = torch.cuda.get_device_properties().total_memory if on_gpu else 0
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


@contextmanager
def gpu_memory_explained(setting: str) -> Iterator[None]:
    """For what the lower bounds let through, such as a GPU that another program shares."""
    import torch

    try:
        yield
    except torch.OutOfMemoryError as error:
        sizes = ". ".join(str(error).split(". ")[1:3])
        raise InputError(f"the GPU is out of memory ({sizes}); lower {setting}") from None
