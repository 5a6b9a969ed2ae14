"""One trainer at a time in a bucket, which has no locks.

Each trainer creates the next numbered object, which only one can do, and rewrites it every few
seconds. The highest number holds the run. No two machines' clocks are compared.
"""

import json
import logging
import socket
import threading
import time
from contextlib import suppress
from typing import Any, Self

from league.storage.bucket import Bucket
from league_base.errors import InputError

RENEWAL_SECONDS = 3.0
EXPIRY_SECONDS = 30.0
_FOLDER = ".leases"
_log = logging.getLogger(__name__)


class Lease:
    """`seat` names a local lock that the caller holds: so an earlier holder of it is dead."""

    def __init__(self, bucket: Bucket, location: str, seat: str) -> None:
        self._bucket, self._location = bucket, location
        self._facts = {"version": 1, "seat": seat, "host": socket.gethostname()}
        self._is_over = threading.Event()
        self._renewing = threading.Thread(target=self._renew, name="league-lease", daemon=True)

    def __enter__(self) -> Self:
        earlier = self._numbers(self._bucket)
        if earlier:
            self._outwait(earlier[-1])
        self._number = max(earlier, default=0) + 1
        try:
            self._bucket.write(_name(self._number), self._content(), is_exclusive=True)
        except FileExistsError:
            raise InputError(f"another trainer is using {self._location}; stop it first") from None
        self.check(self._bucket)
        for number in earlier:
            self._bucket.delete(_name(number))
        self._renewing.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._is_over.set()
        self._renewing.join()
        with suppress(InputError):  # Then it expires.
            self._bucket.write(_name(self._number), self._content(is_released=True))

    def check(self, bucket: Bucket) -> None:
        """A trainer that was frozen or cut off must not write over its successor."""
        if self._numbers(bucket)[-1:] != [self._number]:
            raise InputError(f"another trainer has taken over {self._location}, so this one stops")

    def _numbers(self, bucket: Bucket) -> list[int]:
        return sorted(int(name) for name in bucket.names(_FOLDER) if name.isdecimal())

    def _outwait(self, number: int) -> None:
        seen = self._bucket.read(_name(number))
        holder = _parse(seen)
        if holder.get("is_released") or holder.get("seat") == self._facts["seat"]:
            return
        host, deadline = holder.get("host", "another machine"), time.monotonic() + EXPIRY_SECONDS
        _log.warning(
            "Waiting up to %.0f s to see if the trainer on %s is alive.", EXPIRY_SECONDS, host
        )
        while time.monotonic() < deadline:
            time.sleep(RENEWAL_SECONDS / 3)
            if (content := self._bucket.read(_name(number))) != seen:
                if _parse(content).get("is_released"):
                    return
                raise InputError(
                    f"another trainer, on {host}, is using {self._location}; stop it first"
                )

    def _renew(self) -> None:
        while not self._is_over.wait(RENEWAL_SECONDS):
            with suppress(InputError):
                self._bucket.write(_name(self._number), self._content())

    def _content(self, is_released: bool = False) -> bytes:
        return json.dumps(self._facts | {"time": time.time(), "is_released": is_released}).encode()


def _name(number: int) -> str:
    return f"{_FOLDER}/{number:08d}"


def _parse(content: bytes | None) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return dict(json.loads(content or b""))
    return {}
