"""One player's pass over one betting round: reach down, values at the endings, and values up.

`reach` (the opponent's) and `values` (the player's) have a row for each node and a column for each
hand. The way down and the way up take 16 hands at a time. The endings are linear sweeps over the
hands, which cannot be taken side by side, so there the lanes hold 16 endings instead.
"""

from typing import Any, NamedTuple

import numpy as np

from league.solvers.spot.simd import LANES, if_above, load, spread, store, transpose
from league_base.arrays import Array, Floats
from league_base.jit import inlined, kernel
from league_envs.games.holdem.cards import DECK

LEARN, FOLLOW, RESPOND = range(3)  # The player updates regrets, plays its table, or plays best.
_TINY = 1e-20  # Regrets stop short of subnormal numbers, which are slow.


class Decisions(NamedTuple):
    """[D] each, parents first. A node's children are consecutive."""

    node: Array
    mover: Array
    child: Array  # the first
    actions: Array  # how many
    slot: Array  # how many actions the mover has at earlier decisions
    source: Array  # [2, N] the node whose row holds each player's reach here


class Endings(NamedTuple):
    """[B, 16] each, for one player, showdowns first. Rows are places in `reach` and `values`."""

    reach_rows: Array
    value_rows: Array
    shown: Floats  # the stake at a showdown
    folded: Floats  # what a fold pays


class Hands(NamedTuple):
    """One player's hands on a board, weakest first."""

    high: Array  # [H] 16 times the card
    low: Array
    twin: Array  # [H] 16 times this hand's place among the opponent's, or of one without reach
    ends: Array  # [G] where each level of strength ends, in a list of levels that both share


@kernel
def descend(
    decisions: Decisions,
    player: int,
    width: int,
    table: Floats,
    reach: Floats,
    average: Floats,
    wsixteen: float,
) -> None:
    """Share out `player`'s reach by the positive part of `table`, and add it to `average`.

    A decision's part of a table is [width / 16, actions, 16], so that memory is read in order.
    """
    node, mover, child, count, slot, source = decisions
    stride, zero, one, wsixteens = reach.shape[1], spread(0), spread(1), spread(wsixteen)
    for d in range(len(node)):
        if mover[d] != player:
            continue
        actions, first = count[d], slot[d] * width
        above, below = source[player, node[d]] * stride, child[d] * stride
        for hand in range(0, width, LANES):
            total = zero
            for action in range(actions):
                entry = load(table, first + action * LANES)
                total += if_above(entry, zero, entry, zero)
            floor = if_above(total, zero, zero, one)  # With nothing positive, all are equal.
            scale = load(reach, above + hand) / (total + floor * spread(actions))
            for action in range(actions):
                entry = load(table, first)
                share = if_above(entry, zero, entry, floor) * scale
                store(reach, below + action * stride + hand, share)
                if wsixteen:
                    store(average, first, load(average, first) + wsixteens * share)
                first += LANES


@kernel
def ascend(
    decisions: Decisions,
    player: int,
    width: int,
    table: Floats,
    values: Floats,
    mode: int,
    discounts: tuple[float, float],
) -> None:
    """`discounts` are the shares of positive and of negative regrets that learning keeps."""
    node, mover, child, count, slot, _ = decisions
    stride, zero, tiny = values.shape[1], spread(0), spread(-_TINY)
    positive, negative = spread(discounts[0]), spread(discounts[1])
    for d in range(len(node) - 1, -1, -1):
        actions, first = count[d], slot[d] * width
        above, below, is_own = node[d] * stride, child[d] * stride, mover[d] == player
        for hand in range(0, width, LANES):
            value = load(values, below + hand)
            if is_own and mode != RESPOND:
                total = summed = wsixteened = zero
                for action in range(actions):
                    entry = load(table, first + action * LANES)
                    share = if_above(entry, zero, entry, zero)
                    option = load(values, below + action * stride + hand)
                    total, summed, wsixteened = (
                        total + share,
                        summed + option,
                        wsixteened + share * option,
                    )
                value = if_above(total, zero, wsixteened, summed)
                value = value / if_above(total, zero, total, spread(actions))
                for action in range(actions if mode == LEARN else 0):
                    place = first + action * LANES
                    entry = load(table, place) + (
                        load(values, below + action * stride + hand) - value
                    )
                    kept = if_above(entry, zero, entry * positive, entry * negative + tiny)
                    store(table, place, kept)
                first += actions * LANES
            else:
                for action in range(1, actions):
                    option = load(values, below + action * stride + hand)
                    value = if_above(option, value, option, value) if is_own else value + option
            store(values, above + hand, value)


@kernel
def settle(
    endings: Endings, own: Hands, other: Hands, reach: Floats, values: Floats, scratch: Floats
) -> None:
    """What each hand wins at each ending, against the opposing hands that share no card with it.

    Of that reach, let it beat W and tie T out of S. A showdown pays 2W + T − S, and a fold S.
    """
    theirs, mine, by_card = scratch[0], scratch[1], scratch[2]
    high, low, twin, ends = own
    other_high, _, _, other_ends = other
    block = np.empty(LANES, np.int64)
    for lane in range(LANES):
        block[lane] = lane * LANES
    for batch in range(len(endings.shown)):
        rows, total = endings.reach_rows[batch], spread(0)
        for hand in range(0, len(other_high), LANES):
            transpose(reach, rows, hand, theirs, block, hand * LANES)
        for card in range(DECK):
            store(by_card, card * LANES, total)
        shown, folded = load(endings.shown, batch * LANES), load(endings.folded, batch * LANES)
        start = other_start = np.uint32(0)
        has_showdown = endings.shown[batch, 0] != 0
        for level in range(len(ends) * has_showdown):
            for h in range(start, ends[level]):
                store(mine, h * LANES, total - load(by_card, high[h]) - load(by_card, low[h]))
            total = _count(other, theirs, other_start, other_ends[level], total, by_card)
            for h in range(start, ends[level]):
                met = total - load(by_card, high[h]) - load(by_card, low[h])
                store(mine, h * LANES, load(mine, h * LANES) + met)
            start, other_start = ends[level], other_ends[level]
        total = _count(other, theirs, other_start, other_ends[-1], total, by_card)
        for h in range(ends[-1]):
            met = total - load(by_card, high[h]) - load(by_card, low[h])
            won = folded * (met + load(theirs, twin[h]))
            if has_showdown:  # A twin, taken off twice, cancels here.
                won += shown * (load(mine, h * LANES) - met)
            store(mine, h * LANES, won)
        rows = endings.value_rows[batch]
        for hand in range(0, len(high), LANES):
            transpose(mine, block, hand * LANES, values, rows, hand)


@inlined
def _count(hands: Hands, reach: Floats, start: Any, end: Any, total: Any, by_card: Floats) -> Any:
    """Add these hands' reach to that of their cards, and to the `total`."""
    for h in range(start, end):
        added, first, second = load(reach, h * LANES), hands.high[h], hands.low[h]
        total += added
        store(by_card, first, load(by_card, first) + added)
        store(by_card, second, load(by_card, second) + added)
    return total


@kernel
def take(source: Floats, places: Array, target: Floats) -> None:
    """Fill the first rows of `target` with these columns of `source`, and then with zeros."""
    for row in range(len(source)):
        for hand in range(len(places)):
            target[row, hand] = source[row, places[hand]]
        for hand in range(len(places), target.shape[1]):
            target[row, hand] = 0


@kernel
def add_at(target: Floats, places: Array, source: Floats, scale: float) -> None:
    factor = np.float32(scale)
    for row in range(len(source)):
        for hand in range(len(places)):
            target[row, places[hand]] += factor * source[row, hand]
