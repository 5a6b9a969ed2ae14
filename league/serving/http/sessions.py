"""What clients have asked the service to keep between their moves, within a bound on memory."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Lock

from league.agents.requests import Recall

MAX_SESSIONS = 256
MAX_BYTES = 256 << 20


class Sessions:
    """The one that has been idle longest is forgotten first, which only costs it a search."""

    def __init__(self) -> None:
        self._recalls: dict[Hashable, Recall] = {}
        self._lock = Lock()

    @property
    def bytes_used(self) -> int:
        return sum(recall.bytes_used for recall in list(self._recalls.values()))

    @contextmanager
    def lend(self, league: str, token: str | None) -> Iterator[Recall]:
        """It is taken out meanwhile, so two requests with one token never share a tree."""
        with self._lock:
            recall = self._recalls.pop((league, token), None) or Recall()
        try:
            yield recall
        finally:
            if token is not None and recall.bytes_used <= MAX_BYTES:
                self._keep((league, token), recall)

    def forget(self) -> None:
        """A tree holds on to the network that grew it, which may have been replaced."""
        with self._lock:
            self._recalls.clear()

    def _keep(self, key: Hashable, recall: Recall) -> None:
        with self._lock:
            self._recalls[key] = recall
            while len(self._recalls) > MAX_SESSIONS or self.bytes_used > MAX_BYTES:
                del self._recalls[next(iter(self._recalls))]
