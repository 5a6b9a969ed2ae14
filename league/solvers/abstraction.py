"""Card abstraction for Leduc: a smaller game in which some hands cannot be told apart."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from league.solvers.sequence_form import Profile, SequenceForm, payoff_matrix
from league.solvers.walk import DecisionPoints
from league_envs._util.arrays import Array
from league_envs._util.errors import InputError
from league_envs.games.leduc import Leduc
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


def bucket_cards(game: object, form: SequenceForm, buckets: str) -> Abstraction:
    """Dots part the buckets, as in JQ.K. The board adds only whether the hand has paired."""
    if not isinstance(game, Leduc):
        raise InputError(f"card abstraction is for leduc, not {form.spec}; leave it out")
    ranks, groups = "".join(card[0] for card in game.cards[::2]), buckets.upper().strip().split(".")
    if sorted("".join(groups)) != sorted(ranks):
        raise InputError(
            f"the abstraction '{buckets}' must hold each of {ranks} once, with dots between "
            f"buckets, as in {ranks[:-1]}.{ranks[-1]}"
        )
    bucket = {rank: group for group in groups for rank in group}

    def rename(name: str) -> str:
        rank, moves = name[0], name[2:]
        return bucket[rank] + re.sub(r"/(.)[sh]", lambda m: f"/{m[1] == rank}", moves)

    return merge_states(form, rename)
