"""Every member's opinion of the same positions, from one pass of the trunk."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from league.nets.mixture import Mixture
from league.nets.network import Network
from league.nets.runtime.backend import Backend
from league.search.mcts.evaluator import CompiledRounds, Evaluator
from league_base.arrays import Floats, Ints, States
from league_envs.core.game import Game


class Opinions(NamedTuple):
    """Of K members."""

    values: Floats  # [B, K] for the side to move
    draw_logits: Floats  # [B, K, 1], or [B, K, 0] if the network has none
    embeddings: Floats  # [B, K, any] what `policies` needs of this pass


class AllHeads(ABC):
    @abstractmethod
    def opinions(self, states: States, members: Ints) -> Opinions:
        """`members` is [K]."""

    def policies(self, states: States, legal: Ints, embeddings: Floats) -> Floats:
        """Logits [B, K, L], for any of the members whose `embeddings` these are."""
        return embeddings

    def compiled_team_rounds(self, mixture: Mixture) -> CompiledRounds | None:
        return None


class ModuleHeads(AllHeads):
    """`backend` runs the module with `all_heads`."""

    def __init__(self, network: Network, backend: Backend) -> None:
        self._network, self._backend = network, backend

    def opinions(self, states: States, members: Ints) -> Opinions:
        legal, backend = self._network.game.legal(states), self._backend
        inputs = {"legal": legal, "member": np.zeros(len(states), np.int32)}
        outputs = backend.collect(backend.submit(self._network.encode(states, legal) | inputs))
        names = "values", "extras", "logits"
        return Opinions(*(outputs[name].take(members, axis=1) for name in names))


class RepeatedHeads(AllHeads):
    """For an evaluator that knows one member at a time, and so makes a pass for each."""

    def __init__(self, game: Game, evaluator: Evaluator) -> None:
        self._game, self._evaluator = game, evaluator

    def opinions(self, states: States, members: Ints) -> Opinions:
        rows, shape = np.repeat(states, len(members), axis=0), (len(states), len(members))
        found = self._evaluator(rows, self._game.legal(rows), np.tile(members, len(states)))
        none = np.zeros((*shape, 0), np.float32)
        return Opinions(found.values.reshape(shape), none, found.logits.reshape(*shape, -1))
