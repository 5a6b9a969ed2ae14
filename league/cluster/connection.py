"""Reaching Ray: a private instance that talks to nothing outside, or the user's cluster."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ray

from league.cluster import ray_internals
from league.cluster.joining import join
from league.cluster.ray_internals import environment
from league.nets.runtime.gpus import gpus_for_others
from league_base.errors import InputError
from league_base.memory import host_memory

_OBJECT_STORE_BYTES = 1 << 30
_BYTES_FOR_A_CORE = 500e6  # A worker's process takes about half, before it holds any game.
_MAX_TEMP_PATH = 20  # Ray puts about 70 characters after it, and a socket's path holds 107.
NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": ""}
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


def usable_cpus() -> int:
    """Within the process's affinity and its container's quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(allowed or 1, ray_internals.container_cpus()))


def affordable_cpus() -> int:
    """Those that the memory can give a worker."""
    return max(1, min(usable_cpus(), int(host_memory() / _BYTES_FOR_A_CORE)))


def is_private(address: str | None) -> bool:
    """Whether `connect` would start a Ray of its own."""
    is_job = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
    return address is None and not is_job and not ray.is_initialized()


@contextmanager
def connect(address: str | None, private_cpus: int, may_use_gpus: bool = False) -> Iterator[bool]:
    """Yields whether the Ray is private. If so, it counts only GPUs that torch can use.

    A program that has called `ray.init` itself keeps its Ray; so does a submitted job.
    """
    if ray.is_initialized():
        yield False
        return
    if not is_private(address):
        address = address or "auto"
    with ExitStack() as stack:
        stack.enter_context(environment(NO_REPORTS))
        ray_internals.prepare_driver(stack, _relay)
        if address is None:
            _start_private(stack, private_cpus, gpus_for_others().cards if may_use_gpus else 0)
        else:
            stack.callback(ray.shutdown)
            join(address, **_QUIET)
        yield address is None


@contextmanager
def start_explained() -> Iterator[None]:
    """Ray reports a node that does not come up by a plain Exception."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split()).partition(". ")[0][:300]
        raise InputError(
            f"Ray did not start ({reason}). It allows a node 30 s, which a busy machine can "
            "exceed; mend any other cause that it names, and run the command again"
        ) from None


def _relay(notice: dict[str, Any], *_: Any, **__: Any) -> None:
    """Ray prints notices, such as of a dead node, on standard output, which is kept for results."""
    for line in notice["lines"]:
        logging.getLogger(__name__).warning("Ray: %s", line.partition(". ")[0][:300])


def _temp_parent() -> str:
    """On Windows, Ray's sockets have no paths."""
    usual = tempfile.gettempdir()
    is_too_long = len(usual) > _MAX_TEMP_PATH and sys.platform != "win32"
    return "/tmp" if is_too_long and os.access("/tmp", os.W_OK) else usual


def _start_private(stack: ExitStack, cpus: int, gpus: int) -> None:
    settings = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, it keeps Ray on loopback.
        "RAY_AUTH_MODE": "token",  # Other users of this machine can reach loopback.
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1",  # An actor with no GPU of its own sees none.
        "RAY_worker_niceness": "0",  # By default actors give way to every other program.
        "RAY_enable_metrics_collection": "0",  # There is no dashboard to show them.
    }
    stack.enter_context(environment(settings))
    folder = stack.enter_context(
        tempfile.TemporaryDirectory(prefix="ray", dir=_temp_parent(), ignore_cleanup_errors=True)
    )
    sizes = {"num_cpus": cpus, "num_gpus": gpus, "object_store_memory": _OBJECT_STORE_BYTES}
    with start_explained():
        ray_internals.start_private(stack, folder, include_dashboard=False, **sizes, **_QUIET)
