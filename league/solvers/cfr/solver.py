"""Counterfactual regret minimisation on the sequence form, with alternating updates.

CFR (Zinkevich et al. 2007), CFR+ (Tammelin 2014), DCFR (Brown and Sandholm 2019), PCFR+ (Farina,
Kroer and Sandholm 2021) and PDCFR+ (Xu et al. 2024) differ only in a `Discount`.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from league.solvers.sequence_form.form import Profile, SequenceForm
from league.solvers.sequence_form.treeplex import Indices, Treeplex, send_flow
from league.solvers.solver import copy_into
from league_base.arrays import Array, Doubles
from league_base.jit import kernel


class Discount(NamedTuple):
    positive: float = np.inf  # α: positive regrets shrink by t^α / (t^α + 1)
    negative: float = 1.0  # the share of a negative regret that is kept
    average: float = 0.0  # γ: iteration t has weight t^γ
    prediction: float = 0.0  # how much of the latest regret is expected to come again


VARIANTS = {
    "cfr": Discount(),
    "cfr+": Discount(negative=0.0, average=1.0),
    "dcfr": Discount(positive=1.5, negative=0.5, average=2.0),
    "pcfr+": Discount(negative=0.0, average=2.0, prediction=1.0),
    "pdcfr+": Discount(positive=2.3, negative=0.0, average=5.0, prediction=1.0),
}


class Tables(NamedTuple):
    """One player's running state. All are [Q]."""

    regret: Doubles
    behaviour: Doubles
    flow: Doubles
    average: Doubles  # of the flows, unnormalised

    @classmethod
    def start(cls, tree: Treeplex) -> Self:
        uniform = tree.uniform()
        return cls(np.zeros(tree.size), uniform, tree.flow(uniform), np.zeros(tree.size))


class _Rows(NamedTuple):
    first: Indices
    column: Indices
    entry: Doubles

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Self:
        first, column = (np.asarray(a, dtype=np.int32) for a in (matrix.indptr, matrix.indices))
        return cls(first.view(np.uint32), column.view(np.uint32), matrix.data)


class CFR:
    def __init__(self, form: SequenceForm, variant: str = "dcfr") -> None:
        self.form, self.discount, self.iterations = form, VARIANTS[variant], 0
        self.tables = tuple(map(Tables.start, form.trees))
        self._rows = tuple(map(_Rows.of, form.matrices))

    @property
    def gradients(self) -> int:
        """Products with the payoff matrix so far."""
        return 2 * self.iterations

    def run(self, count: int) -> None:
        _iterate(self.form.trees, self._rows, self.tables, self.discount, self.iterations, count)
        self.iterations += count

    def profile(self) -> Profile:
        return [tree.behaviour(self.tables[p].average) for p, tree in enumerate(self.form.trees)]

    def state(self) -> dict[str, Array]:
        return {
            f"{name}{player}": array
            for player, tables in enumerate(self.tables)
            for name, array in tables._asdict().items()
        }

    def restore(self, state: dict[str, Array]) -> None:
        copy_into(self.state(), state)


@kernel
def _iterate(
    trees: tuple[Treeplex, ...],
    rows: tuple[_Rows, ...],
    tables: tuple[Tables, ...],
    discount: Discount,
    done: int,
    count: int,
) -> None:
    values = np.empty(max(len(tables[0].flow), len(tables[1].flow)))
    for t in range(done + 1, done + count + 1):
        for player in range(2):
            _multiply(rows[player], tables[1 - player].flow, values)
            update(trees[player], tables[player], values, discount, t)


@kernel
def _multiply(rows: _Rows, flow: Doubles, product: Doubles) -> None:
    first, column, entry = rows
    for s in range(len(first) - 1):
        total = 0.0
        for k in range(first[s], first[s + 1]):
            total += entry[k] * flow[column[k]]
        product[s] = total


@kernel
def update(tree: Treeplex, tables: Tables, values: Doubles, discount: Discount, t: int) -> None:
    """Iteration `t` for one player. `values` comes in as its gradient, and is used up."""
    first, first_parent, parent, weight = tree
    regret, behaviour, flow, average = tables
    fade = ((t - 1) / t) ** discount.average
    for s in range(len(flow)):
        average[s] = fade * average[s] + flow[s]
    keep = 1.0 if discount.positive == np.inf else 1 / (1 + float(t) ** -discount.positive)
    for j in range(len(first) - 2, -1, -1):
        value = 0.0
        for s in range(first[j], first[j + 1]):
            value += behaviour[s] * values[s]
        for k in range(first_parent[j], first_parent[j + 1]):
            values[parent[k]] += weight[k] * value
        total = 0.0
        for s in range(first[j], first[j + 1]):
            latest = values[s] - value
            summed = regret[s] + latest
            regret[s] = summed * (keep if summed > 0 else discount.negative)
            behaviour[s] = max(regret[s] + discount.prediction * latest, 0.0)
            total += behaviour[s]
        for s in range(first[j], first[j + 1]):
            behaviour[s] = behaviour[s] / total if total > 0 else 1 / (first[j + 1] - first[j])
    send_flow(tree, behaviour, flow)
