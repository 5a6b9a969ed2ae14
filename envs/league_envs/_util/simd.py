"""A vector of 64 numbers that Numba keeps in registers.

LLVM's own vectoriser stores a running total to memory after every row. With an explicit vector the
total never leaves the registers, on any instruction set.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 64
_FAST = ("contract", "reassoc", "nsz")
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(16), LANES)


class _Lanes(types.Type):
    def __init__(self, is_float: bool) -> None:
        self.is_float = is_float
        super().__init__(f"Lanes({'float32' if is_float else 'int16'})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _FLOATS if kind.is_float else _INTS)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(_FLOATS, None), number, ir.IntType(32)(0))
    lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    return builder.shuffle_vector(first, first, lane_zero)


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options
    )


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """From a float32 or int16 array, at a flat index."""
    is_float = array.dtype == types.float32

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *arguments), align=2)

    return _Lanes(is_float)(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, lanes), generate


@intrinsic
def whole_zeros(_: Any) -> Any:
    return _Lanes(False)(), lambda *_: ir.Constant(_INTS, None)


@intrinsic
def add_whole(_: Any, left: Any, right: Any) -> Any:
    """A sum that is out of range stops at the limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.sadd.sat.v64i16", _INTS, *arguments)

    return left(left, right), generate


@intrinsic
def add_scaled(_: Any, total: Any, scale: Any, lanes: Any) -> Any:
    """total + scale · lanes, in float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addend = arguments[2] if lanes.is_float else builder.sitofp(arguments[2], _FLOATS)
        product = builder.fmul(_spread(builder, arguments[1]), addend, flags=_FAST)
        return builder.fadd(arguments[0], product, flags=_FAST)

    return total(total, types.float32, lanes), generate


@intrinsic
def relu(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = ir.Constant(_FLOATS, None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[0], zeros)

    return lanes(lanes), generate


@intrinsic
def positive_bits(_: Any, lanes: Any) -> Any:
    """Bit i is set if lane i is above 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", arguments[0], ir.Constant(_FLOATS, None))
        return builder.bitcast(is_positive, ir.IntType(LANES))

    return types.int64(lanes), generate


@intrinsic
def dot(_: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zero, products = ir.FloatType()(0), builder.fmul(*arguments, flags=_FAST)
        name = "llvm.vector.reduce.fadd.v64f32"
        return _call(builder, name, zero.type, zero, products, fastmath=_FAST)

    return types.float32(left, right), generate
