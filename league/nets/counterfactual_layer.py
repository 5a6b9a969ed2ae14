"""One layer of the counterfactual network, skipping the inputs that are zero."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from league_envs.arrays import Array, Floats, Ints
from league_envs.jit import kernel

LANES = 64  # Every width is padded to a multiple of this.


def padded(array: Array, axes: int) -> Floats:
    """With its last `axes` padded, and on a cache line's boundary, which halves the loads."""
    shape = *array.shape[:-axes], *(-(-size // LANES) * LANES for size in array.shape[-axes:])
    room = np.zeros(int(np.prod(shape)) + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    aligned = room[start : start + len(room) - 16].reshape(shape)
    aligned[tuple(map(slice, array.shape))] = array
    return aligned


@kernel
def apply_layer(
    units: Floats, members: Ints, matrices: Floats, biases: Floats, floor: float
) -> Floats:
    """max(floor, bias + units · matrix) for each row, with its member's network and bias."""
    networks, inputs, width = matrices.shape
    out, per_network = np.empty((len(units), width), np.float32), len(biases) // networks
    for lane in range(0, width, LANES):  # Outermost, so that its weights stay in the cache.
        for b in range(len(units)):
            network = members[b] // per_network if networks > 1 else 0
            at = b * width + lane, members[b] * width + lane, network * inputs * width + lane
            arrays = out, biases, matrices, units
            _sum_lanes(arrays, (at[0], at[1], at[2], b * inputs), inputs, width, np.float32(floor))
    return out


@intrinsic
def _sum_lanes(typing: Any, arrays: Any, offsets: Any, inputs: Any, width: Any, floor: Any) -> Any:
    """LANES outputs of one row, summed in registers. Numba's own loops would sum in memory."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        tables, starts = (cgutils.unpack_tuple(builder, value) for value in values[:2])
        out, bias, matrix, units = (
            builder.gep(context.make_array(kind)(context, builder, table).data, [start])
            for kind, table, start in zip(arrays, tables, starts, strict=True)
        )
        count, stride, least = values[2:]
        total = cgutils.alloca_once_value(builder, _load(builder, bias))
        with cgutils.for_range_slice(builder, count.type(0), count, count.type(LANES)) as (at, _):
            block = builder.gep(units, [at])
            rows = builder.gep(matrix, [builder.mul(at, stride)])
            _add_active_rows(builder, total, block, rows, stride)
        sums, least = builder.load(total), _splat(builder, least)
        result = builder.select(builder.fcmp_ordered("<", sums, least), least, sums)
        builder.store(result, builder.bitcast(out, result.type.as_pointer()), align=4)

    return types.void(arrays, offsets, types.int64, types.int64, floor), generate


def _add_active_rows(builder: Any, total: Any, block: Any, rows: Any, stride: Any) -> None:
    """Walks the set bits of a mask of the LANES inputs that are not zero."""
    sizes, bits = _load(builder, block), ir.IntType(LANES)
    is_active = builder.fcmp_unordered("!=", sizes, sizes.type(None))
    left = cgutils.alloca_once_value(builder, builder.bitcast(is_active, bits))
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    mask = builder.load(left)
    builder.cbranch(builder.icmp_unsigned("!=", mask, bits(0)), body, end)
    builder.position_at_end(body)
    unit = builder.cttz(mask, cgutils.true_bit)
    size = _splat(builder, builder.load(builder.gep(block, [unit])))
    row = _load(builder, builder.gep(rows, [builder.mul(unit, stride)]))
    term = builder.fmul(size, row, flags=["contract"])
    builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
    builder.store(builder.and_(mask, builder.sub(mask, bits(1))), left)
    builder.branch(test)
    builder.position_at_end(end)


def _load(builder: Any, pointer: Any) -> Any:
    vector = ir.VectorType(ir.FloatType(), LANES)
    return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)


def _splat(builder: Any, number: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(ir.FloatType(), LANES)(None), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))
