"""Rules that a kernel can call on one position: an optional part of a game.

A *node* is a position as a search holds it: `width` int64, in any layout. A *move* is an action,
with hints in its higher bits. Turns must alternate, and there must be no chance after the start.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from league_base.arrays import Array, Ints, State
from league_base.jit import inlined
from league_envs.core.compiled_rules import CompiledRules

UNDECIDED, DRAWN, LOST, WON = range(4)  # For the side to move.
MOST_MOVES = 496

ACTION = 0xFFFF  # The bits of a move that hold its action.
KIND_SHIFT, MOST_KINDS = 16, 1024  # Moves of one kind, such as a knight to f3, share a history.
RANK_SHIFT, MOST_RANKS = 26, 16  # Forcing moves are tried from the highest rank down to 1.
THREAT = 1 << 30  # After this move, the opponent `is_threatened`.


@inlined
def hinted(action: int, kind: int, rank: int, is_threat: bool) -> int:
    """A move. Its rank is 0 unless it is forcing."""
    return action | kind << KIND_SHIFT | rank << RANK_SHIFT | is_threat * THREAT


@inlined
def _nothing(node: State) -> int:
    return 0


@inlined
def _mover_view(node: State, side: int) -> int:
    return side


@inlined
def _always_sound(node: State, move: int, allowance: int) -> bool:
    return True


@inlined
def _no_pass(node: State, child: State) -> bool:
    return False


@inlined
def _never_seen(node: State, state: State) -> int:
    return 0


@dataclass(frozen=True, kw_only=True, eq=False)
class StateRules(CompiledRules):
    width: int
    max_moves: int
    # Fills the node from a state. Returns 0, or a hash of whatever else in the state's history
    # can decide the game, such as the positions that have occurred twice.
    load: Callable[[State, State], int]
    player: Callable[[State], int]
    key: Callable[[State], int]  # A 64-bit hash.
    # A position that is UNDECIDED but has no move is lost if it `is_threatened`, and else drawn.
    outcome: Callable[[State], int]
    # (node, found, n, forcing) writes the forcing or the other moves from found[n] on, and returns
    # the new n. While one is left, it may omit moves that miss or allow a win at once.
    moves: Callable[[State, Ints, int, bool], int]
    play: Callable[[State, int, State], None]  # (node, move, child)

    # What the network sees
    num_planes: int
    planes: Callable[[State, Array], None]  # Writes sets of 64 bits, the same for both sides.
    views: Ints  # [V, 64 · num_planes] the network's input for each bit, under each view.
    viewpoint: Callable[[State, int], int] = _mover_view  # (node, side) the view that it takes.
    factors: Ints | None = None  # [inputs, F] groups, such as a piece's file, that learn together.
    num_phases: int = 1
    phase: Callable[[State], int] = _nothing  # Each phase of the game has a head of its own.

    # Hints
    num_kinds: int = 1
    is_threatened: Callable[[State], Any] = _nothing  # Whether the mover has to answer, as a check.
    # (node, move, allowance) whether the exchanges that follow lose at most so many small units.
    is_sound: Callable[[State, int, int], bool] = _always_sound
    pass_turn: Callable[[State, State], bool] = _no_pass  # Fills the child, if that is a fair test.
    clock: Callable[[State], int] = _nothing  # Plies since a move that cannot be undone.
    draw_clock: int = 1 << 20  # The game is drawn when the clock gets here.
    # (node, state) how often the position had occurred in the game, up to that state.
    occurrences: Callable[[State, State], int] = _never_seen
    ending: Callable[[np.random.Generator], State] | None = None  # In Python: one to practise on.
