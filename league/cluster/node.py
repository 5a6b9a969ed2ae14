"""`ray start` in the foreground, with a token, quick failure detection and no reports."""

import os
import site
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ray._private import node, ray_constants, services
from ray.scripts import scripts

from league.cluster.connection import NO_REPORTS
from league.cluster.joining import check_head, explained, split_address
from league_envs._util.errors import InputError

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
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="league")))
        for owner, name, stand_in in (
            (ray_constants, "ENABLE_RAY_CLUSTER", True),
            (services, "node_ip_address_from_perspective", lambda *_: ip),
            (services, "start_api_server", partial(_unprobing, services.start_api_server, home)),
            (node.Node, "start_ray_client_server", lambda _: None),  # One more open port.
        ):
            stack.enter_context(patch.object(owner, name, stand_in))
        if address is not None:
            stack.enter_context(explained(address))
            # The head's port opens well before its node is up, and Ray allows 40 s between them.
            if find := getattr(node, "get_all_node_info_until_retrieved", None):
                stack.enter_context(
                    patch.object(node, find.__name__, partial(find, num_retries=90))
                )
        sys.argv = ["ray", "start", *role, *own, *options]
        scripts.main()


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
    return ip


def _unprobing(start: Callable[..., Any], home: Path, *arguments: Any, **options: Any) -> Any:
    """The dashboard asks three clouds' metadata addresses, unless its home has this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    if (own := Path.home() / ".ray").is_dir():
        (home / ".ray").symlink_to(own)  # It may hold the token.
    with patch.dict(os.environ, HOME=str(home), PYTHONUSERBASE=site.getuserbase()):
        return start(*arguments, **options)
