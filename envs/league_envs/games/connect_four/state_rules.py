"""Connect Four for alpha-beta search. Its network sees the discs, and the cells that would win."""

import numpy as np

from league_base.arrays import Array, Ints, State
from league_base.bits import count, lowest, mix
from league_base.jit import inlined
from league_envs.core.state_rules import (
    ACTION,
    DRAWN,
    KIND_SHIFT,
    LOST,
    RANK_SHIFT,
    THREAT,
    UNDECIDED,
    StateRules,
)
from league_envs.games.connect_four.rules import (
    CELLS,
    COLUMN,
    COLUMNS,
    OWN,
    PLY,
    STRIDE,
    TAKEN,
    has_four,
    playable,
    threats,
)

_OUR_WINS, _THEIR_WINS = PLY + 1, PLY + 2  # The empty cells that would complete four.
_PLANES = 6
_PHASES = 6


@inlined
def _fill(node: State, own: int, taken: int, ply: int) -> None:
    node[OWN], node[TAKEN], node[PLY] = own, taken, ply
    node[_OUR_WINS], node[_THEIR_WINS] = threats(own, taken), threats(own ^ taken, taken)


@inlined
def _load(state: State, node: State) -> int:
    _fill(node, state[OWN], state[TAKEN], state[PLY])
    return 0


@inlined
def _play(node: State, move: int, child: State) -> None:
    disc = playable(node[TAKEN]) & COLUMN << STRIDE * (move & ACTION)
    _fill(child, node[OWN] ^ node[TAKEN], node[TAKEN] | disc, node[PLY] + 1)


@inlined
def _outcome(node: State) -> int:
    if has_four(node[OWN] ^ node[TAKEN]):
        return LOST
    return DRAWN if node[PLY] == CELLS else UNDECIDED


@inlined
def _moves(node: State, found: Ints, n: int, forcing: bool) -> int:
    """A win at once is the only forcing move."""
    cells = playable(node[TAKEN])
    wins, blocks = cells & node[_OUR_WINS], cells & node[_THEIR_WINS]
    if forcing != (wins != 0):
        return n
    cells = wins or blocks or cells & ~(node[_THEIR_WINS] >> 1) or cells
    while cells:
        cell, disc = lowest(cells), cells & -cells
        taken = node[TAKEN] | disc
        is_threat = threats(node[OWN] | disc, taken) & playable(taken) != 0
        found[n] = cell // STRIDE | cell << KIND_SHIFT | forcing << RANK_SHIFT | is_threat * THREAT
        cells ^= disc
        n += 1
    return n


@inlined
def _planes(node: State, found: Array) -> None:
    """For each side: its discs, its winning cells, and those that have no enemy's beneath them."""
    mover, ours, theirs = node[PLY] & 1, node[_OUR_WINS], node[_THEIR_WINS]
    found[mover], found[1 - mover] = node[OWN], node[OWN] ^ node[TAKEN]
    found[2 + mover], found[3 - mover] = ours, theirs
    found[4 + mover], found[5 - mover] = ours & ~(theirs << 1), theirs & ~(ours << 1)


@inlined
def _player(node: State) -> int:
    return node[PLY] & 1


@inlined
def _key(node: State) -> int:
    return mix(node[OWN] + node[TAKEN] + 1, 0x2545F4914F6CDD1D)


@inlined
def _phase(node: State) -> int:
    return min(count(node[TAKEN]) // 7, _PHASES - 1)


@inlined
def _is_threatened(node: State) -> bool:
    return node[_THEIR_WINS] & playable(node[TAKEN]) != 0


def _views() -> Ints:
    """The seats share no inputs, since the rows that serve the first do not serve the second."""
    side, bit = np.indices((2, 64 * _PLANES), np.int32)
    return 64 * _PLANES * side + bit


def _factors() -> Ints:
    """An input's plane and row, and its cell with the mirror image."""
    plane, cell = np.indices((2 * _PLANES, 64), np.int32).reshape(2, -1)
    column, row = np.minimum(cell // STRIDE, COLUMNS - 1), cell % STRIDE
    folded = STRIDE * (1 + np.minimum(column, COLUMNS - 1 - column)) + row
    return 5 * STRIDE * plane[:, None] + np.column_stack([row, folded])


STATE_RULES = StateRules(
    width=_THEIR_WINS + 1,
    max_moves=COLUMNS,
    load=_load,
    player=_player,
    key=_key,
    outcome=_outcome,
    moves=_moves,
    play=_play,
    num_planes=_PLANES,
    planes=_planes,
    views=_views(),
    factors=_factors(),
    num_phases=_PHASES,
    phase=_phase,
    num_kinds=COLUMNS * STRIDE,
    is_threatened=_is_threatened,
)
