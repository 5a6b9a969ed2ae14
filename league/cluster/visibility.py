"""Which GPUs a process of Ray's sees. Ray lets one that asked for none see, and take, them all."""

import os

import ray

from league.nets.runtime.gpus import usable_gpus
from league_base.errors import InputError

VISIBLE = "CUDA_VISIBLE_DEVICES"
# For tasks, whose processes Ray otherwise shares among them.
SEEING_NONE = {"env_vars": {VISIBLE: ""}}
SEEING_ALL = {"env_vars": {"RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0"}}


def given_gpus() -> list[str]:
    return ray.get_runtime_context().get_accelerator_ids().get("GPU", [])


def hide_gpus_not_given() -> None:
    """For an actor, before it uses torch."""
    if not given_gpus():
        os.environ[VISIBLE] = ""


def require_given_gpu() -> None:
    """Or `auto` would run on a core, while holding a GPU."""
    if given_gpus() and (fault := usable_gpus().fault):
        raise InputError(
            f"on the node at {ray.util.get_node_ip_address()}, Ray counts a GPU but {fault}; "
            "install a torch that can use it, or set device=cpu"
        )
