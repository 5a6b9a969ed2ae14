"""Maps: stations, the links between them, and how a game on them begins."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from league_base.arrays import Array

Links = dict[str, tuple[tuple[int, int], ...]]  # by transport; each runs both ways

TRANSPORTS = "taxi", "bus", "underground", "ferry"
FERRY = TRANSPORTS[-1]  # Its ticket is the black one, which also pays for any other link.
DEALT = 0  # In place of a detective's start: chance deals it from the start cards.
MAX_STATIONS, MAX_LINKS, MAX_DETECTIVES = 500, 2500, 8
START_CARDS = 18
FAR = 127  # The most hops that a table of distances holds; also stands for no route at all.


class Map(NamedTuple):
    """Stations are numbered from 1. Tickets are counted in the order of `links`."""

    links: Links
    start_cards: tuple[int, ...]  # Mr X holds one that no detective has; each is equally likely.
    detective_starts: tuple[int, ...] = (DEALT,) * 5
    fugitive_tickets: tuple[int, ...] = (4, 3, 3, 5)
    detective_tickets: tuple[int, ...] = (10, 8, 4, 0)  # each detective's
    rounds: int = 24
    reveals: tuple[int, ...] = (3, 8, 13, 18, 24)  # the rounds in which Mr X's move is public
    doubles: int = 2  # Mr X's double moves


_LEFT_LENS = (1, 2), (2, 3), (2, 4), (3, 5), (4, 5)
_RIGHT_LENS = (7, 8), (7, 9), (8, 10), (9, 10), (10, 11)

MAPS = {
    # From the supplement to Student of Games, which states no reveal schedule.
    "glasses": Map(
        links={"taxi": (*_LEFT_LENS, (5, 6), (6, 7), *_RIGHT_LENS)},
        start_cards=(6,),
        detective_starts=(1, 11),
        fugitive_tickets=(5,),
        detective_tickets=(5,),
        rounds=5,
        reveals=(),
        doubles=0,
    ),
}


def tidy_links(links: Mapping[str, Iterable[tuple[int, int]]]) -> Links:
    """All four transports, each with its links once, in order, and the lower station first."""
    return {
        transport: tuple(sorted({(min(pair), max(pair)) for pair in links.get(transport, ())}))
        for transport in TRANSPORTS
    }


def count_stations(links: Links) -> int:
    return max(max(pair) for pairs in links.values() for pair in pairs)


def hop_distances(links: Links) -> Array:
    """[stations, stations] int8: the fewest rides between two stations, ferries left out."""
    size = count_stations(links)
    pairs = [pair for name, pairs in links.items() if name != FERRY for pair in pairs]
    ends = np.array(pairs, dtype=np.intp).reshape(-1, 2) - 1
    distances = np.full((size, size), FAR, dtype=np.int16)
    distances[ends[:, 0], ends[:, 1]] = distances[ends[:, 1], ends[:, 0]] = 1
    np.fill_diagonal(distances, 0)
    for via in range(size):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    return distances.astype(np.int8)
