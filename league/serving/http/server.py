"""Running the app on uvicorn, until a signal and the last answer."""

import gc
import logging
import math
import signal
import socket
import time
from types import FrameType
from typing import Any

import uvicorn

from league.serving.http.app import build_app
from league.serving.http.service import Service
from league_base.errors import InputError

HEADER_SECONDS = 10.0
_CLOSING_SECONDS = 3  # For replies to be sent, once every search has ended.
_KEEP_ALIVE_SECONDS = 75  # Longer than a load balancer keeps an idle connection.
_log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise InputError(f"the port is {port}; give 1 to 65535, or 0 for any free one")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}:{port} ({cause}); give another --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """It listens on while it drains, so that probes get an answer and callers a Retry-After."""

    def __init__(self, service: Service) -> None:
        config = uvicorn.Config(
            build_app(service),
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_CLOSING_SECONDS,
        )
        super().__init__(config)
        self.service, self._is_frozen = service, False
        self._drained_by = math.inf
        self._stalled_since: dict[tuple[Any, Any], float] = {}

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second Ctrl-C does not wait."""
        if self.service.is_draining and sig == signal.SIGINT:
            self.should_exit = self.force_exit = True
        self.service.is_draining = True

    async def on_tick(self, counter: int) -> bool:
        service = self.service
        if service.failure:
            self.should_exit = self.force_exit = True
        if service.is_draining:
            now = time.monotonic()
            self._drained_by = min(self._drained_by, now + service.settings.work_seconds)
            if now > self._drained_by:
                service.abandon()
            # A search that has been given up needs a moment to notice.
            self.should_exit |= service.is_idle or now > self._drained_by + 1
        if counter % 5 == 0:
            self._close_stalled()
        if service.is_warm and not self._is_frozen:
            gc.freeze()  # A full collection would walk all of Numba's objects, for 0.1 s or more.
            self._is_frozen = True
        return await super().on_tick(counter)

    def _close_stalled(self) -> None:
        """Uvicorn times a connection that is idle after a reply, but not one amid its headers."""
        now, earlier = time.monotonic(), self._stalled_since
        connections: set[Any] = self.server_state.connections
        self._stalled_since = {
            (c, c.cycle): earlier.get((c, c.cycle), now)
            for c in connections
            if (c.cycle is None or c.cycle.response_complete) and not c.timeout_keep_alive_task
        }
        for (connection, _), since in self._stalled_since.items():
            if now - since > HEADER_SECONDS:
                connection.transport.abort()


def run(service: Service, listener: socket.socket) -> None:
    names = ", ".join(served.name for served in service.catalog.leagues)
    server = Server(service)
    _log.info("Serving %s at %s", names, url_of(*listener.getsockname()[:2]))
    try:
        server.run([listener])
    finally:
        gc.unfreeze()
    if service.failure:
        raise service.failure
