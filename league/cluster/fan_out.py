"""Spreading independent pieces of work over a cluster, with their results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ray

from league.cluster.calls import ActorLostError, fetch
from league.cluster.connection import affordable_cpus, connect
from league.cluster.visibility import SEEING_NONE
from league_base.errors import InputError

_AHEAD = 2  # Pieces per CPU that are sent before the oldest is awaited.


@contextmanager
def cluster_cpus(address: str | None, private_cpus: int | None = None) -> Iterator[int]:
    """Hold one Ray for several calls of `fan_out`. With no address it is a private one."""
    with connect(address, private_cpus or affordable_cpus()):
        yield max(1, int(ray.cluster_resources().get("CPU", 0)))


def fan_out(address: str, work: Callable[[Any], Any], pieces: Iterable[Any]) -> Iterator[Any]:
    """As `map`. `work` travels once, and Ray repeats a piece whose node dies."""
    with connect(address, 1):
        if not ray.cluster_resources().get("CPU"):
            raise InputError(f"the cluster at {address} has no CPUs for work; add a node")
        shared = ray.put(work)
        remote = ray.remote(_apply).options(num_cpus=1, runtime_env=SEEING_NONE)
        pending: deque[Any] = deque()
        try:
            for piece in pieces:
                pending.append(remote.remote(shared, piece))
                if len(pending) >= _AHEAD * ray.cluster_resources().get("CPU", 1):
                    yield _result(pending.popleft())
            while pending:
                yield _result(pending.popleft())
        finally:  # Whoever has had enough leaves no work behind.
            for reference in pending if ray.is_initialized() else ():
                ray.cancel(reference)


def _apply(work: Callable[[Any], Any], piece: Any) -> Any:
    return work(piece)


def _result(reference: Any) -> Any:
    try:
        return fetch(reference)
    except ActorLostError as error:
        raise InputError(f"the cluster kept losing a piece of the work: {error}") from None
