"""Joining the user's cluster. Wherever Ray would retry for minutes, we say what is wrong."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import ray
from ray.exceptions import AuthenticationError, RayError

from league.cluster import ray_internals
from league_base.errors import InputError

_CONNECT_SECONDS = 10
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
_HTTP2_SETTINGS = b"\x04"


def join(address: str, **options: Any) -> None:
    if address != "auto":
        check_head(address)
    with explained(address), ExitStack() as stack:
        ray_internals.prepare_to_join(stack, partial(_own_node, address))
        ray.init(address=address, **options)


@contextmanager
def explained(address: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except AuthenticationError as error:
        reason = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise InputError(
            f"the Ray cluster at {address} needs its own token ({reason}); put it in "
            "RAY_AUTH_TOKEN, or name its file in RAY_AUTH_TOKEN_PATH"
        ) from None
    except (ConnectionError, RuntimeError, ValueError, RayError) as error:
        reason = " ".join(str(error.__cause__ or error).split())[:400]
        raise InputError(f"cannot join the Ray cluster at {address}: {reason}") from None


def split_address(address: str) -> tuple[str, int]:
    if "://" in address:
        raise InputError(
            f"'{address}' is a URL. Give the head's HOST:PORT, as in head:6379, on one of the "
            "cluster's nodes; from elsewhere, use `ray job submit`"
        )
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"the address '{address}' must be HOST:PORT, as in head:6379, or auto")


def check_head(address: str) -> str:
    """Returns our own address, as the head sees it."""
    try:
        with socket.create_connection(split_address(address), _CONNECT_SECONDS) as link:
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                link.sendall(_HTTP2_GREETING)
                with link.makefile("rb") as answer:
                    frame = answer.read(9)
                if frame[3:4] != _HTTP2_SETTINGS:
                    raise OSError("something else listens there; the head's port is usually 6379")
            return link.getsockname()[0]
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"no Ray cluster answers at {address} ({reason}); check the address"
        ) from None


def _own_node(address: str, find: Any) -> Any:
    """Ray needs a node of the cluster on this machine, and would wait a minute for one."""

    def find_soon(*arguments: Any, **options: Any) -> Any:
        try:
            return find(*arguments, **options | {"timeout_seconds": _CONNECT_SECONDS})
        except RuntimeError:
            raise InputError(
                f"this machine runs no node of the cluster at {address}. Run the command on one, "
                f"send it with `ray job submit`, or start `league node --address {address} "
                "--cpus 0` here"
            ) from None

    return find_soon
