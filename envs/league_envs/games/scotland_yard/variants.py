"""From the game's options to the map and the equipment that they ask for."""

import os
import re
from pathlib import Path

from league_base.errors import InputError, suggest
from league_envs.games.scotland_yard.city import USUAL_STATIONS, generate_city
from league_envs.games.scotland_yard.map_file import PACKED, pack_map, read_map, unpack_map
from league_envs.games.scotland_yard.maps import (
    DEALT,
    FERRY,
    MAPS,
    MAX_DETECTIVES,
    Map,
    count_stations,
)

CITY = "city"
_MAX_TICKETS = 99


def is_path(map_option: str) -> bool:
    return map_option.lower() not in (CITY, *MAPS) and not map_option.startswith(PACKED)


def choose_map(text: str, seed: int | None, stations: int | None) -> tuple[str, Map]:
    """The map, and a name for it that needs no file."""
    name = text.lower()
    if name == CITY:
        return name, generate_city(seed or 0, stations or USUAL_STATIONS)
    if seed is not None or stations is not None:
        raise InputError("the options seed and stations of scotland-yard are for map=city only")
    if name in MAPS:
        return name, MAPS[name]
    if not is_path(text):
        return text, unpack_map(text)
    path = os.path.expanduser(text)
    if re.fullmatch(r"\w*", text) and not os.path.exists(path):
        remedy = suggest(text, [CITY, *MAPS])
        raise InputError(f"scotland-yard has no map '{text}', and no file has that name. {remedy}")
    board = read_map(Path(path))
    return pack_map(board), board


def with_schedule(board: Map, rounds: int | None, reveals: str | None) -> Map:
    last = rounds or board.rounds
    if reveals is None:
        surfacings = tuple(reveal for reveal in board.reveals if reveal <= last)
    elif reveals.lower() == "none":
        surfacings = ()
    else:
        remedy = f"give rounds from 1 to {last}, as in reveals=1/3, or reveals=none"
        surfacings = _numbers("reveals", reveals, range(1, last + 1), remedy)
    return board._replace(rounds=last, reveals=surfacings)


def with_detectives(board: Map, count: int | None, starts: str | None) -> Map:
    places = board.detective_starts
    if starts is not None:
        size = count_stations(board.links)
        remedy = f"give each detective a station of its own from 1 to {size}, as in starts=1/5"
        places = _numbers("starts", starts, range(1, size + 1), remedy)
        if len(set(places)) != (count or len(places)) or len(set(places)) < len(places):
            raise _refusal("starts", starts, remedy)
        if len(places) > MAX_DETECTIVES:
            raise _refusal("starts", starts, f"the limit is {MAX_DETECTIVES} detectives")
        if set(board.start_cards) <= set(places):
            raise _refusal("starts", starts, "that leaves no start card for Mr X")
    elif count is not None:
        places = (
            places[:count] if DEALT not in places and count <= len(places) else (DEALT,) * count
        )
    if places.count(DEALT) >= len(board.start_cards):
        raise InputError(
            f"{len(places)} detectives and Mr X need {len(places) + 1} start cards, and the map "
            f"has {len(board.start_cards)}; give fewer detectives, or their stations as starts=1/5"
        )
    return board._replace(detective_starts=places)


def with_tickets(board: Map, detectives: str | None, fugitive: str | None) -> Map:
    public = [transport for transport in board.links if transport != FERRY]
    black = ["black"] if FERRY in board.links else []
    if detectives is not None:
        held = _counts("tickets", detectives, public)
        board = board._replace(detective_tickets=held + (0,) * len(black))
    if fugitive is not None:
        *counts, doubles = _counts("x_tickets", fugitive, [*public, *black, "double"])
        board = board._replace(fugitive_tickets=tuple(counts), doubles=doubles)
    return board


def _counts(option: str, text: str, names: list[str]) -> tuple[int, ...]:
    remedy = f"give {'/'.join(names)}, each from 0 to {_MAX_TICKETS}"
    counts = _numbers(option, text, range(_MAX_TICKETS + 1), remedy)
    if len(counts) != len(names):
        raise _refusal(option, text, remedy)
    return counts


def _numbers(option: str, text: str, allowed: range, remedy: str) -> tuple[int, ...]:
    parts = [part.strip() for part in text.split("/")]
    if not all(re.fullmatch("[0-9]{1,3}", part) and int(part) in allowed for part in parts):
        raise _refusal(option, text, remedy)
    return tuple(map(int, parts))


def _refusal(option: str, text: str, remedy: str) -> InputError:
    return InputError(f"option {option}={text} of scotland-yard: {remedy}")
