"""Machine instructions on signed 64-bit integers, for kernels."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _instruction(emit: Callable[[Any, Any], Any]) -> Any:
    def typed(_context: Any, members: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, values: emit(builder, values[0])

    return intrinsic(typed)


count = _instruction(lambda builder, x: builder.ctpop(x))
lowest = _instruction(lambda builder, x: builder.cttz(x, cgutils.false_bit))
flip_ranks = _instruction(lambda builder, x: builder.bswap(x))


@intrinsic
def shift_down(_context: Any, members: Any, bits: Any) -> Any:
    """A logical shift to the right."""
    signature = types.int64(types.int64, types.int64)
    return signature, lambda _, builder, __, values: builder.lshr(*values)


@intrinsic
def mix(_context: Any, left: Any, right: Any) -> Any:
    """For hashing: the two halves of the 128-bit product, folded together."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        high = builder.trunc(builder.lshr(product, wide(64)), narrow)
        return builder.xor(high, builder.trunc(product, narrow))

    return types.int64(types.int64, types.int64), generate
