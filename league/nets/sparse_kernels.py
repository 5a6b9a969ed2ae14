"""The forward and backward passes of the sparse network's two sparse layers, for training."""

import numpy as np

from league_envs._util.arrays import Floats, Ints, Whole
from league_envs._util.jit import kernel
from league_envs.core.game import PAD

# Unsigned indices spare Numba its test for negative ones, which would stop loops from vectorising.
_U = np.uint64
_FAST = {"contract", "reassoc", "nsz", "arcp", "nnan", "ninf"}


@kernel(inline="always")
def _add_rows(total: Floats, table: Floats, rows: Ints) -> None:
    """Four rows a pass: the running total is loaded and stored a quarter as often."""
    at, width = 0, _U(len(total))
    while at + 3 < len(rows) and rows[at + 3] != PAD:
        a, b, c, d = _U(rows[at]), _U(rows[at + 1]), _U(rows[at + 2]), _U(rows[at + 3])
        for unit in range(width):
            total[unit] += (table[a, unit] + table[b, unit]) + (table[c, unit] + table[d, unit])
        at += 4
    while at < len(rows) and rows[at] != PAD:
        a = _U(rows[at])
        for unit in range(width):
            total[unit] += table[a, unit]
        at += 1


@kernel(inline="always")
def _dot_row(hidden: Floats, table: Floats, row: Whole) -> np.float32:
    total = np.float32(0)
    for unit in range(_U(len(hidden))):
        total += hidden[unit] * table[_U(row), unit]
    return total


@kernel(fastmath=_FAST)
def move_logits(hidden: Floats, table: Floats, bias: Floats, moves: Ints, legal: Ints) -> Floats:
    """[B, L] each legal move's logit: the sum over its patterns of hidden · row + bias."""
    logits = np.zeros(legal.shape, np.float32)
    # Moves of one position share many patterns, so each product is made once and remembered.
    products, made_for = np.empty(len(table), np.float32), np.full(len(table), -1, np.int32)
    for row in range(_U(len(legal))):
        own = hidden[row]
        for slot in range(_U(legal.shape[1])):
            if legal[row, slot] == PAD:
                break
            logit = np.float32(0)
            for at in range(_U(moves.shape[2])):
                if moves[row, slot, at] == PAD:
                    break
                pattern = _U(moves[row, slot, at])
                if made_for[pattern] != np.int32(row):
                    made_for[pattern] = row
                    products[pattern] = _dot_row(own, table, pattern) + bias[pattern]
                logit += products[pattern]
            logits[row, slot] = logit
    return logits


@kernel(fastmath=_FAST)
def sum_rows(table: Floats, patterns: Ints) -> Floats:
    totals = np.zeros((len(patterns), table.shape[1]), np.float32)
    for row in range(len(patterns)):
        _add_rows(totals[row], table, patterns[row])
    return totals


@kernel(fastmath=_FAST)
def sum_rows_backward(gradient: Floats, patterns: Ints, table_gradient: Floats) -> None:
    for row in range(_U(len(patterns))):
        for at in range(_U(patterns.shape[1])):
            if patterns[row, at] == PAD:
                break
            pattern = _U(patterns[row, at])
            for unit in range(_U(gradient.shape[1])):
                table_gradient[pattern, unit] += gradient[row, unit]


@kernel(fastmath=_FAST)
def move_logits_backward(
    gradient: Floats, hidden: Floats, table: Floats, moves: Ints, legal: Ints
) -> tuple[Floats, Floats, Floats]:
    """The gradients of the hidden layer, the table and the biases."""
    of_hidden, of_table = np.zeros_like(hidden), np.zeros_like(table)
    of_bias = np.zeros(len(table), np.float32)
    for row in range(_U(len(legal))):
        for slot in range(_U(legal.shape[1])):
            if legal[row, slot] == PAD:
                break
            slope = gradient[row, slot]
            for at in range(_U(moves.shape[2])):
                if moves[row, slot, at] == PAD:
                    break
                pattern = _U(moves[row, slot, at])
                of_bias[pattern] += slope
                for unit in range(_U(hidden.shape[1])):
                    of_hidden[row, unit] += slope * table[pattern, unit]
                    of_table[pattern, unit] += slope * hidden[row, unit]
    return of_hidden, of_table, of_bias
