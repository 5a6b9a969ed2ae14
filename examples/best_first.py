"""A search: best-first minimax, which always grows the line that both sides now think best.

league advise builtin:connect-four --moves 4453 --search searcher=examples/best_first.py
"""

import numpy as np

from league.plugins import Line, StepwiseSearcher


class Node:
    def __init__(self, state, value):
        self.state, self.value = state, value
        self.children = {}  # By move, the best first.


class BestFirst(StepwiseSearcher):
    """For games without chance."""

    advice_simulations = 10_000

    def think(self, state, moves, evaluate):
        game, root = self.game, Node(state, 0.0)
        us, path = game.player(state[None])[0], [root]
        while len(moves):
            states = game.step(path[-1].state[None].repeat(len(moves), axis=0), np.int32(moves))
            path[-1].children = dict(zip(moves, map(Node, states, evaluate(states)), strict=True))
            for node in reversed(path):
                sign = -1 if game.player(node.state[None])[0] == us else 1
                ranked = sorted(node.children.items(), key=lambda item: sign * item[1].value)
                node.children, node.value = dict(ranked), ranked[0][1].value
            yield [Line([m, *follow(c)[0]], c.value) for m, c in root.children.items()]
            path = follow(root)[1]
            moves = list(game.legal_moves(path[-1].state).values())


def follow(node):
    """The best moves from a node, and the nodes along them."""
    moves, nodes = [], [node]
    while nodes[-1].children:
        move, child = next(iter(nodes[-1].children.items()))
        moves.append(move)
        nodes.append(child)
    return moves, nodes
