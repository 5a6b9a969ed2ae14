"""Regression CFR (Waugh, Morrill, Bagnell and Bowling 2015): play on regrets that a model predicts.

As in the paper, the targets and the average strategy are exact; only the policy model is small.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from league.solvers.cfr.solver import CFR, update
from league.solvers.sequence_form.form import SequenceForm
from league_base.arrays import Array, Doubles
from league_base.errors import InputError

Features = Callable[[str, str], Sequence[float]]  # of an information state and an action


class Regressor(Protocol):
    """As in scikit-learn. It is fitted afresh on every iteration."""

    def fit(self, features: Array, targets: Doubles, /) -> Any: ...

    def predict(self, features: Array, /) -> Array: ...


class RegressionCFR(CFR):
    def __init__(self, form: SequenceForm, features: Sequence[Array], regressor: Regressor) -> None:
        """`features` is [Q - 1, any] for each player, who gets its own copy of `regressor`."""
        super().__init__(form, "cfr")
        self.features, self.regressors = features, [copy.deepcopy(regressor) for _ in range(2)]

    def run(self, count: int) -> None:
        for t in range(self.iterations + 1, self.iterations + count + 1):
            for player, (tree, own) in enumerate(zip(self.form.trees, self.tables, strict=True)):
                gradient = self.form.matrices[player] @ self.tables[1 - player].flow
                update(tree, own, gradient, self.discount, t)
                if tree.size > 1:
                    own.behaviour[:] = tree.behaviour(np.append(1.0, self._predict(player)))
                    own.flow[:] = tree.flow(own.behaviour)
        self.iterations += count

    def _predict(self, player: int) -> Doubles:
        regrets, regressor = self.tables[player].regret[1:], self.regressors[player]
        scale = np.abs(regrets).max() or 1.0  # Regret matching ignores scale; regressors do not.
        regressor.fit(self.features[player], regrets / scale)
        predicted = np.ravel(regressor.predict(self.features[player]))
        if predicted.shape != regrets.shape or not np.isfinite(predicted).all():
            raise InputError("the regressor must predict one finite number for each row")
        return predicted


def regression_tree(leaves: int | None) -> Regressor:
    """A best-first tree. With no limit on its leaves it is exact."""
    from sklearn.tree import DecisionTreeRegressor

    return DecisionTreeRegressor(max_leaf_nodes=leaves, random_state=0)


def feature_rows(form: SequenceForm, player: int, features: Features | None) -> Array:
    """By default, a sequence's place in the game."""
    if features:
        points = form.names[player]
        return np.array([features(name, action) for name, actions in points for action in actions])
    tree = form.trees[player]
    position = np.arange(1, tree.size) - tree.first[tree.points]
    parent = tree.parent[tree.first_parent[tree.points]]
    columns = [tree.points, position, tree.widths[tree.points] - position, parent]
    return np.stack(columns, axis=1).astype(np.float32)
