"""What clients have asked the service to keep between their moves, within a bound on memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from cachetools import LRUCache

from league.agents.requests import TreeCache

MAX_SESSIONS = 256
MAX_BYTES = 256 << 20


class Sessions:
    """The one that has been idle longest is forgotten first, which only costs it a search."""

    def __init__(self) -> None:
        least = MAX_BYTES // MAX_SESSIONS  # So one bound holds both the bytes and the number.
        self._caches = LRUCache[tuple[str, str, str | None, float | None], TreeCache](
            MAX_BYTES, lambda cache: max(cache.bytes_used, least)
        )
        self._lock = Lock()

    @property
    def bytes_used(self) -> float:
        return self._caches.currsize

    @contextmanager
    def lend(
        self, league: str, version: str, token: str | None, stack: float | None = None
    ) -> Iterator[TreeCache]:
        """It is taken out meanwhile, so two requests with one token never share a tree."""
        key = league, version, token, stack
        with self._lock:
            cache = self._caches.pop(key, None) or TreeCache()
        try:
            yield cache
        finally:
            if token is not None and cache.bytes_used <= MAX_BYTES:
                with self._lock:
                    self._caches[key] = cache

    def forget(self, league: str) -> None:
        """Its trees hold on to the network that grew them, which has been replaced."""
        with self._lock:
            for key in [key for key in self._caches if key[0] == league]:
                del self._caches[key]
