"""City-like maps from a seed.

Stored leagues name their map by seed and size, so this must give the same map forever. It uses
whole numbers only, draws from its own generator, and breaks every tie by a station's number.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from league_base.arrays import Array
from league_envs.games.scotland_yard.maps import START_CARDS, Map, tidy_links

USUAL_STATIONS, MIN_STATIONS = 199, 12
_WIDTH, _HEIGHT = 4000, 3000
# For every 199 stations, as on the published board: (stops, links).
_TAXI, _BUS, _UNDERGROUND = (199, 343), (62, 99), (14, 20)
_PIERS = 4
_MASK = (1 << 64) - 1

Pair = tuple[int, int]


class _Dice:
    """SplitMix64."""

    def __init__(self, seed: int) -> None:
        self._state = seed

    def below(self, limit: int) -> int:
        self._state = bits = (self._state + 0x9E3779B97F4A7C15) & _MASK
        bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & _MASK
        bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & _MASK
        return (bits ^ bits >> 31) % limit


@lru_cache(maxsize=8)
def generate_city(seed: int, stations: int) -> Map:
    dice = _Dice(seed)
    places = _scatter(stations, dice)
    gaps = _squared_gaps(places)
    links, stops = {}, list(range(stations))
    for transport, (share, lines) in ("taxi", _TAXI), ("bus", _BUS), ("underground", _UNDERGROUND):
        stops = _spread(gaps, stops, max(2, stations * share // USUAL_STATIONS), 3, dice)
        links[transport] = _thin(_neighbours(gaps, stops), len(stops) * lines // share, dice)
    links["ferry"] = _river(places, dice)
    cards = _spread(gaps, range(stations), min(START_CARDS, stations), 4, dice)
    numbered = {name: [(a + 1, b + 1) for a, b in pairs] for name, pairs in links.items()}
    return Map(tidy_links(numbered), tuple(card + 1 for card in cards))


def city_places(seed: int, stations: int) -> Array:
    """[stations, 2] where that city's stations lie."""
    return _scatter(stations, _Dice(seed))


def _scatter(count: int, dice: _Dice) -> Array:
    """[count, 2] places that keep apart, numbered in rows from the top left."""
    drawn = {(dice.below(_WIDTH), dice.below(_HEIGHT)) for _ in range(3 * count)}
    sites = sorted(drawn, key=lambda site: (site[1] * 12 // _HEIGHT, site))
    places = np.array(sites, dtype=np.int64)
    return places[_spread(_squared_gaps(places), range(len(places)), count, 8, dice)]


def _squared_gaps(places: Array) -> Array:
    across, down = (axis[:, None] - axis for axis in places.T)
    return across * across + down * down


def _spread(gaps: Array, among: Sequence[int], count: int, tries: int, dice: _Dice) -> list[int]:
    """Each pick is the one, out of a few drawn, that lies farthest from those before it."""
    left, picked = list(among), []
    room = np.full(len(gaps), _WIDTH**2 + _HEIGHT**2, dtype=np.int64)
    for _ in range(count):
        drawn = [left[dice.below(len(left))] for _ in range(tries)]
        pick = max(drawn, key=lambda site: (int(room[site]), site))
        left.remove(pick)
        picked.append(pick)
        room = np.minimum(room, gaps[pick])
    return sorted(picked)


def _neighbours(gaps: Array, stops: list[int]) -> list[Pair]:
    """The Gabriel graph, which is planar and connected.

    Two stops are joined if the disc that has them at the ends of a diameter holds no third.
    """
    gaps, pairs = gaps[np.ix_(stops, stops)], []
    for a, row in enumerate(gaps):
        in_disc = (row[:, None] + gaps <= row).sum(axis=0)
        pairs += [(stops[a], stops[b]) for b in np.flatnonzero(in_disc == 2) if a < b]
    return pairs


def _thin(pairs: list[Pair], count: int, dice: _Dice) -> list[Pair]:
    """Drop links down to `count`, but only sides of triangles, and none that leaves a dead end."""
    near: dict[int, set[int]] = {stop: set() for pair in pairs for stop in pair}
    for a, b in pairs:
        near[a].add(b)
        near[b].add(a)
    untried, kept = list(pairs), set(pairs)
    while untried and len(kept) > count:
        a, b = untried.pop(dice.below(len(untried)))
        if near[a] & near[b] and min(len(near[a]), len(near[b])) > 2:
            near[a].remove(b)
            near[b].remove(a)
            kept.remove((a, b))
    return sorted(kept)


def _river(places: Array, dice: _Dice) -> list[Pair]:
    """A ferry from west to east, calling at the station nearest to each bend."""
    piers = []
    for bend in range(_PIERS):
        spot = _WIDTH * (2 * bend + 1) // (2 * _PIERS), _HEIGHT // 3 + dice.below(_HEIGHT // 2)
        piers.append(int(((places - spot) ** 2).sum(axis=1).argmin()))
    return [(a, b) for a, b in pairwise(piers) if a != b]
