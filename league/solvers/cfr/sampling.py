"""The inner loop of Monte Carlo CFR (Lanctot et al. 2009): one walk serves all three schemes.

Random numbers are a function of (seed, pass, who draws, how often it has drawn on this path). So
an information state that is met twice in a pass gets one action, sibling branches see the same
cards, and a walk can stop anywhere and go on later.
"""

from typing import NamedTuple

from league_base.arrays import Doubles, Ints, States
from league_base.jit import kernel
from league_envs.core.game import TERMINAL
from league_envs.tabular.simulators import NO_REFERENCE_COUNTS, Enter, scramble, uniform

OUTCOME, EXTERNAL, CHANCE_ONLY = range(3)
EXPLORATION = 0.6  # of outcome sampling's updating player
MAX_WEIGHT = 1e100  # Only games of hundreds of moves reach it, where floats would overflow.

# Columns of Memory.points, of Memory.table, of Walk.frames, and places in Walk.cursor
PLAYER, MAJOR, MINOR, FIRST, WIDTH, STAMP = range(6)
REGRET, AVERAGE, CURRENT, VALUE = range(4)
_POINT, _INDEX, _TURNS = range(3)
PASS, DEPTH, POINTS, SEQUENCES, WANTED = range(5)


class Memory(NamedTuple):
    """What is known of the information states visited so far."""

    slots: Ints  # a hash table of point numbers, at most half full; -1 is empty
    points: States  # [J, 6]
    table: Doubles  # [Q, 4]


class Walk(NamedTuple):
    cursor: States  # [5]
    frames: States  # [depth, 3] a point, the action being tried, and the updater's turns so far
    weights: Doubles  # [depth] the opponent's reach over the players' chance of being sampled


@kernel(inline="always")
def find_slot(slots: Ints, points: States, player: int, major: int, minor: int) -> int:
    """Where the information state is in the hash table, or else where it would go."""
    slot = scramble(major, 2 * minor + player) & (len(slots) - 1)
    while slots[slot] >= 0:
        j = slots[slot]
        if points[j, MAJOR] == major and points[j, MINOR] == minor and points[j, PLAYER] == player:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def rehash(slots: Ints, points: States, count: int) -> None:
    for j in range(count):
        slots[find_slot(slots, points, points[j, PLAYER], points[j, MAJOR], points[j, MINOR])] = j


@kernel(inline="always")
def _match_regrets(table: Doubles, first: int, width: int) -> None:
    total = 0.0
    for s in range(first, first + width):
        total += max(table[s, REGRET], 0.0)
    for s in range(first, first + width):
        table[s, CURRENT] = max(table[s, REGRET], 0.0) / total if total > 0 else 1 / width


@kernel(inline="always")
def _draw(table: Doubles, first: int, width: int, exploration: float, draw: float) -> int:
    chosen = 0
    for k in range(width):
        chance = exploration / width + (1 - exploration) * table[first + k, CURRENT]
        if chance > 0:
            chosen, draw = k, draw - chance
            if draw < 0:
                break
    return chosen


@kernel(inline="always")
def _next_action(table: Doubles, first: int, width: int, k: int, tries_all: bool) -> int:
    """The first action from k on that is worth a visit: the opponent's must have some chance."""
    while k < width and not tries_all and table[first + k, CURRENT] == 0:
        k += 1
    return k


@kernel(inline="always")
def _close(table: Doubles, first: int, width: int, regret_weight: float) -> float:
    """The value of a node whose actions' values are in, added to its regrets."""
    value = 0.0
    for s in range(first, first + width):
        value += table[s, CURRENT] * table[s, VALUE]
    for s in range(first, first + width):
        table[s, REGRET] += regret_weight * (table[s, VALUE] - value)
    return value


@kernel(**NO_REFERENCE_COUNTS)
def sample(
    enter: Enter,
    game: tuple[States, Doubles, States],
    memory: Memory,
    walk: Walk,
    scheme: int,
    seed: int,
    passes: int,
    visits: int,
) -> None:
    """Go on until pass number `passes`, the end of `visits`, or a lack of room (cursor[WANTED]).

    The players update in turn, one in each pass. The other one's play is averaged meanwhile.
    """
    rules, amounts, path = game
    slots, points, table = memory
    cursor, frames, weights = walk
    now, depth = cursor[PASS], cursor[DEPTH]
    noise = scramble(seed, now)
    while now < passes and visits > 0:
        visits -= 1
        index = frames[depth - 1, _INDEX] if depth else 0
        player, width, major, minor, value = enter(rules, amounts, path, depth, index, noise)
        if player != TERMINAL:
            slot = find_slot(slots, points, player, major, minor)
            if slots[slot] < 0:
                if cursor[POINTS] == len(points) or cursor[SEQUENCES] + width > len(table):
                    cursor[WANTED] = width
                    break
                j = slots[slot] = cursor[POINTS]
                points[j, PLAYER], points[j, MAJOR], points[j, MINOR] = player, major, minor
                points[j, FIRST], points[j, WIDTH], points[j, STAMP] = cursor[SEQUENCES], width, -1
                cursor[POINTS] += 1
                cursor[SEQUENCES] += width
            _open(points, table, frames, weights, slots[slot], depth, now, noise, scheme)
            depth += 1
            continue
        value = -value if now % 2 else value
        depth = _return(points, table, frames, weights, value, depth, now % 2, scheme)
        if depth == 0:
            now += 1
            noise = scramble(seed, now)
    cursor[PASS], cursor[DEPTH] = now, depth


@kernel(inline="always")
def _open(
    points: States,
    table: Doubles,
    frames: States,
    weights: Doubles,
    j: int,
    depth: int,
    now: int,
    noise: int,
    scheme: int,
) -> None:
    """Arrive at point j, and choose the first action to follow."""
    first, width, updates = points[j, FIRST], points[j, WIDTH], points[j, PLAYER] == now % 2
    if points[j, STAMP] != now:  # A strategy holds for the whole pass.
        points[j, STAMP] = now
        _match_regrets(table, first, width)
    weight, turns = weights[depth], frames[depth, _TURNS]
    for s in range(first, first + width):
        table[s, VALUE] = 0.0
        table[s, AVERAGE] += 0.0 if updates else weight * table[s, CURRENT]
    if updates and scheme == OUTCOME:
        k = _draw(table, first, width, EXPLORATION, uniform(noise ^ 1, turns))
        chance = EXPLORATION / width + (1 - EXPLORATION) * table[first + k, CURRENT]
        weight = min(weight / chance, MAX_WEIGHT)
    elif updates or scheme == CHANCE_ONLY:
        k = _next_action(table, first, width, 0, updates)
        weight *= 1.0 if updates else table[first + k, CURRENT]
    else:
        k = _draw(table, first, width, 0.0, uniform(noise ^ 2, depth - turns))
    frames[depth, _POINT], frames[depth, _INDEX] = j, k
    weights[depth + 1], frames[depth + 1, _TURNS] = weight, turns + updates


@kernel(inline="always")
def _return(
    points: States,
    table: Doubles,
    frames: States,
    weights: Doubles,
    value: float,
    depth: int,
    updater: int,
    scheme: int,
) -> int:
    """Carry the updater's value up to the first node with an action left. Gives the next depth."""
    while depth > 0:
        depth -= 1
        j, k = frames[depth, _POINT], frames[depth, _INDEX]
        first, width, updates = points[j, FIRST], points[j, WIDTH], points[j, PLAYER] == updater
        if not updates and scheme != CHANCE_ONLY:
            continue
        if scheme == OUTCOME:
            table[first + k, VALUE] = value * weights[depth + 1] / weights[depth]
        else:
            table[first + k, VALUE] = value
            k = _next_action(table, first, width, k + 1, updates)
            if k < width:
                frames[depth, _INDEX] = k
                weights[depth + 1] = weights[depth] * (
                    1.0 if updates else table[first + k, CURRENT]
                )
                return depth + 1
        value = _close(table, first, width, weights[depth] if updates else 0.0)
    return 0
