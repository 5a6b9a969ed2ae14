"""Reaching Ray: a private instance that talks to nothing outside, or the user's cluster."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import ray
from ray._private import node, ray_constants, services, worker

from league.cluster.joining import join

_OBJECT_STORE_BYTES = 1 << 30
_MAX_TEMP_PATH = 20  # Ray puts about 70 characters after it, and a socket's path holds 107.
NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": ""}
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


def usable_cpus() -> int:
    """Within the process's affinity and its container's quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(allowed or 1, int(ray._private.utils.get_num_cpus())))


@contextmanager
def connect(address: str | None, private_cpus: int) -> Iterator[bool]:
    """Yields whether the Ray is private.

    A program that has called `ray.init` itself keeps its Ray; so does a submitted job.
    """
    if ray.is_initialized():
        yield False
        return
    if address is None and "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ:
        address = "auto"
    with ExitStack() as stack:
        stack.enter_context(_environment(NO_REPORTS))
        stack.enter_context(
            patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False, create=True)
        )
        stack.enter_context(patch.object(worker, "print_to_stdstream", _relay))
        if address is None:
            _start_private(stack, private_cpus)
        else:
            stack.callback(ray.shutdown)
            join(address, **_QUIET)
        yield address is None


def _relay(notice: dict[str, Any], *_: Any, **__: Any) -> None:
    """Ray prints notices, such as of a dead node, on standard output, which is kept for results."""
    for line in notice["lines"]:
        logging.getLogger(__name__).warning("Ray: %s", line.partition(". ")[0][:300])


def _start_private(stack: ExitStack, cpus: int) -> None:
    settings = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, it keeps Ray on loopback.
        "RAY_AUTH_MODE": "token",  # Other users of this machine can reach loopback.
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "1",  # An actor with no GPU of its own sees none.
        "RAY_worker_niceness": "0",  # By default actors give way to every other program.
        "RAY_enable_metrics_collection": "0",  # There is no dashboard to show them.
    }
    stack.callback(_forget_token)
    stack.enter_context(_environment(settings))
    _forget_token()
    stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
    # Even with no dashboard, this server asks three clouds' metadata addresses where it is.
    stack.enter_context(patch.object(node.Node, "start_api_server", lambda *_, **__: None))
    for unneeded in "start_monitor", "start_log_monitor":  # The autoscaler, and a relay of logs.
        stack.enter_context(patch.object(node.Node, unneeded, lambda *_, **__: None))
    if sys.platform == "linux":
        stack.enter_context(patch.object(services, "ConsolePopen", _OwnSession))
    parent = tempfile.gettempdir() if len(tempfile.gettempdir()) <= _MAX_TEMP_PATH else "/tmp"
    folder = stack.enter_context(
        tempfile.TemporaryDirectory(prefix="ray", dir=parent, ignore_cleanup_errors=True)
    )
    stack.callback(ray.shutdown)
    ray.init(
        address="local",
        num_cpus=cpus,
        include_dashboard=False,
        object_store_memory=_OBJECT_STORE_BYTES,
        _temp_dir=folder,
        **_QUIET,
    )


class _OwnSession(services.ConsolePopen):
    """A SIGTERM to our whole process group must not kill the learner before it has saved."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options, start_new_session=True)


def _forget_token() -> None:
    ray._raylet.AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
