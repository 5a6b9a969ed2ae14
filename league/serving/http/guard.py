"""What every request passes first: its token, its origin and its size. Plain ASGI, for speed."""

import asyncio
import hashlib
import hmac
import time
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from league.serving.http.errors import Refusal
from league.serving.http.metrics import Metrics
from league.serving.http.settings import (
    MAX_BODY_BYTES,
    MAX_RECORD_BODY_BYTES,
    ServiceSettings,
    is_loopback,
)

BODY = "league.body"  # Where the scope of a POST holds its whole body.
BODY_SECONDS = 10.0
_DISCARDED_BYTES = 64 << 20
_CLIENT_LEFT = 499  # As nginx counts it. It is never sent.
_UNWATCHED_SECONDS = 0.05  # Most answers come sooner, and are spared the cost of a watch.
_PROBES = ("/healthz", "/readyz")
_PRIVATE = ("/v1/", "/metrics")
_RECORDS = "/v1/record/"
_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = [(b"content-security-policy", _POLICY), (b"x-content-type-options", b"nosniff")]

Headers = dict[bytes, bytes]


class Guard:
    def __init__(
        self, app: ASGIApp, settings: ServiceSettings, metrics: Metrics, routes: Collection[str]
    ) -> None:
        self._app, self._settings, self._metrics, self._routes = app, settings, metrics, routes
        self._digest = settings.token and _digest(settings.token.encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status, body = time.perf_counter(), 500, _Body(receive)
        path = scope["path"].removeprefix(scope.get("root_path", ""))

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            elif not message.get("more_body"):
                body.stop_watching()  # The server reports a finished reply as a client that left.
            await send(message)

        try:
            await self._admit(path, scope, body, send_marked)
        except asyncio.CancelledError:
            if not body.has_client_left:
                raise
            status = _CLIENT_LEFT
        finally:
            body.stop_watching()
            route = path if path in self._routes else "other"
            self._metrics.count_request(route, status, time.perf_counter() - began)

    async def _admit(self, path: str, scope: Scope, body: "_Body", send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            self._check_caller(path, headers)
            if scope["method"] == "POST":
                most = MAX_RECORD_BODY_BYTES if path.startswith(_RECORDS) else MAX_BODY_BYTES
                scope[BODY] = await body.read(headers, most)
                body.watch()
                # Every body is JSON, even where `curl -d` calls it a form.
                headers[b"content-type"] = b"application/json"
                scope["headers"] = list(headers.items())
        except Refusal as refusal:
            if refusal.status != 408 and b"expect" not in headers:
                await body.discard()
            await refusal.response()(scope, body.receive, send)
        else:
            await self._app(scope, body.receive, send)

    def _check_caller(self, path: str, headers: Headers) -> None:
        is_private, host = path.startswith(_PRIVATE), headers.get(b"host", b"localhost")
        origin = headers.get(b"origin", b"").decode("latin-1")
        if is_private and _is_foreign(headers) and origin not in self._settings.allow_origins:
            raise Refusal(
                403,
                "a page of another site may not call this service, unless it is started with "
                "--allow-origin and that site's origin",
            )
        if self._digest:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            # Digests have one length, so the time taken reveals nothing of the token's.
            is_right = hmac.compare_digest(_digest(token.strip()), self._digest)
            if is_private and not (is_right and scheme.lower() == b"bearer"):
                cause = "the token is wrong" if token else "this service needs a token"
                detail = f"{cause}; send the header 'Authorization: Bearer TOKEN'"
                raise Refusal(401, detail, {"WWW-Authenticate": "Bearer"})
        elif not (self._settings.no_token or path in _PROBES or _names_loopback(host)):
            # Another site's name can be made to resolve to loopback.
            raise Refusal(
                403,
                "with no token this service answers only its own machine, as localhost; to use "
                "another host name, start it with a token or --no-token",
            )


class _Body:
    """Read whole, within limits, and then handed on. After it, only the client's leaving comes."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._has_more = receive, True
        self._content: bytes | None = None
        self._watch: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self.has_client_left = False

    def watch(self) -> None:
        """From now on, the request's task is cancelled if its client leaves."""
        loop, request = asyncio.get_running_loop(), asyncio.current_task()

        async def cancel_on_leaving() -> None:
            if (await self._receive())["type"] == "http.disconnect" and request:
                self.has_client_left = True
                request.cancel()

        def begin() -> None:
            self._watch = loop.create_task(cancel_on_leaving())

        self._watch = loop.call_later(_UNWATCHED_SECONDS, begin)

    def stop_watching(self) -> None:
        if self._watch:
            self._watch.cancel()

    async def read(self, headers: Headers, most: int) -> bytes:
        too_large = 413, f"the body is too large: the limit is {most:,} bytes"
        length = headers.get(b"content-length", b"")
        if length.isdigit() and int(length[-20:]) > most:
            raise Refusal(*too_large)
        content = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while self._has_more and len(content) <= most:
                    content += await self._next()
        except TimeoutError:
            detail = f"the body did not arrive within {BODY_SECONDS:g} s"
            raise Refusal(408, detail, {"Connection": "close"}) from None
        if len(content) > most:
            raise Refusal(*too_large)
        self._content = bytes(content)
        return self._content

    async def discard(self) -> None:
        """A client that is still sending would see a broken connection, and not the refusal."""
        count = 0
        with suppress(TimeoutError):
            async with asyncio.timeout(BODY_SECONDS):
                while self._has_more and count < _DISCARDED_BYTES:
                    count += len(await self._next())

    async def receive(self) -> Message:
        if self._content is None:
            return await self._receive()
        content, self._content = self._content, None
        return {"type": "http.request", "body": content}

    async def _next(self) -> bytes:
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message.get("body", b"")


def _is_foreign(headers: Headers) -> bool:
    """Whether a browser sent this for a page of another origin, be it only another port."""
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    # Over plain HTTP browsers omit that header, and a proxy may have rewritten Host. Our own page
    # then shows itself by a header that no other origin is allowed to send.
    origin = headers.get(b"origin")
    is_own = origin is None or origin.partition(b"://")[2] == headers.get(b"host")
    return not (is_own or b"league-page" in headers)


def _digest(token: bytes) -> bytes:
    return hashlib.sha256(token).digest()


@lru_cache(16)
def _names_loopback(host: bytes) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host.decode('latin-1')}").hostname or "")
    except ValueError:
        return False
