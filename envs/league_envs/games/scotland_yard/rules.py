"""The rules as kernels over batches of public states. Stations count from 0 here."""

from typing import NamedTuple

import numpy as np

from league_base.arrays import Bools, Doubles, Floats, Ints, State, States, Whole
from league_base.jit import kernel
from league_envs.core.game import CHANCE, PAD, TERMINAL

# A state: these columns, each detective's station (-1 until it is dealt), and those in `Layout`.
# ROUND counts Mr X's moves so far. TURN is 0 for him and d for the dth detective.
ROUND, TURN, STATUS, SHOWN, STATIONS = range(5)
PLAYING, OVER, CAPTURED, DEALING = range(4)
# A branch: one of these, a bare ticket, or one of those in `Layout`.
CAUGHT, PASS, TICKET = range(3)
NO_TICKET = -1
_PRIVATE, _ACTION, _BRANCH, _NEXT = range(4)


class Layout(NamedTuple):
    """One variant of the game, as kernels read it."""

    stations: int
    kinds: int  # of ticket
    detectives: int
    rounds: int
    # The first column of each later part of a state
    tickets: int  # [1 + detectives, kinds], Mr X's first
    doubles: int  # Double moves left, then the halves of one still to play. Absent if he has none.
    suspects: int  # [stations] whether Mr X can be there
    # The first branch of each later sort
    rides: int  # + ticket * stations + destination
    double: int  # Absent if he has none.
    deals: int  # + the index of a start card
    # The rides from station s are first[s]:first[s + 1], by ticket and then by destination.
    first: Ints
    ticket: Ints  # The black ticket has a ride to each neighbour.
    destination: Ints
    surfaces: Bools  # [rounds + 1] whether Mr X's move is public, by the moves that he has made
    cards: Ints  # the start cards' stations


@kernel
def player(states: States) -> Ints:
    players = np.empty(len(states), np.int32)
    for b in range(len(states)):
        if states[b, STATUS] == PLAYING:
            players[b] = min(states[b, TURN], 1)
        else:
            players[b] = CHANCE if states[b, STATUS] == DEALING else TERMINAL
    return players


@kernel
def _is_occupied(state: State, detectives: int, station: Whole) -> bool:
    is_occupied = False
    for detective in range(detectives):
        is_occupied |= state[STATIONS + detective] == station
    return is_occupied


@kernel
def _most_moves(layout: Layout, state: State) -> int:
    if state[STATUS] != PLAYING:
        return 0
    if state[TURN] > 0:
        here = state[STATIONS + state[TURN] - 1]
        return layout.first[here + 1] - layout.first[here] + 1
    count = 0
    for here in range(layout.stations):
        count += state[layout.suspects + here] * (layout.first[here + 1] - layout.first[here] + 1)
    return count


@kernel
def _list_moves(layout: Layout, state: State, out: Ints, count: Whole) -> int:
    """Write the mover's moves into the columns of `out` from `count` on; return the new count."""
    turn, detectives, size = state[TURN], layout.detectives, layout.stations
    purse, is_fugitive = layout.tickets + turn * layout.kinds, turn == 0
    is_secret = is_fugitive and not layout.surfaces[state[ROUND]]
    may_double = is_fugitive and layout.doubles < layout.suspects
    may_double = may_double and state[layout.doubles] > 0 and state[layout.doubles + 1] == 0
    may_double = may_double and state[ROUND] + 2 <= layout.rounds
    low = 0 if is_fugitive else state[STATIONS + turn - 1]
    for here in range(low, size if is_fugitive else low + 1):
        if is_fugitive and not state[layout.suspects + here]:
            continue
        private, before = here * is_fugitive, count
        if not (is_fugitive and _is_occupied(state, detectives, here)):
            for link in range(layout.first[here], layout.first[here + 1]):
                ticket, there = layout.ticket[link], np.int64(layout.destination[link])
                if state[purse + ticket] > 0 and not _is_occupied(state, detectives, there):
                    ride = layout.rides + ticket * size + there
                    out[_PRIVATE, count], out[_NEXT, count] = private, there * is_fugitive
                    out[_ACTION, count] = ride
                    out[_BRANCH, count] = TICKET + ticket if is_secret else ride
                    count += 1
        if count == before or may_double:
            branch = layout.double if count > before else CAUGHT if is_fugitive else PASS
            out[_PRIVATE, count] = out[_NEXT, count] = private
            out[_ACTION, count] = out[_BRANCH, count] = branch
            count += 1
    return count


@kernel
def moves(layout: Layout, states: States) -> tuple[Ints, Ints]:
    """`first`, and the other columns of `Moves` as rows, which may run on past the last move."""
    room = 0
    for b in range(len(states)):
        room += _most_moves(layout, states[b])
    first, out = np.zeros(len(states) + 1, np.int32), np.empty((4, room), np.int32)
    for b in range(len(states)):
        first[b + 1] = first[b]
        if states[b, STATUS] == PLAYING:
            first[b + 1] = _list_moves(layout, states[b], out, np.int64(first[b]))
    return first, out


@kernel
def legal(layout: Layout, states: States, width: int) -> Ints:
    branches = np.full((len(states), width), PAD, np.int32)
    out = np.empty((4, len(layout.ticket) + layout.stations), np.int32)
    is_legal = np.zeros(layout.deals, np.bool_)
    for b in range(len(states)):
        state, count = states[b], np.int64(0)
        if state[STATUS] == DEALING:
            for card in range(len(layout.cards)):
                if state[layout.suspects + layout.cards[card]]:
                    branches[b, count] = layout.deals + card
                    count += 1
        elif state[STATUS] == PLAYING:
            for move in range(_list_moves(layout, state, out, count)):
                is_legal[out[_BRANCH, move]] = True
            for branch in range(layout.deals):
                if is_legal[branch]:
                    branches[b, count], is_legal[branch] = branch, False
                    count += 1
    return branches


@kernel
def step(layout: Layout, states: States, branches: Ints) -> States:
    children = np.empty_like(states)
    out = np.empty((4, len(layout.ticket) + layout.stations), np.int32)
    for b in range(len(states)):
        state, after, branch, turn = states[b], children[b], branches[b], states[b, TURN]
        for column in range(len(state)):
            after[column] = state[column]
        after[TURN], after[SHOWN] = (turn + 1) % (1 + layout.detectives), NO_TICKET
        if state[STATUS] == DEALING:
            station = layout.cards[branch - layout.deals]
            after[STATIONS + turn - 1], after[layout.suspects + station] = station, 0
            after[STATUS] = DEALING if after[TURN] else PLAYING
            continue
        if TICKET <= branch < layout.double:
            ticket, there = divmod(branch - layout.rides, layout.stations)
            after[SHOWN] = ticket = branch - TICKET if branch < layout.rides else ticket
            after[layout.tickets + turn * layout.kinds + ticket] -= 1
            if turn > 0:
                after[layout.tickets + ticket] += 1
                after[STATIONS + turn - 1] = there
        if turn == 0:
            _flee(layout, state, after, branch, out)
        elif after[TURN] == 0 and state[ROUND] == layout.rounds:
            after[STATUS] = OVER
    return children


@kernel
def _flee(layout: Layout, state: State, after: State, branch: int, out: Ints) -> None:
    """What follows from Mr X's branch, beyond paying for it."""
    for station in range(layout.stations):
        after[layout.suspects + station] = 0
    for move in range(_list_moves(layout, state, out, np.int64(0))):
        if out[_BRANCH, move] == branch:
            after[layout.suspects + out[_NEXT, move]] = 1
    if branch == layout.double:
        after[layout.doubles] -= 1
        after[layout.doubles + 1], after[TURN] = 2, 0
        return
    after[ROUND] += 1
    if layout.doubles < layout.suspects and state[layout.doubles + 1] > 0:
        after[layout.doubles + 1] -= 1
        after[TURN] = 1 - after[layout.doubles + 1]
    after[STATUS] = CAPTURED if branch == CAUGHT else OVER
    for detective in range(layout.detectives if branch != CAUGHT else 0):
        here, purse = state[STATIONS + detective], layout.tickets + (1 + detective) * layout.kinds
        for link in range(layout.first[here], layout.first[here + 1]):
            is_blocked = _is_occupied(state, layout.detectives, np.int64(layout.destination[link]))
            if state[purse + layout.ticket[link]] > 0 and not is_blocked:
                after[STATUS] = PLAYING
                return


@kernel
def possible(states: States, suspects: int) -> Bools:
    is_possible = np.zeros((len(states), 2, states.shape[1] - suspects), np.bool_)
    for b in range(len(states)):
        is_possible[b, 1, 0] = True
        for station in range(is_possible.shape[2]):
            is_possible[b, 0, station] = states[b, suspects + station] != 0
    return is_possible


@kernel
def compatible(states: States, reach: Doubles, suspects: int) -> Doubles:
    opposing = np.zeros(reach.shape)
    for b in range(len(states)):
        for station in range(reach.shape[2]):
            if states[b, suspects + station]:
                opposing[b, 0, station] = reach[b, 1, 0]
                opposing[b, 1, 0] += reach[b, 0, station]
    return opposing


@kernel
def terminal_values(states: States, reach: Doubles, suspects: int, detectives: int) -> Doubles:
    values = np.zeros(reach.shape)
    for b in range(len(states)):
        for station in range(reach.shape[2]):
            if states[b, suspects + station]:
                is_caught = states[b, STATUS] == CAPTURED
                for detective in range(detectives):
                    is_caught |= states[b, STATIONS + detective] == station
                payoff = -1.0 if is_caught else 1.0
                values[b, 0, station] = payoff * reach[b, 1, 0]
                values[b, 1, 0] -= payoff * reach[b, 0, station]
    return values


@kernel
def observe(states: States, rounds: int, detectives: int, stations: int, most: Doubles) -> Floats:
    """One-hot round, turn and detectives' stations; then each later column over its `most`."""
    places = rounds + detectives + 2
    counts = places + detectives * stations
    features = np.zeros((len(states), counts + len(most)), np.float32)
    for b in range(len(states)):
        features[b, states[b, ROUND]] = features[b, rounds + 1 + states[b, TURN]] = 1
        for detective in range(detectives):
            if states[b, STATIONS + detective] >= 0:
                features[b, places + detective * stations + states[b, STATIONS + detective]] = 1
        for column in range(len(most)):
            features[b, counts + column] = states[b, STATIONS + detectives + column] / most[column]
    return features
