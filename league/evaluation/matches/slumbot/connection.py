"""Requests to Slumbot, and its replies."""

import logging
import time
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from typing import Literal, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from league_envs import InputError

MAX_REPLY_BYTES = 1 << 16
_PAUSES = 1, 2, 4, 8, 16, 32, 60, 60, 60, 60  # seconds, before each further try of one request
_TRIES_AT_FIRST = 4  # Until Slumbot has answered once, the address may well be wrong.
_MAX_SHOWN = 200
_BUSY = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS
_UNSENT = httpx.ConnectError, httpx.ConnectTimeout
_BROKEN = httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError
_log = logging.getLogger(__name__)


class RefusedError(InputError):
    """Slumbot understood the request, and would not do it."""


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
    baseline_winnings: float | None = Field(None, allow_inf_nan=False)


Kind = TypeVar("Kind", bound=Reply)


class Connection:
    """One session. Its token may change with any reply. A redirect would lose a hand's body.

    A request that fails in passing is sent again. If the first may have arrived all the same,
    `is_in_doubt` holds until the next hand has begun.
    """

    def __init__(self, url: str, timeout: float, login: tuple[str, str] | None = None) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InputError(f"the URL '{url}' must start with http:// or https://")
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise InputError(f"--url is not an address: {error}") from None
        is_local = _is_loopback(address.host)
        if (login or address.password) and address.scheme == "http" and not is_local:
            raise InputError(
                f"the password would reach {address.host} unencrypted; give an https:// address, "
                "or play without a login"
            )
        self._url, self._login = url.rstrip("/"), login
        self._shown = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._has_answered = self.is_in_doubt = False
        # A proxy would take the loopback's plain text to another machine.
        self._client = httpx.Client(timeout=timeout, trust_env=not is_local)
        self._session: dict[str, str] = {}

    def close(self) -> None:
        self._client.close()

    def log_in(self) -> None:
        if self._login:
            self._ask("login", Login, username=self._login[0], password=self._login[1])

    def new_hand(self) -> Situation:
        try:
            situation = self._ask("new_hand", Situation)
        except RefusedError:
            if not self.is_in_doubt:
                raise
            self._session = {}  # A lost reply may have held its token.
            self.log_in()
            situation = self._ask("new_hand", Situation)
        self.is_in_doubt = False
        return situation

    def act(self, move: str) -> Situation:
        return self._ask("act", Situation, incr=move)

    def _ask(self, route: str, kind: type[Kind], **fields: str) -> Kind:
        url = f"{self._shown}/{route}"
        status, body = self._persist(route, self._session | fields)
        try:
            if refusal := Reply.model_validate_json(body).error_msg:
                raise RefusedError(f"{url} refused: {refusal[:_MAX_SHOWN]!a}")
            reply = kind.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]  # Its input may hold the token, so it is not shown.
            cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
            cause = cause if status == HTTPStatus.OK else f"status {status}"
            raise InputError(
                f"{url} did not answer as Slumbot does ({cause}); check --url, or try again later"
            ) from None
        self._session |= {"token": reply.token} if reply.token else {}
        self._has_answered = True
        return reply

    def _persist(self, route: str, fields: dict[str, str]) -> tuple[int, bytes]:
        url = f"{self._shown}/{route}"
        pauses = list(_PAUSES if self._has_answered else _PAUSES[: _TRIES_AT_FIRST - 1])
        while True:
            try:
                status, body = self._post(route, fields)
            except (httpx.HTTPError, UnicodeError) as error:
                passing = httpx.TransportError if self._has_answered else _BROKEN
                if not (pauses and isinstance(error, passing)):
                    raise InputError(
                        f"no answer from {url}: {error}. Check the network and --url, or raise "
                        "--timeout"
                    ) from None
                fault, may_have_arrived = str(error)[:_MAX_SHOWN], not isinstance(error, _UNSENT)
            else:
                may_have_arrived = status >= HTTPStatus.INTERNAL_SERVER_ERROR
                if not (may_have_arrived or status in _BUSY):
                    return status, body
                fault = f"status {status}"
                if not pauses:
                    raise InputError(f"{url} keeps failing ({fault}); check --url, or try later")
            self.is_in_doubt |= may_have_arrived
            _log.warning("%s failed (%a); trying again in %d s.", url, fault, pauses[0])
            time.sleep(pauses.pop(0))

    def _post(self, route: str, fields: dict[str, str]) -> tuple[int, bytes]:
        body = b""
        with self._client.stream("POST", f"{self._url}/{route}", json=fields) as response:
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MAX_REPLY_BYTES:
                    raise InputError(
                        f"the reply of {self._shown}/{route} passes the limit of "
                        f"{MAX_REPLY_BYTES:,} bytes; check --url"
                    )
        return response.status_code, body


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
