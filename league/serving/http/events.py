"""Server-sent events."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from league.serving.http.errors import Refusal

MEDIA_TYPE = "text/event-stream"
_HEADERS = [
    (b"content-type", MEDIA_TYPE.encode()),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),  # Or nginx would hold the events back.
]

Event = tuple[str, Any]


class EventStream(Response):
    """A refusal that comes before the first event is an ordinary reply, with its own status."""

    def __init__(self, events: AsyncGenerator[Event, None]) -> None:
        super().__init__()
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._events) as events:
            try:
                first = await anext(events)
            except Refusal as refusal:
                return await refusal.response()(scope, receive, send)
            await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            await _send_event(send, *first)
            try:
                async for event in events:
                    await _send_event(send, *event)
            except Refusal as refusal:
                await _send_event(send, "error", refusal.as_result())
            return await send({"type": "http.response.body"})


async def _send_event(send: Send, name: str, content: Any) -> None:
    body = b"event: %s\ndata: %s\n\n" % (name.encode(), to_json(content))
    await send({"type": "http.response.body", "body": body, "more_body": True})
