"""Settling a run's config for the machine at hand, and refusing one that cannot work there."""

import logging
import math
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from functools import partial
from operator import attrgetter

from league.nets.runtime.gpus import usable_gpus
from league.recipes.presets import merge
from league.recipes.registry import recipe_for
from league.training.config import TrainConfig
from league.training.footprint import Footprint, weight_bytes, with_batch_size
from league_base.memory import host_memory
from league_base.notes import notes

# Estimates are lower bounds. Of the memory that the user's own settings leave, defaults grow into
# the first share, and a preset's values stand within the second.
_GROWN_SHARE, _PRESET_SHARE = 0.5, 0.7
_NOT_WORTH_LOWERING = 0.02  # of the memory
_SMALL_MEMORY = 15e9  # What growth counts on, in a node that is yet to come.
_LEAST = {
    "replay.capacity": 10_000,
    "learner.batch_size": 32,
    "search.simulations": math.inf,  # A preset's depth is never lowered.
    "self_play.games": 2,
}
_log = logging.getLogger(__name__)

Memory = tuple[float, float]  # The host's and the GPU's, as in a Footprint. Infinite if unknown.


def autoscaled(
    config: TrainConfig,
    given: Collection[str],
    is_new: bool,
    address: str | None,
    stack: ExitStack,
) -> TrainConfig:
    """The dotted keys that are `given` stay. A cluster stays joined until `stack` ends."""
    recipe, scaled, is_local = recipe_for(config), config, True
    if config.cluster.workers == 0:
        gpus = usable_gpus() if config.device != "cpu" else None
        on_gpu, workers = bool(gpus and gpus.cards), 1
        memory: Memory = host_memory(), gpus.memory if gpus else 0
        if gpus and config.device == "auto":
            notes.info("Training on the %s.", gpus.choice)
    else:
        from league.cluster import abilities
        from league.cluster.autoscale import Machine, fitted
        from league.cluster.connection import connect, is_private
        from league.cluster.placement import Needs

        if not (is_local := is_private(address)):
            stack.enter_context(connect(address, 0))
        machine = (Machine.here if is_local else Machine.of_cluster)(config.device)
        needs = Needs.of(config.cluster, config.device, recipe, machine.gpus.cards > 0)
        abilities.check(config, needs, machine)
        abilities.tell_device(config, recipe, needs, machine)
        on_gpu = "GPU" in needs.learner
        scaled = _changed(config, fitted(config, machine, on_gpu, given))
        memory = machine.memory, machine.gpus.memory or math.inf
        workers = config.cluster.workers or machine.cores
        workers = workers if is_local else min(workers, machine.most_cores)
    if not is_new:
        return scaled
    weights = weight_bytes(recipe)

    def footprint(of: TrainConfig, is_cautious: bool = False) -> Footprint:
        return Footprint.of(of, recipe_for(of), weights, on_gpu, workers, is_cautious)

    scaled = _within(memory, config, scaled, given, partial(footprint, is_cautious=True))
    if is_local:  # In a cluster the learner checks the node that it gets.
        footprint(scaled).check(*memory)
    lowered = [key for key in _LEAST if attrgetter(key)(scaled) < attrgetter(key)(config)]
    if lowered:
        told = ", ".join(f"{key}={attrgetter(key)(scaled)}" for key in lowered)
        _log.warning("To fit in memory, the run has %s, which is less than its preset's.", told)
    return scaled


def _within(
    memory: Memory,
    preset: TrainConfig,
    scaled: TrainConfig,
    given: Collection[str],
    footprint: Callable[[TrainConfig], Footprint],
) -> TrainConfig:
    """Halves the default that takes the most, again and again: first what grew, then the rest."""
    free = [key for key in _LEAST if key not in given]
    grown = {key: attrgetter(key)(preset) for key in free}
    least = {key: min(grown[key], _LEAST[key]) for key in free}
    assumed = tuple(_SMALL_MEMORY if has == math.inf else has for has in memory)
    for floors, share, sizes in (grown, _GROWN_SHARE, assumed), (least, _PRESET_SHARE, memory):
        while keys := [
            key
            for parts, has in zip(footprint(scaled), sizes, strict=True)
            for key in _largest_first(parts, has, share, free)
            if attrgetter(key)(scaled) > floors[key]
        ]:
            value = int(max(attrgetter(keys[0])(scaled) // 2, floors[keys[0]]))
            is_batch = keys[0] == "learner.batch_size"
            values = with_batch_size(preset.learner, value) if is_batch else {keys[0]: value}
            scaled = _changed(scaled, {k: v for k, v in values.items() if k not in given})
    return scaled


def _largest_first(
    parts: Mapping[str, float], has: float, share: float, free: Collection[str]
) -> list[str]:
    """The `free` keys that are worth lowering, if their parts pass their share."""
    keys = {name: [key for key in name.split(" or ") if key in free] for name in parts}
    left = has - sum(size for name, size in parts.items() if not keys[name])
    if left < 0 or sum(size for name, size in parts.items() if keys[name]) <= share * left:
        return []
    names = sorted(parts, key=parts.__getitem__, reverse=True)
    return [key for name in names if parts[name] > _NOT_WORTH_LOWERING * left for key in keys[name]]


def _changed(config: TrainConfig, values: dict[str, object]) -> TrainConfig:
    return TrainConfig.parse(merge(config.model_dump(), values)) if values else config
