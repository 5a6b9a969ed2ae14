"""What search asks of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from league_base.arrays import Floats, Ints, States
from league_envs.core.game import CHANCE, PAD, Game


class Evaluation(NamedTuple):
    logits: Floats  # [B, L]; search overwrites them.
    values: Floats  # [B] for the side to move, in [-1, 1]
    intrinsic_values: Floats  # [B, 2] the member's return if it is to move, and if it is not


# (states, legal, latents). Rows with no legal move are terminal, and their outputs are ignored.
Evaluator = Callable[[States, Ints, Ints], Evaluation]


class Appraisal(NamedTuple):
    values: Floats  # [B] as in an Evaluation
    intrinsic_values: Floats  # [B, 2]
    weights: Floats  # [B] how much each value counts; 1 is usual.
    memo: Floats  # [B, any] what `logits` needs of this pass. Search keeps it with the node.


class StagedEvaluator(ABC):
    """An evaluator that gives the policy apart, later. Most leaves are never visited again."""

    @abstractmethod
    def appraise(self, states: States, latents: Ints) -> Appraisal:
        """Outputs for terminal and chance states are ignored."""

    @abstractmethod
    def logits(self, states: States, legal: Ints, memo: Floats) -> Floats:
        """[B, L]"""

    def __call__(self, states: States, legal: Ints, latents: Ints) -> Evaluation:
        values, intrinsic_values, _, memo = self.appraise(states, latents)
        return Evaluation(self.logits(states, legal, memo), values, intrinsic_values)


def first_values(game: Game, evaluator: Evaluator, states: States, latents: Ints) -> Floats:
    """[B] player 0's, with no search: the payoff, the network's value, or a mean over chance."""
    if isinstance(evaluator, StagedEvaluator):
        own = evaluator.appraise(states, latents).values
    else:
        own = evaluator(states, game.legal(states), latents).values
    players = game.player(states)
    values = np.where(players < 0, game.payoff(states) / game.max_payoff, (1 - 2 * players) * own)
    if len(rolled := np.flatnonzero(players == CHANCE)):
        legal = game.legal(states[rolled])
        rows, slots = np.nonzero(legal != PAD)
        children = game.step(states[rolled[rows]], legal[rows, slots])
        later = first_values(game, evaluator, children, latents[rolled[rows]])
        values[rolled] = np.bincount(rows, later * game.chance(states[rolled])[rows, slots])
    return values.astype(np.float32)
