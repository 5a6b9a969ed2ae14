"""Eight float32 numbers as one value inside a kernel, which LLVM keeps in a vector register.

Numba vectorises only long plain loops, and a spot's inner loops are short or scattered. Places
count elements from the start of a C-contiguous array. Nothing checks them.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_OPERATORS = {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub,),
    "fmul": (operator.mul,),
    "fdiv": (operator.truediv,),
}


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(operation, _Lanes, _Lanes)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=["contract"])
    )


for _instruction, _operations in _OPERATORS.items():
    for _operation in _operations:
        _define(_operation, _instruction)


def _element(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [place])


def _vector(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    assert kind.dtype == types.float32 and kind.layout == "C"
    return builder.bitcast(_element(context, builder, kind, array, place), _VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), picks)
    return builder.shuffle_vector(first, second, mask)


@intrinsic
def load(typing: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_vector(context, builder, array, *given), align=4)

    return _lanes(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, place: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[2], _vector(context, builder, array, *given[:2]), align=4)

    return types.void(array, types.int64, _lanes), generate


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), given[0], ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def if_above(typing: Any, lanes: Any, bar: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if lanes > bar else otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *given[:2]), *given[2:])

    return _lanes(*[_lanes] * 4), generate


@intrinsic
def transpose(
    typing: Any, source: Any, rows: Any, shift: Any, target: Any, columns: Any, offset: Any
) -> Any:
    """`target[columns[j] + offset + i] = source[rows[i] + shift + j]`, for i and j below 8."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        def places(first: int) -> list[Any]:
            (kind, starts_kind), (array, starts, by) = signature.args[first:][:2], given[first:][:3]
            found = (_element(context, builder, starts_kind, starts, by.type(n)) for n in range(8))
            moved = (builder.add(builder.load(start), by) for start in found)
            return [_vector(context, builder, kind, array, place) for place in moved]

        block = [builder.load(place, align=4) for place in places(0)]
        for bit in (1, 2, 4):  # Each round swaps one bit of the row's number with the lane's.
            low = [n + (LANES - bit) * bool(n & bit) for n in range(LANES)]
            for row in (n for n in range(LANES) if not n & bit):
                pair = block[row], block[row + bit]
                block[row] = _shuffle(builder, *pair, low)
                block[row + bit] = _shuffle(builder, *pair, [n + bit for n in low])
        for lanes, place in zip(block, places(3), strict=True):
            builder.store(lanes, place, align=4)

    return types.void(source, rows, types.int64, target, columns, types.int64), generate
