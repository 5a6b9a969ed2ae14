"""The sequence form of any game that offers the history protocol."""

from array import array

import numpy as np

from league.solvers.sequence_form.form import Names, SequenceForm, payoff_matrix
from league.solvers.sequence_form.treeplex import Treeplex
from league_base.errors import InputError
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.tabular.histories import HistoryGame, Node


class DecisionPoints:
    """One player's information states, numbered as they are met."""

    def __init__(self, spec: str) -> None:
        self.spec = spec
        self.names: Names = []
        self.parents: list[int] = []
        self.size = 1
        self._known: dict[str, tuple[int, int]] = {}

    def enter(self, node: Node, parent: int) -> tuple[int, int]:
        """The node's decision point, which follows sequence `parent`, and its first sequence."""
        if node.information not in self._known:
            self._known[node.information] = len(self.names), self.size
            self.names.append((node.information, node.actions))
            self.parents.append(parent)
            self.size += len(node.actions)
        point, first = self._known[node.information]
        if self.parents[point] != parent or self.names[point][1] != node.actions:
            raise InputError(
                f"{self.spec} has imperfect recall: at {node.information!r}, player "
                f"{node.player + 1} forgets something that it knew or did. CFR and the sequence "
                "form have no guarantee there; split that information state"
            )
        return point, first

    def tree(self) -> Treeplex:
        return Treeplex.of_tree([len(actions) for _, actions in self.names], self.parents)


def walk(game: HistoryGame) -> SequenceForm:
    points = DecisionPoints(game.spec), DecisionPoints(game.spec)
    rows, columns, payoffs = array("i"), array("i"), array("d")
    stack = [(game.root(), 1.0, (0, 0))]
    while stack:
        history, chance, sequences = stack.pop()
        node = game.node(history)
        if node.player == TERMINAL:
            rows.append(sequences[0])
            columns.append(sequences[1])
            payoffs.append(chance * node.payoff)
        elif node.player == CHANCE:
            for index, probability in reversed(list(enumerate(node.probabilities))):
                stack.append((game.child(history, index), chance * probability, sequences))
        else:
            _, first = points[node.player].enter(node, sequences[node.player])
            for index in reversed(range(len(node.actions))):
                played = first + index
                after = (sequences[0], played) if node.player else (played, sequences[1])
                stack.append((game.child(history, index), chance, after))
    trees = points[0].tree(), points[1].tree()
    payoff = payoff_matrix(trees, np.array(rows), np.array(columns), np.array(payoffs))
    names = points[0].names, points[1].names
    return SequenceForm(game.spec, trees, payoff, names.__getitem__, game.digest)
