"""The whole team as one evaluator."""

import numpy as np

from league.nets.all_heads import AllHeads
from league.nets.mixture import Mixture, log_mixture, weigh_opinions
from league.search.mcts.evaluator import CompiledRounds, StagedEvaluator, Valuation
from league_base.arrays import Floats, Ints, States


class Blend(StagedEvaluator):
    """A mixture, unlike a mean of logits, tries any move that one member believes in."""

    def __init__(self, heads: AllHeads, mixture: Mixture) -> None:
        self._heads, self._mixture = heads, mixture
        self._members = np.arange(mixture.value.shape[1], dtype=np.int32)

    def value(self, states: States, latents: Ints) -> Valuation:
        values, _, embeddings = self._heads.opinions(states, self._members)
        return Valuation(*weigh_opinions(values, embeddings, self._mixture))

    def logits(self, states: States, legal: Ints, embedding: Floats) -> Floats:
        embeddings = embedding[:, 1:].reshape(len(embedding), len(self._mixture.proposers), -1)
        logits = np.ascontiguousarray(self._heads.policies(states, legal, embeddings))
        return log_mixture(logits, legal, embedding[:, 0], self._mixture.policy)

    def compiled_rounds(self) -> CompiledRounds | None:
        return self._heads.compiled_team_rounds(self._mixture)
