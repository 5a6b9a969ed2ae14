"""Sixteen float32 numbers as one vector, and the operations that only a spot needs.

Numba vectorises only long plain loops, and a spot's inner loops are short or scattered. Places
count elements from the start of a C-contiguous array. Nothing checks them.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from league_base.simd import Vector, in_every_lane, store, vector_at

__all__ = ["LANES", "if_above", "load", "spread", "store", "transpose"]

LANES = 16
_FLOATS = Vector(True, LANES)


def _element(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [place])


def _vector(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    assert kind.dtype == types.float32 and kind.layout == "C"
    return vector_at(context, builder, kind, array, place, LANES)


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), picks)
    return builder.shuffle_vector(first, second, mask)


@intrinsic
def load(typing: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_vector(context, builder, array, *given), align=4)

    return _FLOATS(array, types.int64), generate


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return in_every_lane(builder, given[0], LANES)

    return _FLOATS(types.float32), generate


@intrinsic
def if_above(typing: Any, vector: Any, bar: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if vector > bar else otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *given[:2]), *given[2:])

    return _FLOATS(*[_FLOATS] * 4), generate


@intrinsic
def transpose(
    typing: Any, source: Any, rows: Any, shift: Any, target: Any, columns: Any, offset: Any
) -> Any:
    """`target[columns[j] + offset + i] = source[rows[i] + shift + j]`, for i and j below 16."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        def places(first: int) -> list[Any]:
            (kind, starts_kind), (array, starts, by) = signature.args[first:][:2], given[first:][:3]
            lanes = map(by.type, range(LANES))
            found = (_element(context, builder, starts_kind, starts, lane) for lane in lanes)
            moved = (builder.add(builder.load(start), by) for start in found)
            return [_vector(context, builder, kind, array, place) for place in moved]

        block = [builder.load(place, align=4) for place in places(0)]
        for bit in (1, 2, 4, 8):  # Each round swaps one bit of the row's number with the lane's.
            low = [n + (LANES - bit) * bool(n & bit) for n in range(LANES)]
            for row in (n for n in range(LANES) if not n & bit):
                pair = block[row], block[row + bit]
                block[row] = _shuffle(builder, *pair, low)
                block[row + bit] = _shuffle(builder, *pair, [n + bit for n in low])
        for vector, place in zip(block, places(3), strict=True):
            builder.store(vector, place, align=4)

    return types.void(source, rows, types.int64, target, columns, types.int64), generate
