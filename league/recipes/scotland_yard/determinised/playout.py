"""Scotland Yard with Mr X's station filled in, and the cheap policy that plays it out.

A world is a public state cut off before its suspects. Then come the passes made in this round,
Mr X's station, and each detective's guess at it. In a playout the detectives chase their guesses,
which follow the tickets shown, so hiding is worth something to him.
"""

import numpy as np

from league_base.arrays import Array, Ints, State, Whole
from league_base.jit import kernel
from league_envs.games.scotland_yard.rules import ROUND, STATIONS, TURN, Layout

PASSES, FUGITIVE, GUESSES = range(3)  # columns, counted from `layout.suspects`
STAY, DOUBLE = -1, -2  # An option is one of these, or the index of a ride in the layout.
GOING_ON, ESCAPED, LOST = range(3)  # for Mr X

_BLACK = 3
_RANDOM_PERCENT = 10, 20  # of moves in a playout: Mr X's, and the detectives'
_SAFE_HOPS = 4  # Beyond this, one station is as good as another to Mr X.
_NOISE = 64
_FAR_HOPS = 6
_STRANDED_HOPS = 3  # How much farther off a detective counts with no taxi ticket left.

# For kernels that allocate nothing and that only kernels call: quicker to compile and to run.
inner = kernel(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, forceinline=True)


@inner
def draw(dice: State, limit: int) -> int:
    """A number below `limit`, from a linear congruential generator whose state is dice[0]."""
    dice[0] = dice[0] * 6364136223846793005 + 1442695040888963407
    return ((dice[0] >> 33) & 0x7FFFFFFF) * limit >> 31


@inner
def nearest_detective(world: State, detectives: int, distances: Array, station: Whole) -> int:
    hops = _SAFE_HOPS
    for detective in range(detectives):
        hops = min(hops, distances[station, world[STATIONS + detective]])
    return hops


@inner
def list_options(layout: Layout, distances: Array, world: State, options: Ints) -> int:
    """The legal moves, less those that waste a black ticket or a double move. Returns how many."""
    turn, count, is_telling = world[TURN], 0, False
    here = world[STATIONS + turn - 1] if turn else world[layout.suspects + FUGITIVE]
    may_hide = world[ROUND] >= 2 and not layout.surfaces[world[ROUND]]
    for ride in range(layout.first[here], layout.first[here + 1]):
        ticket, there = layout.ticket[ride], layout.destination[ride]
        is_open = world[layout.tickets + turn * layout.kinds + ticket] > 0
        for detective in range(layout.detectives):
            is_open &= world[STATIONS + detective] != there
        is_telling |= 0 < ticket < _BLACK  # Where only taxis call, a black ticket hides nothing.
        if is_open and ticket == _BLACK and not (may_hide and is_telling):
            for option in range(count):
                is_open &= layout.destination[options[option]] != there
        options[count] = ride
        count += is_open
    if count == 0:
        options[0] = STAY
        return 1
    if turn == 0 and layout.doubles < layout.suspects and world[ROUND] + 2 <= layout.rounds:
        may_double = world[layout.doubles] > 0 and world[layout.doubles + 1] == 0
        options[count] = DOUBLE
        count += may_double and nearest_detective(world, layout.detectives, distances, here) <= 2
    return count


@inner
def pick(
    layout: Layout, distances: Array, world: State, options: Ints, count: int, dice: State
) -> int:
    """ε-greedy: Mr X keeps away from the nearest detective, and each of them nears its guess."""
    turn, rides = world[TURN], count - (options[count - 1] == DOUBLE)
    if count == 1 or draw(dice, 100) < _RANDOM_PERCENT[min(turn, 1)]:
        return options[draw(dice, rides)]
    best, best_score = 0, -(1 << 20)
    for option in range(rides):
        there = np.int64(layout.destination[options[option]])
        if turn:
            hops = -distances[world[layout.suspects + GUESSES + turn - 1], there]
        else:
            hops = nearest_detective(world, layout.detectives, distances, there)
        held = world[layout.tickets + turn * layout.kinds + layout.ticket[options[option]]]
        score = hops * _NOISE + draw(dice, _NOISE // 2) + min(4 * held, _NOISE // 2)
        if score > best_score:
            best, best_score = option, score
    is_cornered = rides < count and best_score < 2 * _NOISE
    return DOUBLE if is_cornered else options[best]


@inner
def play(layout: Layout, world: State, option: int, dice: State) -> int:
    """Make the move in `world`, and return how the game stands."""
    turn, own = world[TURN], layout.suspects
    if option == DOUBLE:
        world[layout.doubles] -= 1
        world[layout.doubles + 1] = 2
        return GOING_ON
    world[TURN] = turn + 1 if turn < layout.detectives else 0
    if option == STAY:
        world[own + PASSES] += 1
        if turn == 0 or world[own + PASSES] == layout.detectives:
            return ESCAPED if turn else LOST
    else:
        ticket, there = np.int64(layout.ticket[option]), layout.destination[option]
        world[layout.tickets + turn * layout.kinds + ticket] -= 1
        if turn == 0:
            world[own + FUGITIVE], world[own + PASSES] = there, 0
            _follow(layout, world, ticket, dice)
            world[ROUND] += 1
            if layout.doubles < own and world[layout.doubles + 1] > 0:
                world[layout.doubles + 1] -= 1
                world[TURN] = 1 - world[layout.doubles + 1]
            return GOING_ON
        world[layout.tickets + ticket] += 1
        world[STATIONS + turn - 1] = there
        if there == world[own + FUGITIVE]:
            return LOST
    return ESCAPED if world[TURN] == 0 and world[ROUND] == layout.rounds else GOING_ON


@inner
def _follow(layout: Layout, world: State, ticket: Whole, dice: State) -> None:
    """Each guess takes a random ride with Mr X's ticket. One that cannot becomes the truth."""
    for detective in range(layout.detectives):
        column = layout.suspects + GUESSES + detective
        here, low, count = world[column], 0, 0
        if not layout.surfaces[world[ROUND]] and here != world[STATIONS + detective]:
            for ride in range(layout.first[here], layout.first[here + 1]):
                low += layout.ticket[ride] < ticket
                count += layout.ticket[ride] == ticket
        world[column] = world[layout.suspects + FUGITIVE]
        if count:
            world[column] = layout.destination[layout.first[here] + low + draw(dice, count)]


@inner
def freedom(layout: Layout, distances: Array, world: State) -> float:
    """From 0 to 1: how far Mr X is from the nearest detective, and from all of them."""
    here, total = world[layout.suspects + FUGITIVE], 0
    for detective in range(layout.detectives):
        has_taxi = world[layout.tickets + (1 + detective) * layout.kinds] > 0
        hops = distances[here, world[STATIONS + detective]]
        total += min(hops + _STRANDED_HOPS * (not has_taxi), _FAR_HOPS)
    nearest = nearest_detective(world, layout.detectives, distances, here)
    return (nearest / _SAFE_HOPS + total / (_FAR_HOPS * layout.detectives)) / 2
