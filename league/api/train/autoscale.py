"""Settling a run's config for the machine at hand, and refusing one that cannot fit."""

from collections.abc import Collection
from contextlib import ExitStack

from league.recipes.presets import merge
from league.recipes.registry import recipe_for
from league.storage.config import OPERATING_KEYS, is_adjustable
from league.storage.run_folder import RunFolder, flatten
from league.training.config import TrainConfig
from league.training.footprint import Footprint, check_memory, weight_bytes

_SHARE_OF_MEMORY = 0.5  # Replay grows with the machine only while the run fits in this.


def plan(
    config: TrainConfig,
    given: Collection[str],
    folder: RunFolder,
    address: str | None,
    stack: ExitStack,
) -> TrainConfig:
    """`given` are the dotted keys that the user set. A cluster stays joined until `stack` ends."""
    if config.cluster.workers == 0:
        if not folder.has_progress:
            check_memory(config, recipe_for(config))
        return _as_begun(config, given, folder)
    from league.cluster.autoscale import Machine, fitted
    from league.cluster.connection import connect, is_private
    from league.cluster.placement import Needs

    if not (is_local := is_private(address)):
        stack.enter_context(connect(address, 0))
    machine, method = Machine.here() if is_local else Machine.of_cluster(), recipe_for(config)
    on_gpu = "GPU" in Needs.of(config, method, machine.gpus > 0).learner
    planned = _changed(config, fitted(config, machine, on_gpu, given))
    if folder.has_progress or not is_local:
        return _as_begun(planned, given, folder)
    weights, workers = weight_bytes(method), config.cluster.workers or machine.cores
    room = _SHARE_OF_MEMORY * machine.memory, _SHARE_OF_MEMORY * machine.gpu_memory
    while True:
        footprint = Footprint.of(planned, method, weights, on_gpu, workers)
        if footprint.fits(*room) or planned.replay.capacity <= config.replay.capacity:
            footprint.check(machine.memory, machine.gpu_memory)
            return planned
        planned = _changed(planned, {"replay.capacity": planned.replay.capacity // 2})


def _as_begun(config: TrainConfig, given: Collection[str], folder: RunFolder) -> TrainConfig:
    """A resumed run keeps the values that it began with, whatever the machine or the preset."""
    if not folder.has_progress:
        return config
    stored = folder.identity()["config"]
    begun = flatten(TrainConfig.parse(stored).model_dump(exclude=OPERATING_KEYS))
    newer = begun.keys() - flatten(stored).keys()
    kept = {"replay.capacity", *filter(is_adjustable, begun), *newer}
    if "game" in given and config.game == begun["game"]:
        # A user's own config took the rest from its game's preset, which may since have changed.
        kept |= begun.keys() & flatten(config.model_dump()).keys()
    return _changed(config, {key: begun[key] for key in kept.difference(given)})


def _changed(config: TrainConfig, values: dict[str, object]) -> TrainConfig:
    return TrainConfig.parse(merge(config.model_dump(), values)) if values else config
