"""Vectors of numbers that Numba keeps in registers: 64 at a time, unless a kernel asks for fewer.

LLVM's own vectoriser stores a running total to memory after every row. With an explicit vector the
total never leaves the registers, on any instruction set.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 64
_FAST = ("contract", "reassoc", "nsz")
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(16), LANES)


class Vector(types.Type):
    """Of float32 or int16. Vectors of floats have +, -, * and /, lane by lane."""

    def __init__(self, is_float: bool, width: int = LANES) -> None:
        self.is_float, self.width = is_float, width
        super().__init__(f"Vector({'float32' if is_float else 'int16'}, {width})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.FloatType() if self.is_float else ir.IntType(16), self.width)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(
        lambda _: lambda a, b: a if isinstance(a, Vector) and a.is_float and a == b else None
    )
    lower_builtin(operation, Vector, Vector)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=["contract"])
    )


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def vector_at(
    context: Any, builder: Any, kind: Any, array: Any, at: Any, width: int = LANES
) -> Any:
    """A pointer to the vector at a flat index."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def in_every_lane(builder: Any, number: Any, width: int = LANES) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, width), None)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
    return builder.shuffle_vector(first, first, lane_zero)


def call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options
    )


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """From a float32 or int16 array, at a flat index."""
    is_float = array.dtype == types.float32

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(vector_at(context, builder, array, *arguments), align=2)

    return Vector(is_float)(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = vector_at(context, builder, array, arguments[0], arguments[1], vector.width)
        builder.store(arguments[2], place, align=4)

    return types.void(array, types.intp, vector), generate


@intrinsic
def whole_zeros(_: Any) -> Any:
    return Vector(False)(), lambda *_: ir.Constant(_INTS, None)


@intrinsic
def add_whole(_: Any, left: Any, right: Any) -> Any:
    """A sum that is out of range stops at the limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call(builder, "llvm.sadd.sat.v64i16", _INTS, *arguments)

    return left(left, right), generate


@intrinsic
def count_above(_: Any, counts: Any, vector: Any, bar: Any) -> Any:
    """`counts`, with 1 more in each lane where `vector` is above the int16 `bar`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_above = builder.icmp_signed(">", arguments[1], in_every_lane(builder, arguments[2]))
        return builder.add(arguments[0], builder.zext(is_above, _INTS))

    return counts(counts, vector, types.int16), generate


@intrinsic
def add_scaled(_: Any, total: Any, scale: Any, vector: Any) -> Any:
    """total + scale · vector, in float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addend = arguments[2] if vector.is_float else builder.sitofp(arguments[2], _FLOATS)
        product = builder.fmul(in_every_lane(builder, arguments[1]), addend, flags=_FAST)
        return builder.fadd(arguments[0], product, flags=_FAST)

    return total(total, types.float32, vector), generate


@intrinsic
def relu(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = ir.Constant(_FLOATS, None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[0], zeros)

    return vector(vector), generate


@intrinsic
def positive_bits(_: Any, vector: Any) -> Any:
    """Bit i is set if lane i is above 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", arguments[0], ir.Constant(_FLOATS, None))
        return builder.bitcast(is_positive, ir.IntType(LANES))

    return types.int64(vector), generate


@intrinsic
def dot(_: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zero, products = ir.FloatType()(0), builder.fmul(*arguments, flags=_FAST)
        name = "llvm.vector.reduce.fadd.v64f32"
        return call(builder, name, zero.type, zero, products, fastmath=_FAST)

    return types.float32(left, right), generate


@intrinsic
def zeros(_: Any) -> Any:
    return Vector(True)(), lambda *_: ir.Constant(_FLOATS, None)


@intrinsic
def lane_sum(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zero, name = ir.FloatType()(0), "llvm.vector.reduce.fadd.v64f32"
        return call(builder, name, zero.type, zero, *arguments, fastmath=_FAST)

    return types.float32(vector), generate


def _below_one(builder: Any, vector: Any, otherwise: float) -> Any:
    """Lanes below 0 become 0, and those from 1 up become `otherwise`."""
    zero, one, other = (ir.Constant(_FLOATS, [x] * LANES) for x in (0.0, 1.0, otherwise))
    raised = builder.select(builder.fcmp_ordered(">", vector, zero), vector, zero)
    return builder.select(builder.fcmp_ordered("<", raised, one), raised, other)


@intrinsic
def clip(_: Any, vector: Any) -> Any:
    """To between 0 and 1."""
    return vector(vector), lambda _, builder, __, values: _below_one(builder, values[0], 1.0)


@intrinsic
def within(_: Any, vector: Any) -> Any:
    """The lanes that are between 0 and 1, and 0 in the others."""
    return vector(vector), lambda _, builder, __, values: _below_one(builder, values[0], 0.0)
