"""Facts about strings that take some reading: ladders, nearness and eye space."""

from league_base.arrays import Array
from league_envs.games.go.bitboard import (
    Bits,
    around,
    count,
    diagonal_to,
    first,
    flood,
    inner,
    load,
    rest,
    store,
    stride,
    twice_around,
    width,
)
from league_envs.games.go.rules import captured_by

LADDER_STEPS = 96  # A ladder across the largest board tries fewer ataris than this.


@inner
def is_caught(string: Bits, prey: Bits, hunters: Bits, board: Bits, stack: Array) -> bool:
    """Whether a string in atari, with its side to move, dies to a run of ataris.

    It escapes by reaching three liberties, or when it can capture a neighbour. `stack` needs room
    for 2 · (LADDER_STEPS + 2) bitboards.
    """
    words, pending = width(board), 0
    for _ in range(LADDER_STEPS):
        empty = board & ~(prey | string | hunters)
        extension = around(string) & empty
        longer = flood(string | extension, prey)
        liberties = around(longer) & empty & ~longer
        if count(liberties) < 3 and not _can_capture(string, extension, hunters, empty):
            if count(liberties) < 2:
                return True
            for atari in (first(liberties), rest(liberties)):
                store(longer, stack, 2 * words * pending)
                store(hunters | atari, stack, 2 * words * pending + words)
                pending += 1
        if pending == 0:
            break
        pending -= 1
        string = load(board, stack, 2 * words * pending)
        hunters = load(board, stack, 2 * words * pending + words)
    return False


@inner
def _can_capture(string: Bits, extension: Bits, hunters: Bits, empty: Bits) -> bool:
    suspects = around(string) & hunters & ~twice_around(empty)
    while suspects:
        neighbour = flood(first(suspects), hunters)
        if not rest(around(neighbour) & empty):
            return True
        suspects &= ~neighbour
    return bool(captured_by(extension, hunters, empty))


@inner
def nearer(mine: Bits, theirs: Bits, board: Bits) -> tuple[Bits, Bits]:
    """The empty points that each side reaches first, within five steps over empty points."""
    my_side, their_side = mine, theirs
    for _ in range(5):
        free = board & ~(my_side | their_side)
        my_side |= around(my_side) & free
        their_side |= around(their_side) & free
    return my_side & ~their_side & ~mine, their_side & ~my_side & ~theirs


@inner
def false_eyes(theirs: Bits, board: Bits) -> Bits:
    """Where an eye would be false: they hold two of its diagonals, or one at the edge."""
    up, down = theirs << stride(board), theirs >> stride(board)
    two_diagonals = (up & down) << 1 | (up & down) >> 1 | (up | down) << 1 & (up | down) >> 1
    return two_diagonals | diagonal_to(theirs) & around(~board)


@inner
def eye_space(space: Bits, mine: Bits, theirs: Bits, board: Bits) -> Bits:
    """The points of a side's `space` that touch nothing foreign and are not false eyes."""
    return space & ~false_eyes(theirs, board) & ~around(board & ~(space | mine))


@inner
def links(space: Bits, mine: Bits, theirs: Bits, board: Bits) -> Bits:
    """What holds a side's clusters together: its stones, its space and the gaps that it flanks."""
    return mine | space | board & ~theirs & twice_around(mine) & ~twice_around(theirs)


@inner
def eyeless(space: Bits, mine: Bits, theirs: Bits, board: Bits) -> Bits:
    """The stones whose cluster has no eye space."""
    return mine & ~flood(eye_space(space, mine, theirs, board), links(space, mine, theirs, board))


@inner
def health(eyes: Bits) -> int:
    """A class from 3 to 9 for a cluster's eye space: by size if in one piece, 8 or 9 if not."""
    size = count(eyes)
    if size > 1 and eyes & ~flood(first(eyes), eyes):
        return 8 + (size > 3)
    return 3 + (size > 2) + (size > 3) + (size > 5) + (size > 8)


@inner
def grade(cluster_health: int) -> int:
    """Health in four classes: no eye space, a little, some, and much or two eyes."""
    return (cluster_health > 2) + (cluster_health > 4) + (cluster_health > 6)
