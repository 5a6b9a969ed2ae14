"""Requests to Slumbot, and its replies."""

import time
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from typing import Literal, TypeVar

import httpx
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


class Connection:
    """One session. Its token may change with any reply. A redirect would lose a hand's body."""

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
        # A proxy would take the loopback's plain text to another machine.
        self._client = httpx.Client(timeout=timeout, trust_env=not is_local)
        self._session: dict[str, str] = {}

    def close(self) -> None:
        self._client.close()

    def log_in(self) -> None:
        if self._login:
            self._ask("login", Login, username=self._login[0], password=self._login[1])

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
        body = b""
        try:
            with self._client.stream("POST", url, json=fields) as response:
                for chunk in response.iter_bytes():
                    if len(body := body + chunk) > MAX_REPLY_BYTES:
                        raise InputError(
                            f"the reply of {url} passes the limit of {MAX_REPLY_BYTES:,} bytes; "
                            "check --url"
                        )
        except (httpx.HTTPError, UnicodeError) as error:
            raise InputError(
                f"no answer from {url}: {error}. Check the network and --url, or raise --timeout"
            ) from None
        return response.status_code, body


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
