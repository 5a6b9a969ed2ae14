"""Running an evaluation here or on a cluster, and logging it to its run."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from league.api.loading import LeagueSource, name_of
from league.storage.run_folder import RunFolder
from league.tracking.results import log_to_run
from league.tracking.tracker import Link
from league_base.errors import InputError

Result = TypeVar("Result")
_MAX_WORKERS = 1024


def in_pieces(
    work: Callable[[list[Any]], Result], items: Iterable[Any], size: int, address: str | None
) -> Iterator[Result]:
    """The pieces are the same either way, and so are the results."""
    stream = iter(items)
    pieces = iter(lambda: list(islice(stream, size)), [])
    if address is None:
        return map(work, pieces)
    from league.cluster.fan_out import fan_out

    return map(copy.deepcopy, fan_out(address, work, pieces))  # Ray's memory ends with Ray.


@contextmanager
def spread_over(address: str | None, workers: int | None) -> Iterator[str | None]:
    """The address for `in_pieces`: a cluster's, a private Ray's, or None for this process.

    With neither argument, a private Ray has every core.
    """
    if workers is not None and not 1 <= workers <= _MAX_WORKERS:
        raise InputError(f"workers is {workers}; give 1 to {_MAX_WORKERS:,}")
    if workers is not None and address is not None:
        raise InputError("a cluster's cores are all used; give either workers or an address")
    if workers == 1:
        yield None
        return
    from league.cluster.fan_out import cluster_cpus

    with cluster_cpus(address, workers):
        yield address or "auto"


class RunLog:
    """Made before the work, so that a league with no run is refused at once."""

    def __init__(self, source: LeagueSource) -> None:
        league = name_of(source)
        self._folder = Path(league).expanduser().resolve()
        if not (self._folder.is_dir() and RunFolder(self._folder).exists):
            raise InputError(f"{league} is not a run folder on this machine, so it has no log")
        if Link.read(self._folder).run_id is None:
            raise InputError(f"{league} has not reached MLflow yet; run league sync on it first")

    def send(self, step: int, metrics: Mapping[str, float], files: Sequence[Path]) -> None:
        """A failure only warns: the result stands."""
        log_to_run(self._folder, [(name, value, step) for name, value in metrics.items()], files)
