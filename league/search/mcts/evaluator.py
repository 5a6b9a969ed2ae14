"""What search asks of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from league.search.mcts.rounds import Growth
from league_base.arrays import Floats, Ints, States
from league_envs.core.game import Game


class Evaluation(NamedTuple):
    logits: Floats  # [B, L]; search overwrites them.
    values: Floats  # [B] for the side to move, in [-1, 1]
    intrinsic_values: Floats  # [B, 2] the member's return if it is to move, and if it is not


# (states, legal, latents). Rows with no legal move are terminal, and their outputs are ignored.
Evaluator = Callable[[States, Ints, Ints], Evaluation]


class Valuation(NamedTuple):
    values: Floats  # [B] as in an Evaluation
    intrinsic_values: Floats  # [B, 2]
    weights: Floats  # [B] how much each value counts; 1 is usual.
    embedding: Floats  # [B, any] what `logits` needs of this pass. Search keeps it with the node.


# Returns the nodes and the edges in use, and whether the trees have spent their budgets.
CompiledRounds = Callable[[Growth], tuple[int, int, bool]]


class StagedEvaluator(ABC):
    """An evaluator that gives the policy apart, later. Most leaves are never visited again."""

    @abstractmethod
    def value(self, states: States, latents: Ints) -> Valuation:
        """Outputs for terminal and chance states are ignored."""

    @abstractmethod
    def logits(self, states: States, legal: Ints, embedding: Floats) -> Floats:
        """[B, L]"""

    def compiled_rounds(self) -> CompiledRounds | None:
        """Whole rounds in one kernel, if this network and its game are both compiled."""
        return None

    def __call__(self, states: States, legal: Ints, latents: Ints) -> Evaluation:
        values, intrinsic_values, _, embedding = self.value(states, latents)
        return Evaluation(self.logits(states, legal, embedding), values, intrinsic_values)


def values_of(game: Game, evaluator: Evaluator, states: States, latents: Ints) -> Floats:
    """[B] for the side to move, without the policy if that can be left out."""
    if isinstance(evaluator, StagedEvaluator):
        return evaluator.value(states, latents).values
    return evaluator(states, game.legal(states), latents).values
