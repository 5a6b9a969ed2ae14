"""`ray start` in the foreground, with a token, quick failure detection and no reports."""

import logging
import os
import socket
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from league.cluster.connection import NO_REPORTS, start_explained
from league.cluster.joining import check_head, explained, split_address
from league.cluster.ray_internals import run_ray_start
from league_base.errors import InputError

_HEAD_SECONDS = 45
_DEFAULTS = {
    "RAY_AUTH_MODE": "token",
    "RAY_JOB_STOP_WAIT_TIME_S": "60",  # Time for the last checkpoint, after `ray job stop`.
    # A frozen node is given up in about 20 s, and not 65.
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_timeout_ms": "3000",
    "RAY_health_check_failure_threshold": "5",
}


def run_node(address: str | None, ip: str | None, options: Sequence[str]) -> None:
    """With no `address` it is the head. `options` go to `ray start`."""
    os.environ.update(NO_REPORTS)
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    # Every process is told its address. None need look for it by a route to a public server.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    usual = "127.0.0.1" if address is None else _await_head(address)
    ip = _resolve(ip) if ip else usual
    role = ["--head"] if address is None else [f"--address={address}"]
    own = [f"--node-ip-address={ip}", "--block", "--dashboard-agent-listen-port=0"]
    with start_explained(), ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="league")))
        if address is not None:
            stack.enter_context(explained(address))
        run_ray_start(stack, ip, home, [*role, *own, *options])


def _await_head(address: str) -> str:
    """The nodes of a cluster are usually started all at once."""
    split_address(address)
    deadline = time.monotonic() + _HEAD_SECONDS
    while time.monotonic() < deadline:
        with suppress(InputError):
            return check_head(address)
        time.sleep(1)
    return check_head(address)


def _resolve(host: str) -> str:
    try:
        ip = socket.gethostbyname(host)
        socket.create_server((ip, 0)).close()
    except (OSError, UnicodeError):
        ip = "0.0.0.0"
    if ip == "0.0.0.0":
        raise InputError(f"'{host}' is not an address of this machine; give --ip one that is")
    if ip.startswith("127.") and host not in (ip, "localhost"):  # As in Debian's /etc/hosts.
        logging.getLogger(__name__).warning(
            "'%s' is %s here, which no other machine can reach; for a cluster of several, give "
            "--ip this machine's address on their network.",
            *(host, ip),
        )
    return ip
