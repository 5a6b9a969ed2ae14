"""Lists of moves that are short enough to read."""

import re
from collections.abc import Iterable
from itertools import groupby

_SHORTEST_RUN = 20
_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")


def abbreviate(names: Iterable[str]) -> list[str]:
    """The names, with each long run of consecutive numbers as one, such as `r200..r20000`."""
    short = []
    for _, places in groupby(enumerate(names), _run_of):
        run = [name for _, name in places]
        short += run if len(run) < _SHORTEST_RUN else [f"{run[0]}..{run[-1]}"]
    return short


def _run_of(entry: tuple[int, str]) -> tuple[str | None, int]:
    place, name = entry
    found = _NUMBERED.fullmatch(name)
    return (found[1], int(found[2]) - place) if found else (None, place)
