"""Requests to Slumbot, and its replies."""

import json
import time
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, Literal, TypeVar
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from pydantic import BaseModel, Field, ValidationError

from league_envs import InputError

MAX_REPLY_BYTES = 1 << 16
_PAUSES = 1, 2, 4, 8, 16  # seconds, after each request that was turned away as one too many
_MAX_SHOWN = 200


class Reply(BaseModel):
    token: str | None = None
    error_msg: str | None = None


class Login(Reply):
    token: str


class Situation(Reply):
    """A hand in which the client is to act, or with `winnings`, one that is over."""

    action: str
    client_pos: Literal[0, 1]  # 0 is the big blind.
    hole_cards: list[str]
    board: list[str] = []
    bot_hole_cards: list[str] | None = None
    winnings: int | None = Field(None, ge=-20_000, le=20_000)


Kind = TypeVar("Kind", bound=Reply)


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """A hand would be lost on the way, since a redirected POST drops its body."""


class Connection:
    """One session. Its token may change with any reply."""

    def __init__(self, url: str, timeout: float) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InputError(f"the URL '{url}' must start with http:// or https://")
        self._url, self._timeout = url.rstrip("/"), timeout
        self._opener = build_opener(_NoRedirects)
        self._session: dict[str, str] = {}

    def log_in(self, username: str, password: str) -> None:
        self._ask("login", Login, username=username, password=password)

    def new_hand(self) -> Situation:
        return self._ask("new_hand", Situation)

    def act(self, move: str) -> Situation:
        return self._ask("act", Situation, incr=move)

    def _ask(self, route: str, kind: type[Kind], **fields: str) -> Kind:
        url = f"{self._url}/{route}"
        status, body = self._post(url, self._session | fields)
        for pause in _PAUSES:
            if status == HTTPStatus.TOO_MANY_REQUESTS:
                time.sleep(pause)
                status, body = self._post(url, self._session | fields)
        try:
            if refusal := Reply.model_validate_json(body).error_msg:
                raise InputError(f"{url} refused: {refusal[:_MAX_SHOWN]!a}")
            reply = kind.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]  # Its input may hold the token, so it is not shown.
            cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
            cause = cause if status == HTTPStatus.OK else f"status {status}"
            raise InputError(
                f"{url} did not answer as Slumbot does ({cause}); check --url, or try again later"
            ) from None
        self._session |= {"token": reply.token} if reply.token else {}
        return reply

    def _post(self, url: str, fields: dict[str, str]) -> tuple[int, bytes]:
        try:
            content, headers = json.dumps(fields).encode(), {"Content-Type": "application/json"}
            try:
                response = self._opener.open(Request(url, content, headers), timeout=self._timeout)
            except HTTPError as error:
                response = error
            with response:
                status, body = response.status, response.read(MAX_REPLY_BYTES + 1)
        except (OSError, HTTPException, ValueError) as error:
            raise InputError(
                f"no answer from {url}: {getattr(error, 'reason', error)}. Check the network and "
                "--url, or raise --timeout"
            ) from None
        if len(body) > MAX_REPLY_BYTES:
            raise InputError(
                f"the reply of {url} passes the limit of {MAX_REPLY_BYTES:,} bytes; check --url"
            )
        return status, body
