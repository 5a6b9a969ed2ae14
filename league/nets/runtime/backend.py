"""Where a module runs for search: arrays go in and arrays come out, each with a row for a query."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from league.nets.weights import Weights
from league_base.arrays import Array

if TYPE_CHECKING:
    from torch import Tensor, nn

Columns = dict[str, Array]
Tensors = dict[str, "Tensor"]
ModuleFactory = Callable[[], "nn.Module"]


class Backend(Protocol):
    def load(self, weights: Weights) -> None:
        """In place: whatever was compiled or recorded for the module stays."""

    def submit(self, inputs: Columns) -> Any:
        """Start on a batch, and return a ticket for `collect`."""

    def collect(self, ticket: Any) -> Columns:
        """The module's outputs by name, as float32. The caller may overwrite them."""


class Server(Protocol):
    """Another process that holds the module."""

    def backend(self) -> Backend: ...


def by_network(backends: Sequence[Backend], members: int, asked: Array, inputs: Columns) -> Columns:
    """The outputs for `inputs`, where member i of the nth backend is `asked` for as n · M + i."""
    networks, own = np.divmod(asked.astype(np.int32), members)
    groups = [(b, np.flatnonzero(networks == number)) for number, b in enumerate(backends)]
    tickets = [
        (backend, rows, backend.submit({n: c[rows] for n, c in (inputs | {"member": own}).items()}))
        for backend, rows in groups
        if len(rows)
    ]
    outputs: Columns = {}
    for backend, rows, ticket in tickets:
        for name, column in backend.collect(ticket).items():
            if name not in outputs:
                outputs[name] = np.empty((len(asked), *column.shape[1:]), column.dtype)
            outputs[name][rows] = column
    return outputs
