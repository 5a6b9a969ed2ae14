"""Patterns that hold wherever on the board they occur, so that one game teaches every column.

A threat is an empty cell that would complete a four. Its owner is 1 for the mover, 2 for the
opponent and 3 for both.
"""

from league_base.arrays import Ints
from league_base.jit import kernel
from league_envs.games.connect_four.rules import (
    COLUMN,
    COLUMNS,
    ROWS,
    STRIDE,
    count_bits,
    playable,
    threats,
)

_THREAT_KINDS = 1 + 3 * ROWS
_BALANCES = _THREAT_KINDS**2 * 2 * 2
_OPTIONS = _BALANCES + 3**4 * 2**2 * 2
_OPTIONS_PER_SIDE = 4 * 2 * 3 * (COLUMNS + 1)
NUM_GENERAL_PATTERNS = _OPTIONS + 2 * _OPTIONS_PER_SIDE
MAX_GENERAL_PATTERNS = COLUMNS + 3
_EVEN_ROWS = sum(0b010101 << STRIDE * column for column in range(COLUMNS))


@kernel
def add_general_patterns(
    own: int, taken: int, parity: int, first: int, found: Ints, count: int
) -> None:
    """Write patterns, numbered from `first`, into `found` from `count` on."""
    mine, theirs, tops = threats(own, taken), threats(own ^ taken, taken), playable(taken)
    remaining, lowest = mine | theirs, 0
    while remaining:  # Each column's two lowest threats: higher ones seldom come into play.
        low = remaining & -remaining
        column = COLUMN << count_bits(low - 1) // STRIDE * STRIDE
        above = remaining & column ^ low
        pair = _kind(low, mine, theirs) * _THREAT_KINDS + _kind(above & -above, mine, theirs)
        found[count] = first + (pair * 2 + (low & tops != 0)) * 2 + parity
        remaining, lowest, count = remaining & ~column, lowest | low, count + 1
    found[count] = first + _BALANCES + _balance(lowest & ~tops, mine, theirs) * 2 + parity
    found[count + 1] = first + _OPTIONS + _options(own, taken, mine, theirs)
    reply = _options(own ^ taken, taken, theirs, mine)
    found[count + 2] = first + _OPTIONS + _OPTIONS_PER_SIDE + reply


@kernel
def _kind(cell: int, mine: int, theirs: int) -> int:
    """A threat's row and owner; 0 for no cell."""
    owner = (mine & cell != 0) + 2 * (theirs & cell != 0)
    return count_bits(cell - 1) % STRIDE * 3 + owner if cell else 0


@kernel
def _balance(cells: int, mine: int, theirs: int) -> int:
    """How many of these threats each owner has on even and odd rows, which decides zugzwang."""
    code = 0
    for owned, most in (mine & ~theirs, 2), (theirs & ~mine, 2), (mine & theirs, 1):
        for rows in _EVEN_ROWS, ~_EVEN_ROWS:
            code = code * (most + 1) + min(count_bits(cells & owned & rows), most)
    return code


@kernel
def _options(discs: int, taken: int, own_threats: int, dangers: int) -> int:
    """Of the moves that uncover no danger: how many force, win, threaten later, or just wait."""
    moves = playable(taken) & ~(dangers >> 1)
    waiting = count_bits(moves & ~(own_threats >> 1))
    forcing = is_decisive = building = 0
    while moves:
        disc = moves & -moves
        moves ^= disc
        after = threats(discs | disc, taken | disc)
        urgent = after & playable(taken | disc)
        forcing += urgent != 0
        is_decisive |= urgent & urgent - 1 | urgent << 1 & after != 0
        building += after & ~own_threats & ~urgent != 0
    return ((min(forcing, 3) * 2 + is_decisive) * 3 + min(building, 2)) * (COLUMNS + 1) + waiting
