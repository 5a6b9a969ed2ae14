"""Whole rows of 16-bit numbers as single values, which LLVM fits to any instruction set."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from league_base.simd import Vector, call, in_every_lane, vector_at

ONE = 255  # An activation of 1.
MOST_WEIGHT = (1 << 15) // ONE  # In a head, so that its product with an activation fits 16 bits.
KEYS_AT_ONCE = 16
_I16, _I32 = ir.IntType(16), ir.IntType(32)


def _row(context: Any, builder: Any, kind: Any, table: Any, row: Any, width: int) -> Any:
    return vector_at(context, builder, kind, table, builder.mul(row, row.type(width)), width)


def _lanes(builder: Any, vector: Any, lanes: range) -> Any:
    chosen = ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, chosen)


@intrinsic
def load_row(_: Any, table: Any, row: Any) -> Any:
    """`table` is a field of a record, so that its width is known."""
    width = table.shape[-1]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, table, values[0], values[1], width), align=2)

    return Vector(False, width)(table, types.intp), generate


@intrinsic
def store_row(_: Any, table: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _row(context, builder, table, values[0], values[1], vector.width)
        builder.store(values[2], place, align=2)

    return types.void(table, types.intp, vector), generate


@intrinsic
def add_row(_: Any, total: Any, table: Any, row: Any, sign: Any) -> Any:
    """total + sign · table[row]. It wraps round, so the order of the terms never matters."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _row(context, builder, table, values[1], values[2], total.width)
        signs = in_every_lane(builder, builder.trunc(values[3], _I16), total.width)
        return builder.add(values[0], builder.mul(builder.load(place, align=2), signs))

    return total(total, table, types.intp, types.intp), generate


@intrinsic
def weighted_squares(_: Any, sums: Any, weights: Any, row: Any) -> Any:
    """Σ clip(sums, 0, ONE)² · weights[row]."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _row(context, builder, weights, values[1], values[2], sums.width)
        whole, wide = builder.load(place, align=2), ir.VectorType(_I32, 32)
        total = ir.Constant(ir.VectorType(_I32, 16), None)
        for start in range(0, sums.width, 32):  # In this form it becomes one multiply-and-add.
            active, weight = (
                _lanes(builder, v, range(start, start + 32)) for v in (values[0], whole)
            )
            for name, limit in ("smax", 0), ("smin", ONE):
                limits = ir.Constant(active.type, [limit] * 32)
                active = call(builder, f"llvm.{name}.v32i16", active.type, active, limits)
            factors = builder.mul(active, weight), active
            products = builder.mul(*(builder.sext(factor, wide) for factor in factors))
            pairs = (_lanes(builder, products, range(first, 32, 2)) for first in (0, 1))
            total = builder.add(total, builder.add(*pairs))
        return builder.sext(
            call(builder, "llvm.vector.reduce.add.v16i32", _I32, total), ir.IntType(64)
        )

    return types.int64(sums, weights, types.intp), generate


@intrinsic
def largest_below(_: Any, keys: Any, start: Any, count: Any, ceiling: Any) -> Any:
    """Among KEYS_AT_ONCE int32 keys from `start`, and before `count`; 0 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        some = builder.load(
            vector_at(context, builder, keys, values[0], values[1], KEYS_AT_ONCE), align=4
        )
        left, top = (
            in_every_lane(builder, builder.trunc(number, _I32), KEYS_AT_ONCE)
            for number in (builder.sub(values[2], values[1]), values[3])
        )
        is_used = builder.icmp_signed("<", ir.Constant(some.type, list(range(KEYS_AT_ONCE))), left)
        is_kept = builder.and_(is_used, builder.icmp_signed("<", some, top))
        kept = builder.select(is_kept, some, ir.Constant(some.type, None))
        largest = call(builder, "llvm.vector.reduce.smax.v16i32", _I32, kept)
        return builder.sext(largest, ir.IntType(64))

    return types.int64(keys, types.intp, types.intp, types.intp), generate


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = builder.bitcast(
            vector_at(context, builder, array, values[0], values[1], 1), cgutils.voidptr_t
        )
        call(builder, "llvm.prefetch.p0", ir.VoidType(), place, _I32(0), _I32(3), _I32(1))

    return types.void(array, types.intp), generate
