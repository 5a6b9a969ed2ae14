"""Maps: stations, the links between them, and how a game on them begins."""

from typing import NamedTuple


class Map(NamedTuple):
    """Stations are numbered from 1. Tickets are counted in the order of `links`."""

    links: dict[str, tuple[tuple[int, int], ...]]  # by transport; each runs both ways
    fugitive_starts: tuple[int, ...]  # equally likely
    detective_starts: tuple[int, ...]
    fugitive_tickets: tuple[int, ...]
    detective_tickets: tuple[int, ...]  # each detective's
    rounds: int
    reveals: tuple[int, ...]  # the rounds in which Mr X's move is public


_LEFT_LENS = (1, 2), (2, 3), (2, 4), (3, 5), (4, 5)
_RIGHT_LENS = (7, 8), (7, 9), (8, 10), (9, 10), (10, 11)

MAPS = {
    # From the supplement to Student of Games, which states no reveal schedule.
    "glasses": Map(
        links={"taxi": (*_LEFT_LENS, (5, 6), (6, 7), *_RIGHT_LENS)},
        fugitive_starts=(6,),
        detective_starts=(1, 11),
        fugitive_tickets=(5,),
        detective_tickets=(5,),
        rounds=5,
        reveals=(),
    ),
}
