"""A run's leagues along its training time. The series thins, so its size stays the same."""

import math

from league.population.league import League
from league.storage.league_file import pack_league, read_league
from league.storage.store import Store

_FOLDER, _SUFFIX = "series", ".safetensors"


class Series:
    """Each file is named by the milliseconds of training, over all resumes."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def seconds(self) -> list[float]:
        stems = [name.removesuffix(_SUFFIX) for name in self._store.names(_FOLDER)]
        return sorted(int(stem) / 1000 for stem in stems if stem.isdecimal())

    def league(self, seconds: float) -> League:
        with self._store.fetched(file_name(seconds)) as path:
            return read_league(path)

    def add(self, seconds: float, league: League, most: int) -> None:
        self._store.write(file_name(seconds), pack_league(league, half=True))
        kept = self.seconds()
        while len(kept) > max(most, 2):
            self._store.delete(file_name(kept.pop(least_missed(kept))))

    def clear(self) -> None:
        for seconds in self.seconds():
            self._store.delete(file_name(seconds))


def least_missed(seconds: list[float]) -> int:
    """Never the first or the last. Gaps count by √time, since the early leagues change most."""
    roots = [math.sqrt(each) for each in seconds]
    return min(range(1, len(roots) - 1), key=lambda at: roots[at + 1] - roots[at - 1])


def file_name(seconds: float) -> str:
    return f"{_FOLDER}/{round(1000 * seconds):012d}{_SUFFIX}"
