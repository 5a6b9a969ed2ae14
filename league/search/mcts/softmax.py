"""Softmax and logarithms of a position's moves, 16 at a time. The C library's take one each."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from league_base.arrays import Floats
from league_base.jit import helper
from league_base.simd import Vector, call, in_every_lane, vector_at

_LANES = 16
_SOME, _I32 = Vector(True, _LANES), ir.IntType(32)
_WHOLE = ir.VectorType(_I32, _LANES)
_LOWEST = np.float32(-1e30)
_LEAST_EXPONENT = -69.0  # e to this is about 1e-30.


@helper
def softmax(logits: Floats, count: int, sharpness: np.float32) -> None:
    """Of the first `count`, in place."""
    top, total = _LOWEST, np.float32(0)
    for at in range(0, count, _LANES):
        top = max(top, _largest(_load(logits, at, count, _LOWEST)))
    for at in range(0, count, _LANES):
        weights = _exp((_load(logits, at, count, _LOWEST) - _each(top)) * _each(sharpness))
        _store(logits, at, count, weights)
        total += _sum(weights)
    for at in range(0, count, _LANES):
        _store(logits, at, count, _load(logits, at, count, total) / _each(total))


@helper
def add_share(totals: Floats, share: np.float32, values: Floats, count: int) -> None:
    for at in range(0, count, _LANES):
        added = _each(share) * _load(values, at, count, share)
        _store(totals, at, count, _load(totals, at, count, share) + added)


@helper
def take_logarithms(values: Floats, count: int) -> None:
    """In place. They must be above 1e-38."""
    for at in range(0, count, _LANES):
        _store(values, at, count, _log(_load(values, at, count, np.float32(1))))


def _floats(number: float) -> Any:
    return ir.Constant(_SOME.llvm, [number] * _LANES)


def _ints(number: int) -> Any:
    return ir.Constant(_WHOLE, [number] * _LANES)


def _place(context: Any, builder: Any, kind: Any, values: Any) -> tuple[Any, Any, Any]:
    """The address, its alignment, and which lanes lie before the count."""
    left = in_every_lane(builder, builder.trunc(builder.sub(values[2], values[1]), _I32), _LANES)
    mask = builder.icmp_signed("<", ir.Constant(_WHOLE, list(range(_LANES))), left)
    return vector_at(context, builder, kind, values[0], values[1], _LANES), _I32(4), mask


@intrinsic
def _load(_: Any, array: Any, at: Any, count: Any, filler: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place, rest = _place(context, builder, array, values), values[3]
        name = "llvm.masked.load.v16f32.p0"
        return call(builder, name, _SOME.llvm, *place, in_every_lane(builder, rest, _LANES))

    return _SOME(array, types.intp, types.intp, types.float32), generate


@intrinsic
def _store(_: Any, array: Any, at: Any, count: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _place(context, builder, array, values)
        call(builder, "llvm.masked.store.v16f32.p0", ir.VoidType(), values[3], *place)

    return types.void(array, types.intp, types.intp, vector), generate


@intrinsic
def _each(_: Any, number: Any) -> Any:
    return _SOME(types.float32), lambda _, builder, __, one: in_every_lane(builder, one[0], _LANES)


@intrinsic
def _largest(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = "llvm.vector.reduce.fmax.v16f32"
        return call(builder, name, ir.FloatType(), *values, fastmath=("nnan", "nsz"))

    return types.float32(vector), generate


@intrinsic
def _sum(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero, name = ir.FloatType()(0), "llvm.vector.reduce.fadd.v16f32"
        return call(builder, name, zero.type, zero, *values, fastmath=("reassoc", "nsz"))

    return types.float32(vector), generate


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    total = _floats(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = call(builder, "llvm.fmuladd.v16f32", x.type, total, x, _floats(coefficient))
    return total


@intrinsic
def _exp(_: Any, vector: Any) -> Any:
    """Of numbers up to 0: a power of two, times a Taylor series for what is left."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        least = _floats(_LEAST_EXPONENT)
        x = builder.select(builder.fcmp_ordered(">", values[0], least), values[0], least)
        twos = builder.fmul(x, _floats(1 / math.log(2)))
        whole = builder.fptosi(builder.fsub(twos, _floats(0.5)), _WHOLE)
        left = builder.fsub(twos, builder.sitofp(whole, x.type))
        power = builder.bitcast(builder.shl(builder.add(whole, _ints(127)), _ints(23)), x.type)
        series = [math.log(2) ** n / math.factorial(n) for n in range(7)]
        return builder.fmul(power, _polynomial(builder, left, series))

    return vector(vector), generate


@intrinsic
def _log(_: Any, vector: Any) -> Any:
    """The exponent, plus the series of 2 artanh((m - 1) / (m + 1)) for the mantissa m."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, bits = values[0].type, builder.bitcast(values[0], _WHOLE)
        root_half = int(np.float32(0.5**0.5).view(np.int32))  # So that m is within √2 of 1.
        twos = builder.ashr(builder.sub(bits, _ints(root_half)), _ints(23))
        m = builder.bitcast(builder.sub(bits, builder.shl(twos, _ints(23))), kind)
        x = builder.fdiv(builder.fsub(m, _floats(1)), builder.fadd(m, _floats(1)))
        series = _polynomial(builder, builder.fmul(x, x), [2 / n for n in (1, 3, 5, 7)])
        whole = builder.fmul(builder.sitofp(twos, kind), _floats(math.log(2)))
        return builder.fadd(whole, builder.fmul(x, series))

    return vector(vector), generate
