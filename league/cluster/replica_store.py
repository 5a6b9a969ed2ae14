"""Where the learner's replicas find each other.

Torch's own store is a TCP server that takes any caller. This one is an actor, behind Ray's token.
"""

import time
from datetime import timedelta
from typing import Any, Self

from torch import distributed

from league.cluster.calls import fetch

_POLL_SECONDS = 0.05


class ReplicaStore(distributed.Store):
    """`meeting` is the handle of a MeetingActor. The coordinator times the replicas' start."""

    def __init__(self, meeting: Any) -> None:
        super().__init__()
        self._meeting = meeting

    def set(self, key: str, value: str | bytes) -> None:
        fetch(self._meeting.set.remote(key, value.encode() if isinstance(value, str) else value))

    def get(self, key: str) -> bytes:
        while (value := fetch(self._meeting.get.remote(key))) is None:
            time.sleep(_POLL_SECONDS)
        return value

    def add(self, key: str, value: int) -> int:
        return fetch(self._meeting.add.remote(key, value))

    def check(self, keys: list[str]) -> bool:
        return None not in fetch([self._meeting.get.remote(key) for key in keys])

    def wait(self, keys: list[str], timeout: timedelta | None = None) -> None:
        for key in keys:
            self.get(key)

    def clone(self) -> Self:
        return self
