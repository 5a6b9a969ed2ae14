"""Constraints in terms of information states and actions, and their YAML or JSON file."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from scipy import sparse

from league.solvers.constrained.constraints import Constraints, ConvexConstraints, LinearConstraints
from league.solvers.io.documents import read_document
from league.solvers.io.strategy_file import SequenceIndex
from league.solvers.sequence_form.form import SequenceForm
from league_base.errors import InputError
from league_base.settings import Settings

VERSION = 1
MAX_MEGABYTES = 64
MAX_RULES = 100_000

Weights = dict[tuple[int, int], float]  # by player and sequence
Number = Annotated[float, Field(ge=-1e12, le=1e12)]
OneOrMore = Annotated[list[str], BeforeValidator(lambda x: x if isinstance(x, list) else [x])]


class Rule(Settings):
    """A bound on a weighted sum of sequences, or on how often states `at` answer with `play`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = ""
    terms: dict[str, dict[str, Number]] = Field(default_factory=dict)
    at: OneOrMore = Field(default_factory=list)
    play: OneOrMore = Field(default_factory=list)
    at_least: Number | None = None
    at_most: Number | None = None
    equals: Number | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.terms) == bool(self.at) or bool(self.at) != bool(self.play):
            raise ValueError("give either 'terms', or both 'at' and 'play'")
        if not all(self.terms.values()):
            raise ValueError("each information state in 'terms' needs an action and its weight")
        if (self.at_least, self.at_most, self.equals) == (None, None, None):
            raise ValueError("give 'at_least', 'at_most' or 'equals'")
        return self

    def rows(self, index: SequenceIndex) -> list[tuple[Weights, float]]:
        """Each row says that its weighted sum of sequences is at most its limit."""
        rows = []
        sides = [(-1, self.at_least), (1, self.at_most), (-1, self.equals), (1, self.equals)]
        for sign, bound in sides:
            if bound is not None:
                weights = self._weights(index, bound)
                # One step size then suits every multiplier, whatever units the terms are in.
                scale = sign / (max(map(abs, weights.values())) or 1.0)
                limit = scale * bound if self.terms else 0.0
                rows.append(({key: scale * weight for key, weight in weights.items()}, limit))
        return rows

    def _weights(self, index: SequenceIndex, share: float) -> Weights:
        weights: Weights = {}
        for state, actions in self.terms.items():
            weights |= {index.find(state, action): weight for action, weight in actions.items()}
        for state in self.at:
            weights |= {index.find(state, action): -share for action in index.actions(state)}
            weights |= {index.find(state, action): 1 - share for action in self.play}
        return weights


def read_rules(path: Path) -> list[Any]:
    document = read_document(path, "constraints", VERSION, MAX_MEGABYTES)
    rules = document.get("constraints")
    if set(document) != {"constraints"} or not isinstance(rules, list) or not rules:
        raise InputError(
            f"{path} should hold one key, 'constraints', with a list of entries such as "
            "{at: Ks, play: r, at_least: 0.9}"
        )
    if len(rules) > MAX_RULES:
        raise InputError(
            f"{path} has {len(rules):,} constraints, which is past the limit of {MAX_RULES:,}; "
            "pass so many from Python"
        )
    return rules


class ConvexRule(Settings):
    """function(x) ≤ 0, for x the probabilities of the sequences `of`. From Python only."""

    name: str = ""
    of: list[tuple[str, str]] = Field(min_length=1)
    function: Callable[[Any], tuple[float, Any]]


def build_constraints(form: SequenceForm, rules: Sequence[Mapping[str, Any]]) -> Constraints:
    """Raises an InputError if no strategy meets the linear ones."""
    index, players, rows, functions = SequenceIndex(form), set(), [], []
    for number, values in enumerate(rules, start=1):
        try:
            if isinstance(values, Mapping) and "function" in values:
                rule = ConvexRule.parse(values)
                found = [index.find(*names) for names in rule.of]
                functions.append(([sequence for _, sequence in found], rule.function))
            else:
                rows += Rule.parse(values).rows(index)
                found = list(rows[-1][0])
        except InputError as error:
            raise InputError(f"constraint {number}: {error}") from None
        players |= {player for player, _ in found}
    if len(players) != 1:
        raise InputError("the constraints name information states of both players; keep to one")
    player = players.pop()
    matrix = sparse.dok_array((len(rows), form.trees[player].size))
    for row, (weights, _) in enumerate(rows):
        for (_, sequence), weight in weights.items():
            matrix[row, sequence] = weight
    linear = LinearConstraints(player, matrix.tocsr(), np.array([limit for _, limit in rows]))
    if rows:
        linear.require_feasible(form.trees[player])
    return ConvexConstraints(linear, functions) if functions else linear
