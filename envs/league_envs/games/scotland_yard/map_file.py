"""A user's map: read from a file, and packed into text that travels in the game's spec."""

import re
import string
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from league_base.errors import InputError, suggest
from league_base.files import read_text, without_fences
from league_envs.games.scotland_yard.maps import (
    FERRY,
    MAX_LINKS,
    MAX_STATIONS,
    START_CARDS,
    TRANSPORTS,
    Links,
    Map,
    count_stations,
    hop_distances,
    tidy_links,
)

PACKED = "packed1-"  # The digit is the version of this format.
_MAX_MEGABYTES = 1
_TRANSPORT_NAMES = {
    **{name: name for name in TRANSPORTS},
    **dict.fromkeys(("t", "cab"), "taxi"),
    "b": "bus",
    **dict.fromkeys(("u", "tube", "metro", "subway"), "underground"),
    **dict.fromkeys(("f", "water", "boat", "river", "black"), FERRY),
}
_CARD_WORDS = {"start", "starts", "cards"}
_FIELD = re.compile(r"""[^\s,;:|"']+""")
_COMMENT = re.compile(r"#(?!n/a|[a-z/0]+[!?]).*")  # A spreadsheet's #REF! is a broken cell.
_NUMBER = re.compile(r"([-+]?[0-9]{1,9})(\.0*)?")
# A number is written in base 31, lowest digit first. A digit from the second half has more to come.
_DIGITS = string.digits + string.ascii_letters
_BASE = len(_DIGITS) // 2


def read_map(path: Path) -> Map:
    """Rows of `a b transport`, and optionally `start` rows that list the start cards."""
    links: dict[str, list[tuple[int, int]]] = {}
    cards: dict[int, int] = {}  # the line of each
    lines = without_fences(read_text(path, _MAX_MEGABYTES)).split("\n")
    for number, line in enumerate(lines, start=1):
        fields = _FIELD.findall(_COMMENT.sub("", line.lower()))
        try:
            if _lists_cards(fields):
                for card in (_station(field) for field in fields if field not in _CARD_WORDS):
                    if card in cards:
                        raise InputError(f"start card {card} is given twice; remove one")
                    cards[card] = number
            elif fields and (links or not _is_heading(fields)):
                transport, pair = _link(fields)
                links.setdefault(transport, []).append(pair)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    tidy = _checked(tidy_links(links), str(path))
    size = count_stations(tidy)
    for card, number in cards.items():
        if card > size:
            raise InputError(
                f"{path}, line {number}: start card {card} is not a station; they end at {size}"
            )
    return Map(tidy, tuple(sorted(cards)) or _spread_cards(tidy))


def _lists_cards(fields: list[str]) -> bool:
    """A header such as `start,end,type` does not."""
    return bool(fields) and fields[0] in _CARD_WORDS and any(map(_NUMBER.fullmatch, fields))


def _is_heading(fields: list[str]) -> bool:
    """A title or the names of columns, and not a first link that has gone wrong."""
    is_number = [bool(_NUMBER.fullmatch(field)) for field in fields]
    link_parts = sum(is_number) + any(field in _TRANSPORT_NAMES for field in fields)
    return not is_number[0] and link_parts < (2 if len(fields) <= 3 else 3)


def _link(fields: list[str]) -> tuple[str, tuple[int, int]]:
    if len(fields) != 3:
        raise InputError(
            f"expected two stations and a transport, as in '1 8 taxi', but found {len(fields)} "
            "fields; start a comment with #"
        )
    *ends, name = fields[1:] + fields[:1] if _NUMBER.fullmatch(fields[2]) else fields
    a, b = map(_station, ends)
    if name not in _TRANSPORT_NAMES:
        raise InputError(f"{name[:30]!r} is not a transport. {suggest(name, TRANSPORTS)}")
    if a == b:
        raise InputError(f"station {a} is linked to itself; correct or remove the row")
    return _TRANSPORT_NAMES[name], (a, b)


def _station(field: str) -> int:
    match = _NUMBER.fullmatch(field)
    if not match or not 1 <= int(match[1]) <= MAX_STATIONS:
        raise InputError(f"{field[:30]!r} is not a station; number them from 1 to {MAX_STATIONS}")
    return int(match[1])


def _checked(links: Links, source: str) -> Links:
    count = sum(map(len, links.values()))
    if not count:
        raise InputError(f"{source} has no links; write one a line, as in '1 8 taxi'")
    if count > MAX_LINKS:
        raise InputError(f"{source} has {count:,} links, which is past the limit of {MAX_LINKS:,}")
    size, linked = count_stations(links), {s for pairs in links.values() for p in pairs for s in p}
    if missing := set(range(1, size + 1)) - linked:
        raise InputError(
            f"{source}: station {min(missing)} has no link, though the numbers run to {size}; "
            "link it, or number the stations without gaps"
        )
    mainland = max(_islands(links, size), key=len)
    if cut_off := linked - mainland:
        raise InputError(
            f"{source}: station {min(cut_off)} is cut off from station {min(mainland)}; "
            "the detectives need a route by taxi, bus or underground"
        )
    return links


def _islands(links: Links, size: int) -> list[set[int]]:
    """For each station, those that a detective can reach from it."""
    islands = [{station} for station in range(1, size + 1)]
    for a, b in (pair for name, pairs in links.items() if name != FERRY for pair in pairs):
        if b not in islands[a - 1]:
            joined = islands[a - 1] | islands[b - 1]
            for station in joined:
                islands[station - 1] = joined
    return islands


def _spread_cards(links: Links) -> tuple[int, ...]:
    """From the centre on, each is the farthest from those before; of equals, the most central."""
    distances = hop_distances(links).astype(np.int64)
    remoteness = distances.sum(axis=1)
    cards = [int(remoteness.argmin())]
    while len(cards) < min(START_CARDS, len(distances)):
        room = distances[cards].min(axis=0)
        cards.append(int(np.lexsort((remoteness, -room))[0]))
    return tuple(sorted(card + 1 for card in cards))


def pack_map(board: Map) -> str:
    """Letters and digits only. One map always gives one text, whichever file it came from."""
    numbers = [len(board.start_cards), *np.diff([0, *board.start_cards]).tolist()]
    for pairs in board.links.values():
        numbers.append(len(pairs))
        for (before, _), (a, b) in zip([(0, 0), *pairs], pairs, strict=False):
            numbers += [a - before, b - a]
    return PACKED + "".join(map(_spell, numbers))


def unpack_map(text: str) -> Map:
    """The text may come from anyone's stored file, so it is checked as a map file is."""
    try:
        links, cards = _unpack(text.removeprefix(PACKED))
    except (ValueError, StopIteration):
        raise InputError(
            f"the packed map '{text[:20]}...' is damaged or cut short; name the map's file again"
        ) from None
    return Map(_checked(links, "the packed map"), cards)


def _unpack(text: str) -> tuple[Links, tuple[int, ...]]:
    numbers = _read_numbers(text)
    links: dict[str, list[tuple[int, int]]] = {}
    cards = np.cumsum([next(numbers) for _ in range(next(numbers))], dtype=int).tolist()
    for transport in TRANSPORTS:
        a, links[transport] = 0, []
        for _ in range(next(numbers)):
            a += next(numbers)
            links[transport].append((a, a + next(numbers)))
    tidy = tidy_links(links)
    size = count_stations(tidy)
    runs: list[Sequence[int]] = [cards, *(pair for pairs in tidy.values() for pair in pairs)]
    rises = all(run and min(np.diff([0, *run, size + 1])) > 0 for run in runs)
    if not rises or size > MAX_STATIONS or next(numbers, None) is not None:
        raise ValueError
    return tidy, tuple(cards)


def _spell(number: int) -> str:
    rest, digit = divmod(number, _BASE)
    return _DIGITS[_BASE + digit] + _spell(rest) if rest else _DIGITS[digit]


def _read_numbers(text: str) -> Iterator[int]:
    number, unit = 0, 1
    for character in text:
        has_more, digit = divmod(_DIGITS.index(character), _BASE)
        number += digit * unit
        if number > MAX_LINKS or unit > MAX_LINKS:
            raise ValueError
        if has_more:
            unit *= _BASE
        else:
            yield number
            number, unit = 0, 1
    if unit > 1:
        raise ValueError
