"""The excessive gap technique with a dilated entropy (Kroer, Waugh, Kılınç-Karzan, Sandholm 2020).

The tuning is the practical one: the least smoothing μ that starts well, a step for the player
whose μ is larger, and a step size that halves whenever the gap condition would break.
"""

import numpy as np

from league.solvers.sequence_form.form import Profile, SequenceForm
from league.solvers.sequence_form.treeplex import Treeplex
from league.solvers.solver import copy_into
from league_base.arrays import Array, Doubles
from league_base.jit import kernel

FIRST_SMOOTHING = 1e-6  # of the largest entry of the payoff matrix
LEAST_SMOOTHING = 1e-200


class EGT:
    """An iteration is one step, taken or rejected, and costs three gradients."""

    def __init__(self, form: SequenceForm) -> None:
        self.form, self.iterations = form, 0
        self._weights = [self.weigh(tree) for tree in form.trees]
        self._step = np.array([0.5])
        self._start_gradients = 0
        smoothing = FIRST_SMOOTHING * (np.abs(form.payoff.data).max(initial=0) or 1.0)
        against_uniform = form.gradient(1, form.uniform())
        while True:
            second = self._respond(1, against_uniform, smoothing)
            gradient = form.matrices[0] @ second
            first = self._respond(0, gradient, smoothing)
            self._flows, self._gradients = [first, second], [gradient, form.matrices[1] @ first]
            self._smoothing = np.full(2, smoothing)
            self._start_gradients += 2
            if self._has_excessive_gap(self._gradients, self._smoothing):
                break
            smoothing *= 2

    @staticmethod
    def weigh(tree: Treeplex) -> Doubles:
        """[J] the weight of each decision point's entropy."""
        return _entropy_weights(tree)

    @property
    def gradients(self) -> int:
        """Products with the payoff matrix so far, the search for μ included."""
        return 1 + self._start_gradients + 3 * self.iterations

    def run(self, count: int) -> None:
        for _ in range(count):
            if not self._try_step(int(self._smoothing.argmax()), float(self._step[0])):
                self._step /= 2
        self.iterations += count

    def _try_step(self, player: int, step: float) -> bool:
        def blend(old: Doubles, new: Doubles) -> Doubles:
            return (1 - step) * old + step * new

        other, matrices = 1 - player, self.form.matrices
        gradients, smoothing = list(self._gradients), self._smoothing.copy()
        probe = self._respond(player, gradients[player], smoothing[player])
        faced = blend(gradients[other], matrices[other] @ probe)
        reply = self._respond(other, faced, smoothing[other])
        gradients[player] = blend(gradients[player], matrices[player] @ reply)
        smoothing[player] = max((1 - step) * smoothing[player], LEAST_SMOOTHING)
        # This equals the papers' prox step from the probe, with no log of a tiny probability.
        move = self._respond(player, gradients[player], smoothing[player])
        gradients[other] = blend(gradients[other], matrices[other] @ move)
        if not self._has_excessive_gap(gradients, smoothing):
            return False
        self._flows[player] = blend(self._flows[player], move)
        self._flows[other] = blend(self._flows[other], reply)
        self._gradients, self._smoothing = gradients, smoothing
        return True

    def _smooth(self, player: int, gradient: Doubles, smoothing: float) -> tuple[float, Doubles]:
        values, behaviour = gradient.copy(), np.ones(len(gradient))
        _soft_respond(self.form.trees[player], smoothing * self._weights[player], values, behaviour)
        return values[0], behaviour

    def _respond(self, player: int, gradient: Doubles, smoothing: float) -> Doubles:
        return self.form.trees[player].flow(self._smooth(player, gradient, smoothing)[1])

    def _has_excessive_gap(self, gradients: list[Doubles], smoothing: Doubles) -> bool:
        first, second = (self._smooth(p, gradients[p], smoothing[p])[0] for p in range(2))
        return first + second <= 1e-14 * abs(first)  # Rounding alone must not break it.

    def profile(self) -> Profile:
        return [tree.behaviour(self._flows[p]) for p, tree in enumerate(self.form.trees)]

    def state(self) -> dict[str, Array]:
        flows = {f"flow{player}": flow for player, flow in enumerate(self._flows)}
        gradients = {f"gradient{player}": g for player, g in enumerate(self._gradients)}
        return {"step": self._step, "smoothing": self._smoothing, **flows, **gradients}

    def restore(self, state: dict[str, Array]) -> None:
        copy_into(self.state(), state)


@kernel
def _entropy_weights(tree: Treeplex) -> Doubles:
    """[J] β = 2 + 2 · the largest sum of β that follows one action."""
    first, first_parent, parent, weight = tree
    weights, below = np.zeros(len(first) - 1), np.zeros(first[-1])
    for j in range(len(first) - 2, -1, -1):
        for s in range(first[j], first[j + 1]):
            weights[j] = max(weights[j], 2 + 2 * below[s])
        for k in range(first_parent[j], first_parent[j + 1]):
            below[parent[k]] += weight[k] * weights[j]
    return weights


@kernel
def _soft_respond(tree: Treeplex, heat: Doubles, values: Doubles, behaviour: Doubles) -> None:
    """The best response less an entropy penalty: a softmax at each point, from the leaves up."""
    first, first_parent, parent, weight = tree
    for j in range(len(first) - 2, -1, -1):
        best, total = -np.inf, 0.0
        for s in range(first[j], first[j + 1]):
            best = max(best, values[s])
        for s in range(first[j], first[j + 1]):
            behaviour[s] = np.exp((values[s] - best) / heat[j])
            total += behaviour[s]
        for s in range(first[j], first[j + 1]):
            behaviour[s] /= total
        value = best + heat[j] * np.log(total / (first[j + 1] - first[j]))
        for k in range(first_parent[j], first_parent[j + 1]):
            values[parent[k]] += weight[k] * value
