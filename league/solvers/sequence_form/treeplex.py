"""One player's strategy space, as flows through its decision points.

Axes: J decision points (information states), Q sequences. Sequence 0 is the empty one. A
*behaviour* [Q] gives each action's probability at its decision point; a *flow* [Q] gives the
probability of playing the whole sequence. Both hold 1 at index 0.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from league_base.arrays import Doubles
from league_base.jit import kernel

Indices = NDArray[np.uint32]  # Unsigned, so that Numba emits no test for negative indices.


class Treeplex(NamedTuple):
    """Decision points come after their parents. In a tree each has one parent, of weight 1."""

    first: Indices  # [J + 1] point j owns sequences first[j]:first[j + 1]
    first_parent: Indices  # [J + 1] and the entries first_parent[j]:first_parent[j + 1] below
    parent: Indices  # a sequence that leads to the point
    weight: Doubles  # the probability that it does

    @classmethod
    def of_tree(cls, widths: ArrayLike, parents: ArrayLike) -> Self:
        parent = np.asarray(parents, dtype=np.uint32)
        entries = np.arange(len(parent) + 1, dtype=np.uint32)
        return cls(_first_sequences(widths), entries, parent, np.ones(len(parent)))

    @classmethod
    def of_flows(cls, widths: ArrayLike, arrivals: sparse.csr_array) -> Self:
        """`arrivals` [J, Q] is the probability that each sequence leads to each point."""
        first_parent, parent = arrivals.indptr.astype(np.uint32), arrivals.indices.astype(np.uint32)
        return cls(_first_sequences(widths), first_parent, parent, arrivals.data.astype(np.float64))

    @property
    def size(self) -> int:
        return int(self.first[-1])

    @property
    def widths(self) -> NDArray[np.int64]:
        """[J] how many actions each point has."""
        return np.diff(self.first).astype(np.int64)

    @property
    def points(self) -> NDArray[np.int64]:
        """[Q - 1] the decision point of each sequence after the empty one."""
        return np.repeat(np.arange(len(self.first) - 1), self.widths)

    def totals(self, values: Doubles) -> Doubles:
        """[Q] the sum of `values` over each sequence's decision point."""
        points = self.points
        return np.append(values[0], np.bincount(points, values[1:])[points])

    def uniform(self) -> Doubles:
        return 1 / self.totals(np.ones(self.size))

    def behaviour(self, weights: Doubles) -> Doubles:
        """Play in proportion to `weights`, such as a flow, and uniformly where they are all 0."""
        weights = np.maximum(weights, 0.0)
        totals = self.totals(weights)
        return np.divide(weights, totals, out=self.uniform(), where=totals > 0)

    def flow(self, behaviour: Doubles) -> Doubles:
        flow = np.ones(self.size)
        send_flow(self, np.array(behaviour, dtype=np.float64), flow)
        return flow

    def best_response(self, gradient: Doubles) -> tuple[float, Doubles]:
        """The greatest value of gradient · flow, and a pure behaviour that earns it."""
        values, behaviour = np.array(gradient, dtype=np.float64), np.zeros(self.size)
        _respond(self, values, behaviour)
        return float(values[0]), behaviour

    def conservation(self) -> sparse.csr_array:
        """[J + 1, Q] the matrix E for which flows are the x ≥ 0 with E x = (1, 0, ..., 0)."""
        rows = np.append(0, self.points + 1)
        shape = (len(self.first), self.size)
        leaving = sparse.csr_array((np.ones(self.size), (rows, np.arange(self.size))), shape)
        arriving = sparse.csr_array(
            (self.weight, self.parent, np.append(0, self.first_parent)), shape
        )
        return leaving - arriving


def _first_sequences(widths: ArrayLike) -> Indices:
    return np.cumsum(np.append(1, widths)).astype(np.uint32)


@kernel
def send_flow(tree: Treeplex, behaviour: Doubles, flow: Doubles) -> None:
    first, first_parent, parent, weight = tree
    for j in range(len(first) - 1):
        arriving = 0.0
        for k in range(first_parent[j], first_parent[j + 1]):
            arriving += weight[k] * flow[parent[k]]
        for s in range(first[j], first[j + 1]):
            flow[s] = arriving * behaviour[s]


@kernel
def _respond(tree: Treeplex, values: Doubles, behaviour: Doubles) -> None:
    first, first_parent, parent, weight = tree
    behaviour[0] = 1.0
    for j in range(len(first) - 2, -1, -1):
        best = np.int64(first[j])
        for s in range(first[j], first[j + 1]):
            if values[s] > values[best]:
                best = np.int64(s)
        behaviour[best] = 1.0
        for k in range(first_parent[j], first_parent[j + 1]):
            values[parent[k]] += weight[k] * values[best]
