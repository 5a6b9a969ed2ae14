"""Rules that a kernel can call on one position: an optional part of a game.

A *node* is a position as a search holds it: `width` int64, in any layout. A *move* is an action,
with hints in its higher bits. Turns must alternate, and there must be no chance after the start.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox

from league_base.arrays import Array, Ints, State
from league_base.jit import inlined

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
class StateRules:
    """Each function is compiled by Numba. Inside a kernel, `rules.play(...)` is a direct call."""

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

    @cached_property
    def _numba_type_(self) -> "_RulesType":
        """Its name follows the code, so a kernel's disk cache is kept for each game, fresh."""
        digest, seen = hashlib.sha256(), set[Any]()
        for field in fields(self):
            digest.update(_fingerprint(getattr(self, field.name), seen))
        kind = _RulesType(f"StateRules({digest.hexdigest()[:20]})")
        _by_name[kind.name] = self
        return kind

    def __getstate__(self) -> dict[str, Any]:
        """Another process has to learn of its type anew."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _fingerprint(value: Any, seen: set[Any]) -> bytes:
    """Of what Numba compiles in: a kernel's code, and the kernels and constants that it names."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, tuple):
        return b"(%b)" % b",".join(_fingerprint(each, seen) for each in value)
    if isinstance(value, CodeType):
        return value.co_code + _fingerprint((value.co_consts, value.co_names), seen)
    if not isinstance(value, Dispatcher):
        return repr(value).encode() if isinstance(value, int | float | str | np.number) else b"?"
    function = value.py_func
    if function in seen:
        return function.__qualname__.encode()
    seen.add(function)
    names = function.__code__.co_names
    named = [function.__globals__.get(name) for name in names]
    named += [vars(v).get(name) for v in named if isinstance(v, ModuleType) for name in names]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return _fingerprint((function.__code__, *named, *enclosed), seen)


class _RulesType(types.Opaque):
    """It carries no data: the attributes are resolved while a kernel is compiled."""


_by_name: dict[str, StateRules] = {}
register_model(_RulesType)(models.OpaqueModel)
unbox(_RulesType)(lambda kind, value, boxing: NativeValue(boxing.context.get_dummy_value()))


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _RulesType

    def generic_resolve(self, kind: _RulesType, name: str) -> Any:
        value = getattr(_by_name[kind.name], name)
        return types.int64 if isinstance(value, int) else types.Dispatcher(value)


@lower_getattr_generic(_RulesType)
def _lower_attribute(context: Any, builder: Any, kind: _RulesType, _: Any, name: str) -> Any:
    value = getattr(_by_name[kind.name], name)
    is_number = isinstance(value, int)
    return context.get_constant(types.int64, value) if is_number else context.get_dummy_value()
