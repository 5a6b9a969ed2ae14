"""Several networks as one evaluator. They may differ in body and in size."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from league.nets.all_heads import AllHeads, Opinions
from league.search.gtcfr import evaluator as gtcfr
from league.search.mcts.evaluator import Evaluation, Evaluator
from league_base.arrays import Array, Doubles, Floats, Ints, States

_PART, _WIDTH, _OWN = range(
    3
)  # An embedding says whose it is and how wide, and then is that part's.


class Part(NamedTuple):
    evaluator: Evaluator
    heads: AllHeads
    members: int


def places(sizes: Sequence[int]) -> tuple[Ints, Ints]:
    """[M] each member's part, and its number there."""
    parts = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return parts, np.concatenate([np.arange(size, dtype=np.int32) for size in sizes])


class JoinedEvaluator(AllHeads):
    def __init__(self, parts: Sequence[Part], has_draws: bool) -> None:
        self._parts, self._has_draws = parts, has_draws
        self._part_of, self._number = places([part.members for part in parts])

    def __call__(self, states: States, legal: Ints, members: Ints) -> Evaluation:
        shapes = legal.shape, len(states), (len(states), 2)
        whole, owners = (
            Evaluation(*(np.zeros(s, np.float32) for s in shapes)),
            self._part_of[members],
        )
        for part in np.unique(owners):
            rows = np.flatnonzero(owners == part)
            own = self._parts[part].evaluator(
                states[rows], legal[rows], self._number[members[rows]]
            )
            for into, field in zip(whole, own, strict=True):
                into[rows] = field
        return whole

    def opinions(self, states: States, members: Ints) -> Opinions:
        owners, shape = self._part_of[members], (len(states), len(members))
        found = {
            part: self._parts[part].heads.opinions(states, self._number[members[owners == part]])
            for part in np.unique(owners).tolist()
        }
        widest = max(own.embeddings.shape[2] for own in found.values())
        shapes = shape, (*shape, int(self._has_draws)), (*shape, _OWN + widest)
        values, draw_logits, embeddings = (np.zeros(each, np.float32) for each in shapes)
        for part, own in found.items():
            columns, width = owners == part, own.embeddings.shape[2]
            values[:, columns], embeddings[:, columns, :_OWN] = own.values, (part, width)
            embeddings[:, columns, _OWN : _OWN + width] = own.embeddings
            if self._has_draws:
                draw_logits[:, columns] = own.draw_logits[:, :, :1]
        return Opinions(values, draw_logits, embeddings)

    def policies(self, states: States, legal: Ints, embeddings: Floats) -> Floats:
        logits = np.zeros((*embeddings.shape[:2], legal.shape[1]), np.float32)
        owners = embeddings[:1, :, _PART].astype(int).ravel()
        for part in np.unique(owners):
            own = embeddings[:, owners == part]
            own = own[:, :, _OWN : _OWN + int(own[0, 0, _WIDTH])]
            found = self._parts[part].heads.policies(states, legal, own)[:, :, : legal.shape[1]]
            logits[:, owners == part, : found.shape[2]] = found
        return logits


class JoinedCounterfactuals:
    """The same for GT-CFR: each query goes to its member's network."""

    def __init__(self, evaluators: Sequence[Any], sizes: Sequence[int]) -> None:
        self._evaluators = evaluators
        self._part_of, self._number = places(sizes)

    def evs(self, queries: gtcfr.Queries) -> Doubles:
        return self._ask([evaluator.evs for evaluator in self._evaluators], queries)

    def logits(self, queries: gtcfr.Queries) -> Floats:
        return self._ask([evaluator.logits for evaluator in self._evaluators], queries)

    def _ask(
        self, methods: list[Callable[[gtcfr.Queries], Array]], queries: gtcfr.Queries
    ) -> Array:
        owners = self._part_of[queries.members]
        local, answers = queries._replace(members=self._number[queries.members]), []
        for part in np.unique(owners).tolist() or [0]:
            answers.append(methods[part](gtcfr.Queries(*(f[owners == part] for f in local))))
        return np.concatenate(answers)[owners.argsort(kind="stable").argsort()]
