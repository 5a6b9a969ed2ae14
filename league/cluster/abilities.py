"""Before a run starts: refusing what its platform cannot do, and saying what `auto` chose."""

import logging

from league.cluster.autoscale import Machine
from league.cluster.placement import Needs
from league.nets.runtime import channel
from league.training.config import TrainConfig
from league.training.recipe import Recipe
from league_base.errors import InputError
from league_base.notes import notes

_log = logging.getLogger(__name__)


def check(config: TrainConfig, needs: Needs, machine: Machine) -> None:
    """A cluster's nodes are taken to run the system that this one does."""
    if needs.server is not None and not channel.is_supported():
        raise InputError(
            "cluster.inference=actor needs Linux; leave it out, and give the workers a share of "
            "the GPU with cluster.worker_gpus"
        )
    if needs.takes_gpu and not machine.gpus.cards and not machine.may_gain_gpus:
        asked = "device is 'cuda'" if config.device == "cuda" else "these settings take a GPU"
        raise InputError(f"{asked}, but {machine.gpus.fault}; mend that, or set device=cpu")
    if needs.learners > 1:
        from torch import distributed

        if not (distributed.is_available() and distributed.is_gloo_available()):
            raise InputError("this torch has no gloo, which replicas need; set cluster.learners=1")
        if "GPU" in needs.learner and machine.is_local and not distributed.is_nccl_available():
            raise InputError(
                "this torch has no NCCL, which replicas on GPUs need; set cluster.learners=1"
            )


def tell_device(config: TrainConfig, recipe: Recipe, needs: Needs, machine: Machine) -> None:
    gpus = machine.gpus
    if config.device != "auto" or (needs.takes_gpu and not gpus.cards):
        return
    if not gpus.cards and machine.counted_gpus:
        _log.warning("Training on the %s. Mend that to use the GPU.", gpus.choice)
    elif gpus.cards and not needs.takes_gpu:
        notes.info("Training on the CPU, as these settings gain nothing from the GPU.")
    else:
        notes.info("Training on the %s.", gpus.choice)
    is_wanted = gpus.cards and recipe.resource_estimate().searches_on_gpu
    if is_wanted and "GPU" not in needs.worker and not channel.is_supported():
        _log.warning(
            "Self-play runs the network on the workers' cores, since the inference actor needs "
            "Linux. cluster.worker_gpus gives them a share of the GPU."
        )
