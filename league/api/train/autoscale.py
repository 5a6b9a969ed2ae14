"""Settling a run's config for the machine at hand, and refusing one that cannot fit."""

from collections.abc import Collection
from contextlib import ExitStack

from league.recipes.presets import merge
from league.recipes.registry import recipe_for
from league.training.config import TrainConfig
from league.training.footprint import Footprint, check_memory, weight_bytes

_SHARE_OF_MEMORY = 0.5  # Replay grows with the machine only while the run fits in this.


def autoscaled(
    config: TrainConfig,
    given: Collection[str],
    is_new: bool,
    address: str | None,
    stack: ExitStack,
) -> TrainConfig:
    """The dotted keys that are `given` stay. A cluster stays joined until `stack` ends."""
    if config.cluster.workers == 0:
        if is_new:
            check_memory(config, recipe_for(config))
        return config
    from league.cluster.autoscale import Machine, fitted
    from league.cluster.connection import connect, is_private
    from league.cluster.placement import Needs

    if not (is_local := is_private(address)):
        stack.enter_context(connect(address, 0))
    machine, recipe = Machine.here() if is_local else Machine.of_cluster(), recipe_for(config)
    on_gpu = "GPU" in Needs.of(config.cluster, config.device, recipe, machine.gpus > 0).learner
    scaled = _changed(config, fitted(config, machine, on_gpu, given))
    if not (is_new and is_local):
        return scaled
    weights, workers = weight_bytes(recipe), config.cluster.workers or machine.cores
    room = _SHARE_OF_MEMORY * machine.memory, _SHARE_OF_MEMORY * machine.gpu_memory
    while True:
        footprint = Footprint.of(scaled, recipe, weights, on_gpu, workers)
        if footprint.fits(*room) or scaled.replay.capacity <= config.replay.capacity:
            footprint.check(machine.memory, machine.gpu_memory)
            return scaled
        scaled = _changed(scaled, {"replay.capacity": scaled.replay.capacity // 2})


def _changed(config: TrainConfig, values: dict[str, object]) -> TrainConfig:
    return TrainConfig.parse(merge(config.model_dump(), values)) if values else config
