"""What a policy-and-value network offers: an encoding, a torch module, and perhaps kernels."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from league.nets.config import NetworkConfig
from league.nets.conv.planes import encode_planes
from league.nets.runtime.backend import Backend, Columns
from league.nets.weights import Weights
from league.search.mcts.evaluator import Evaluation
from league_base.arrays import Ints, States
from league_envs.core.game import Game

if TYPE_CHECKING:
    from torch import nn


class Network(ABC):
    """It holds no weights, and imports torch only in `module`."""

    searches_on_gpu = True  # Whether a GPU evaluates it faster than a worker's core does.
    has_shared_pass = True  # Whether all members' heads read one pass through the body.

    def __init__(self, game: Game, config: NetworkConfig, members: int) -> None:
        self.game, self.config, self.members = game, config, members

    def encode(self, states: States, legal: Ints) -> Columns:
        """Compact inputs, with a row for each state. By default, the game's dense features."""
        return encode_planes(self.game, states)

    @abstractmethod
    def module(self) -> "nn.Module":
        """Untrained, on the CPU. `forward(inputs, all_heads=False)` returns a `Prediction`.

        `inputs` has the encoded columns as tensors, with `legal` [B, W] and `member` [B]. On a GPU
        the pass is recorded as a CUDA graph, so no shape in it may depend on a tensor's values.
        """

    def activation_bytes(self) -> int:
        """At least what a training step holds for each sample and pass."""
        return 0

    def numba_evaluator(self, weights: Weights) -> "NetworkEvaluator | None":
        """The same function without torch, for search on a CPU."""
        return None


class TrunkNetwork(Network):
    """The short way to a network of one's own. Each member gets a head on the trunk."""

    @abstractmethod
    def trunk(self) -> "nn.Module":
        """From the game's dense features [B, *observation_shape] to [B, ...] of any size."""

    def module(self) -> "nn.Module":
        from league.nets.conv.headed import HeadedModule

        return HeadedModule(self.trunk(), self.game, self.config, self.members)


class NetworkEvaluator(ABC):
    """Search calls it. Between `submit` and `collect`, a caller is free to do other work."""

    @abstractmethod
    def load(self, weights: Weights) -> None:
        """Use these weights from now on."""

    @abstractmethod
    def submit(self, states: States, legal: Ints, members: Ints) -> Any:
        """Returns a ticket for `collect`."""

    @abstractmethod
    def collect(self, ticket: Any) -> Evaluation: ...

    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        return self.collect(self.submit(states, legal, members))


class NumbaEvaluator(NetworkEvaluator):
    """It answers at once, so its ticket is the answer."""

    @abstractmethod
    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation: ...

    def submit(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        return self(states, legal, members)

    def collect(self, ticket: Evaluation) -> Evaluation:
        return ticket


class ModuleEvaluator(NetworkEvaluator):
    """It encodes here, and its backend runs the module: in this process, or in a server."""

    def __init__(self, network: Network, backend: Backend) -> None:
        self._network, self._backend = network, backend

    def load(self, weights: Weights) -> None:
        self._backend.load(weights)

    def submit(self, states: States, legal: Ints, members: Ints) -> Any:
        inputs = self._network.encode(states, legal) | {"legal": legal, "member": members}
        return self._backend.submit(inputs)

    def collect(self, ticket: Any) -> Evaluation:
        outputs = self._backend.collect(ticket)
        return Evaluation(outputs["logits"], outputs["values"], outputs["intrinsic_values"])
