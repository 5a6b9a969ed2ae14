"""Features for a network: how the chase stands, and how it looks from each suspected station.

They speak of distances and exits, never of a station's number, so what is learned about one corner
of a map holds in every other.
"""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Array, Doubles, Floats, Ints, State, States
from league_base.jit import kernel
from league_envs.games.scotland_yard.game import ScotlandYard
from league_envs.games.scotland_yard.maps import FERRY, hop_distances
from league_envs.games.scotland_yard.rules import ROUND, STATIONS, TURN, Layout

STATION_FEATURES = 32
_FAR = 7  # Any longer distance is read as this.
_BELIEF, _RINGS, _THREAT, _EXITS, _FIXED = (
    0,
    3,
    14,
    19,
    28,
)  # where each part of the features starts


class Atlas(NamedTuple):
    """What never changes on a map."""

    distances: Array  # [2^kinds, H, H] int8, by the set of tickets that a detective still holds
    first: Ints  # Station s has the neighbours first[s]:first[s + 1], each once.
    neighbour: Ints
    is_cheap: Array  # whether the commonest ticket leads there
    fixed: Floats  # [H, 4] links; two grades of being a hub; the mean distance to other stations


def atlas_of(game: ScotlandYard) -> Atlas:
    size, links = game.num_private, game.map.links
    distances = np.full((1 << len(links), size, size), _FAR, np.int8)
    distances[:, np.arange(size), np.arange(size)] = 0
    for held in range(1, len(distances)):
        names = [name for kind, name in enumerate(links) if held >> kind & 1 and name != FERRY]
        if names and any(links[name] for name in names):
            hops = hop_distances({name: links[name] for name in names})
            distances[held, : len(hops), : len(hops)] = hops.clip(max=_FAR)
    origin = np.repeat(np.arange(size), np.diff(game.first))
    pairs, link = np.unique(origin * size + game.destination, return_index=True)
    first = np.searchsorted(pairs // size, np.arange(size + 1)).astype(np.int32)
    hubs = [np.isin(np.arange(size), origin[game.transport == kind]) for kind in (1, 2)]
    fixed = np.column_stack([np.diff(first) / 6, *hubs, distances[-1].mean(axis=1) - 4.5])
    neighbour, is_cheap = (pairs % size).astype(np.int32), game.transport[link] == 0
    return Atlas(distances, first, neighbour, is_cheap, fixed.astype(np.float32))


@kernel
def _tickets_held(layout: Layout, state: State, detective: int) -> int:
    held = 0
    for kind in range(layout.kinds):
        held |= (state[layout.tickets + (1 + detective) * layout.kinds + kind] > 0) << kind
    return held


@kernel
def public_features(layout: Layout, fixed: Floats, states: States) -> Floats:
    """[B, any] the clock, the tickets, and how well placed the detectives are."""
    kinds, share = layout.kinds, 1 / layout.detectives
    features = np.zeros((len(states), 20 + 5 * kinds), np.float32)
    for b in range(len(states)):
        state, out = states[b], features[b]
        left, wait = layout.rounds - state[ROUND], 0
        while wait < min(left, 5) and not layout.surfaces[state[ROUND] + wait]:
            wait += 1
        out[wait if wait < left else 5], out[6 + min(left, 3)] = 1, 1
        out[10], out[11] = left / layout.rounds, 2 / (2 + left)
        out[12], out[13] = state[TURN] == 0, state[TURN] * share
        if layout.doubles < layout.suspects:
            out[14], out[15] = state[layout.doubles] > 0, state[layout.doubles] > 1
            out[16], out[17] = state[layout.doubles + 1] == 2, state[layout.doubles + 1] == 1
        for detective in range(layout.detectives):
            station = max(state[STATIONS + detective], 0)
            out[18] += share * fixed[station, 0]
            out[19] += share * fixed[station, 3]
            for kind in range(kinds):
                count = state[layout.tickets + (1 + detective) * kinds + kind]
                out[20 + kind] += share * count / 5
                out[20 + kinds + kind] += share * 2 / (1 + count)
                out[20 + 2 * kinds + kind] += share * (count == 0)
        for kind in range(kinds):
            out[20 + 3 * kinds + kind] = min(state[layout.tickets + kind], 5) / 5
            out[20 + 4 * kinds + kind] = state[layout.tickets + kind] > 0
    return features


@kernel(fastmath=True)
def station_features(
    layout: Layout, atlas: Atlas, states: States, beliefs: Doubles
) -> tuple[Ints, Ints, Floats]:
    """A row for each suspected station: `first` [B + 1], the stations, and their features."""
    size, first = layout.stations, np.zeros(len(states) + 1, np.int32)
    for b in range(len(states)):
        first[b + 1] = first[b]
        for station in range(size):
            first[b + 1] += states[b, layout.suspects + station] != 0
    stations = np.empty(first[-1], np.int32)
    features = np.zeros((first[-1], STATION_FEATURES), np.float32)
    near, room = np.empty(size, np.int8), np.empty(size, np.int8)
    for b in range(len(states)):
        row = np.int64(first[b])
        for station in range(size):
            near[station], room[station] = _FAR, -1
            if states[b, layout.suspects + station]:
                stations[row], belief = station, np.float32(beliefs[b, station])
                features[row, _BELIEF] = belief if belief > 1e-6 else 0
                features[row, _BELIEF + 1] = np.sqrt(features[row, _BELIEF])
                features[row, _BELIEF + 2] = np.sqrt(features[row, _BELIEF + 1])
                row += 1
        rows = slice(first[b], first[b + 1])
        _add_threats(layout, atlas, states[b], stations[rows], features[rows], near)
        _add_exits(atlas, stations[rows], features[rows], near, room)
    return first, stations, features


@kernel(fastmath=True)
def _add_threats(
    layout: Layout, atlas: Atlas, state: State, stations: Ints, out: Floats, near: Array
) -> None:
    """Also lowers `near` to each station's distance from a detective when Mr X next moves."""
    for detective in range(layout.detectives):
        hops = atlas.distances[_tickets_held(layout, state, detective), state[STATIONS + detective]]
        is_due = np.int8(0 < state[TURN] <= detective + 1)
        stamina = np.float32(min(state[layout.tickets + (1 + detective) * layout.kinds], 4) / 4)
        for station in range(len(near)):
            near[station] = min(near[station], hops[station] - is_due)
        for row in range(len(stations)):
            away = hops[stations[row]]
            pressure = np.float32(1) / np.float32(max(away - is_due, 0) + 1)
            if away < 5 + is_due:
                out[row, _RINGS + 5 * is_due + away] += 1
            out[row, _THREAT] += pressure
            out[row, _THREAT + 1] += pressure * stamina
            out[row, _THREAT + 2] += np.float32(away - is_due - 3) / np.float32(layout.detectives)
            if state[TURN] == detective + 1:
                out[row, _THREAT + 3], out[row, _THREAT + 4] = away == 1, pressure


@kernel(fastmath=True)
def _add_exits(atlas: Atlas, stations: Ints, out: Floats, near: Array, room: Array) -> None:
    """An exit is safe if no detective can then reach it. `room` keeps each one's own safe exits."""
    for row in range(len(stations)):
        here, own = stations[row], out[row]
        for link in range(atlas.first[here], atlas.first[here + 1]):
            there = atlas.neighbour[link]
            if room[there] < 0:
                room[there] = 0
                for onward in range(atlas.first[there], atlas.first[there + 1]):
                    room[there] += near[atlas.neighbour[onward]] >= 2
            for grade in range(min(near[there], 4)):
                own[_EXITS + grade] += 1
            own[_EXITS + 4] += (near[there] >= 2) * atlas.is_cheap[link]
            own[_EXITS + 5] += (near[there] >= 1) * room[there] / np.float32(4)
            own[_EXITS + 6] += (near[there] >= 2) * room[there] / np.float32(4)
            own[_EXITS + 7] = max(own[_EXITS + 7], min(near[there], 5) / np.float32(3))
        own[_EXITS + 8] = own[_EXITS + 1] == 0
        for place in range(_EXITS, _EXITS + 7):
            own[place] = np.sqrt(own[place]) / 2
        for place in range(4):
            own[_FIXED + place] = atlas.fixed[here, place]
