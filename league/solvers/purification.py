"""Purification and thresholding (Ganzfried, Sandholm and Waugh 2012)."""

import numpy as np

from league.solvers.sequence_form.form import Profile, SequenceForm
from league.solvers.sequence_form.treeplex import Treeplex
from league_base.arrays import Doubles

TIE = 1e-9


def purify(probabilities: Doubles) -> Doubles:
    """One distribution's likeliest action, uniformly among ties."""
    return threshold(probabilities, np.inf)


def threshold(probabilities: Doubles, floor: float) -> Doubles:
    """One distribution without its actions below `floor`. If none is left, it is purified."""
    choice = Treeplex.of_tree([len(probabilities)], [0])
    return threshold_behaviour(choice, np.append(1.0, probabilities), floor)[1:]


def threshold_behaviour(tree: Treeplex, behaviour: Doubles, floor: float) -> Doubles:
    """Threshold at every decision point. A floor above 1 purifies."""
    likeliest = np.maximum.reduceat(behaviour, np.append(0, tree.first[:-1]))
    likeliest = np.repeat(likeliest, np.append(1, tree.widths))
    survivors = behaviour * (behaviour >= floor)
    return tree.behaviour(np.where(likeliest >= floor, survivors, behaviour >= likeliest - TIE))


def threshold_profile(form: SequenceForm, profile: Profile, floor: float) -> Profile:
    return [threshold_behaviour(tree, profile[p], floor) for p, tree in enumerate(form.trees)]


def result_against(form: SequenceForm, profile: Profile, opponent: Profile) -> float:
    """What `profile` wins from `opponent` a game, over both seats. Equals draw, at 0."""
    return (form.value([profile[0], opponent[1]]) - form.value([opponent[0], profile[1]])) / 2
