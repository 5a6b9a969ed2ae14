"""A smaller game in which some information states cannot be told apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from league.solvers.sequence_form.form import Profile, SequenceForm, payoff_matrix
from league.solvers.sequence_form.walk import DecisionPoints
from league_base.arrays import Array
from league_envs.tabular.histories import Node


@dataclass(frozen=True, eq=False)
class Abstraction:
    form: SequenceForm
    images: list[Array]  # [Q] for each player: what each sequence of the full game becomes

    def lift(self, profile: Profile) -> Profile:
        """The abstract game's strategy, as played in the full game."""
        return [behaviour[image] for behaviour, image in zip(profile, self.images, strict=True)]


def merge_states(form: SequenceForm, rename: Callable[[str], str]) -> Abstraction:
    """Information states to which `rename` gives one name become one. Recall must stay perfect."""
    points, images = (DecisionPoints(form.spec), DecisionPoints(form.spec)), []
    for player, tree in enumerate(form.trees):
        image = [0]
        for (name, actions), parent in zip(form.names[player], tree.parent.tolist(), strict=True):
            _, first = points[player].enter(Node(player, rename(name), actions), image[parent])
            image += range(first, first + len(actions))
        images.append(np.array(image))
    trees, entries = (points[0].tree(), points[1].tree()), form.payoff.tocoo()
    payoff = payoff_matrix(trees, images[0][entries.row], images[1][entries.col], entries.data)
    return Abstraction(SequenceForm(form.spec, trees, payoff, lambda p: points[p].names), images)
