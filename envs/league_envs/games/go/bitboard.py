"""A set of points as one wide machine integer, for use inside kernels.

Numba has no integers past 64 bits but LLVM has, so a whole board lives in registers and takes
`& | ~ << >> ==` like a Python int. Point (row, column) is bit (row + 1) · stride + column + 1,
which leaves a border of unused bits. There are two widths, and a kernel compiles once for each.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from league_base.jit import kernel
from league_base.simd import in_every_lane, vector_at

Bits = Any  # A bitboard, which exists only in compiled code.
STRIDE_OF_WORDS = {2: 11, 7: 20}
ROW_BYTES = 32

# For functions that only kernels call: no Python wrapper, and no reference counts on arrays.
inner = kernel(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


class _Bitboard(types.Type):
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"Bitboard{64 * words}")


@register_model(_Bitboard)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, board: _Bitboard) -> None:
        super().__init__(manager, board, ir.IntType(64 * board.words))


def _define(function: Any, operands: tuple[Any, ...], emit: Any, result: Any = None) -> None:
    """Give `function` a meaning for bitboards. It returns a bitboard unless `result` is given."""

    def accepted(*given: Any) -> Any:
        return (result or given[0]) if all(map(isinstance, given, operands)) else None

    typer = (lambda a: accepted(a)) if len(operands) == 1 else (lambda a, b: accepted(a, b))
    type_callable(function)(lambda context: typer)
    lower_builtin(function, *operands)(lambda context, ll, signature, values: emit(ll, *values))


_ONE, _TWO, _SHIFT = (_Bitboard,), (_Bitboard, _Bitboard), (_Bitboard, types.Integer)
_WORD = ir.IntType(64)
for _function in (operator.and_, operator.iand):
    _define(_function, _TWO, lambda ll, a, b: ll.and_(a, b))
for _function in (operator.or_, operator.ior):
    _define(_function, _TWO, lambda ll, a, b: ll.or_(a, b))
_define(operator.invert, _ONE, lambda ll, a: ll.not_(a))
_define(operator.lshift, _SHIFT, lambda ll, a, n: ll.shl(a, ll.zext(n, a.type)))
_define(operator.rshift, _SHIFT, lambda ll, a, n: ll.lshr(a, ll.zext(n, a.type)))
_define(operator.eq, _TWO, lambda ll, a, b: ll.icmp_unsigned("==", a, b), types.boolean)
_define(bool, _ONE, lambda ll, a: ll.icmp_unsigned("!=", a, a.type(0)), types.boolean)
_define(operator.not_, _ONE, lambda ll, a: ll.icmp_unsigned("==", a, a.type(0)), types.boolean)


def _operation(signature: Any, emit: Any) -> Any:
    return signature, lambda context, ll, signature, values: emit(ll, *values)


def _address(context: Any, ll: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[1])(context, ll, values[1])
    return ll.bitcast(ll.gep(array.data, [values[2]]), values[0].type.as_pointer())


@intrinsic
def from_words(typing: Any, words: Any) -> Any:
    """The bitboard in a tuple of words, whose length selects the width."""

    def emit(ll: Any, packed: Any) -> Any:
        wide = ir.IntType(64 * len(words))
        total = wide(0)
        for index, word in enumerate(cgutils.unpack_tuple(ll, packed)):
            total = ll.or_(total, ll.shl(ll.zext(word, wide), wide(64 * index)))
        return total

    return _operation(_Bitboard(len(words))(words), emit)


@intrinsic
def load(typing: Any, like: Any, row: Any, at: Any) -> Any:
    """The bitboard that starts at `row[at]`."""
    return like(like, row, types.intp), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def store(typing: Any, points: Any, row: Any, at: Any) -> Any:
    def emit(context: Any, ll: Any, signature: Any, values: Any) -> None:
        ll.store(values[0], _address(context, ll, signature, values), align=8)

    return types.none(points, row, types.intp), emit


@intrinsic
def width(typing: Any, like: Any) -> Any:
    """The words in a bitboard."""
    return _operation(types.intp(like), lambda ll, _: _WORD(like.words))


@intrinsic
def stride(typing: Any, like: Any) -> Any:
    return _operation(types.intp(like), lambda ll, _: _WORD(STRIDE_OF_WORDS[like.words]))


@intrinsic
def nothing(typing: Any, like: Any) -> Any:
    return _operation(like(like), lambda ll, a: a.type(0))


@intrinsic
def single(typing: Any, like: Any, bit: Any) -> Any:
    return _operation(
        like(like, types.intp), lambda ll, a, n: ll.shl(a.type(1), ll.zext(n, a.type))
    )


@intrinsic
def count(typing: Any, points: Any) -> Any:
    return _operation(types.intp(points), lambda ll, a: ll.trunc(ll.ctpop(a), _WORD))


@intrinsic
def first(typing: Any, points: Any) -> Any:
    """The lowest point alone."""
    return _operation(points(points), lambda ll, a: ll.and_(a, ll.neg(a)))


@intrinsic
def rest(typing: Any, points: Any) -> Any:
    """All but the lowest point."""
    return _operation(points(points), lambda ll, a: ll.and_(a, ll.sub(a, a.type(1))))


@intrinsic
def first_bit(typing: Any, points: Any) -> Any:
    """The number of the lowest bit, of which there must be one."""
    return _operation(
        types.uint64(points), lambda ll, a: ll.trunc(ll.cttz(a, cgutils.true_bit), _WORD)
    )


@intrinsic
def low_word(typing: Any, points: Any) -> Any:
    return _operation(types.uint64(points), lambda ll, a: ll.trunc(a, _WORD))


@intrinsic
def paint(typing: Any, field: Any, points: Any, value: Any) -> Any:
    """field[bit] |= value for all the points at once. `field` has a byte for each bit."""

    def emit(context: Any, ll: Any, signature: Any, values: Any) -> None:
        bits, data = 64 * points.words, context.make_array(field)(context, ll, values[0]).data
        painted = in_every_lane(ll, ll.trunc(values[2], ir.IntType(8)), bits)
        is_in = ll.bitcast(values[1], ir.VectorType(ir.IntType(1), bits))
        place, added = ll.bitcast(data, painted.type.as_pointer()), painted.type(None)
        ll.store(ll.or_(ll.load(place, align=1), ll.select(is_in, painted, added)), place, align=1)

    return types.none(field, points, types.intp), emit


@intrinsic
def copy_row(typing: Any, source: Any, start: Any, into: Any, at: Any) -> Any:
    """ROW_BYTES of them, which is more than a row of any board."""

    def emit(context: Any, ll: Any, signature: Any, values: Any) -> None:
        row = ll.load(vector_at(context, ll, source, values[0], values[1], ROW_BYTES), align=1)
        ll.store(row, vector_at(context, ll, into, values[2], values[3], ROW_BYTES), align=1)

    return types.none(source, types.intp, into, types.intp), emit


@inner
def around(points: Bits) -> Bits:
    """Every neighbour of the points, border bits included."""
    return points << 1 | points >> 1 | points << stride(points) | points >> stride(points)


@inner
def twice_around(points: Bits) -> Bits:
    """Whatever has two or more of the points as neighbours."""
    east, west = points << 1, points >> 1
    north, south = points << stride(points), points >> stride(points)
    return east & west | north & south | (east | west) & (north | south)


@inner
def thrice_around(points: Bits) -> tuple[Bits, Bits]:
    """Whatever has three or more of the points as neighbours, and whatever has four."""
    east, west = points << 1, points >> 1
    north, south = points << stride(points), points >> stride(points)
    across, along = east & west, north & south
    return across & (north | south) | along & (east | west), across & along


@inner
def diagonal_to(points: Bits) -> Bits:
    beside = points << 1 | points >> 1
    return beside << stride(points) | beside >> stride(points)


@inner
def flood(seeds: Bits, within: Bits) -> Bits:
    """The seeds, and all of `within` that is connected to them."""
    while True:
        # Two steps to a test, since a mispredicted branch costs more than a step.
        grown = seeds | around(seeds) & within
        seeds = grown | around(grown) & within
        if seeds == grown:
            return seeds


@inner
def fingerprint(black: Bits, white: Bits) -> Any:
    """A 64-bit hash of a board, by the SplitMix64 finaliser."""
    mixed = np.uint64(0x9E3779B97F4A7C15)
    for stones in (black, white):
        for word in range(width(stones)):
            mixed ^= low_word(stones >> 64 * word)
            mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            mixed ^= mixed >> np.uint64(31)
    return np.int64(mixed)
