"""Where a module runs for search: arrays go in and arrays come out, each with a row for a query."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from league.nets.weights import Weights
from league_envs._util.arrays import Array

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
