"""Games and outside references that the solvers' tests share."""

from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np

from league.solvers.sequence_form.build import build_form
from league_envs.core.game import CHANCE, TERMINAL
from league_envs.tabular.explicit import TreeGame
from league_envs.tabular.histories import Node
from league_envs.tabular.solvable import load_solvable

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "tests" / "fixtures" / "solvers"


@cache
def form_of(spec):
    return build_form(load_solvable(spec))


@cache
def benchmark(name):
    """The functions of a benchmark script."""
    return vars(import_module(f"benchmarks.solvers.{name}"))


def random_tree(seed, depth=5):
    """Uneven chance, turns that need not alternate, and moves that only their mover sees."""
    rng, nodes, children, plans = np.random.default_rng(seed), [], [], {}

    def grow(public, seen):
        if public not in plans:
            is_over = len(public) == depth or (len(public) > 2 and rng.random() < 0.2)
            player = TERMINAL if is_over else int(rng.choice([0, 1, CHANCE]))
            plans[public] = player, int(rng.integers(1, 4)), rng.integers(3)
        (player, width, watcher), number = plans[public], len(nodes)
        actions = list("abc"[:width])
        if player == TERMINAL:
            nodes.append(Node(TERMINAL, payoff=rng.uniform(-1, 1)))
        elif player == CHANCE:
            nodes.append(Node(CHANCE, "", actions, rng.dirichlet(np.full(width, 3)).tolist()))
        else:
            nodes.append(Node(player, f"{player}:{seen[player]}", actions))
        children.append([])
        for action in nodes[number].actions:
            views = [
                action if watcher == 2 or p == (watcher if player < 0 else player) else "?"
                for p in (0, 1)
            ]
            after = tuple(own + view for own, view in zip(seen, views, strict=True))
            children[number].append(grow(public + (action if watcher == 2 else "?"), after))
        return number

    grow("", ("", ""))
    return TreeGame(f"random tree {seed}", nodes, children)


def expected_payoff(game, table, history=None):
    """The first player's, straight from the definition."""
    history = game.root() if history is None else history
    node = game.node(history)
    if node.player == TERMINAL:
        return node.payoff
    shares = node.probabilities or [table[node.information][action] for action in node.actions]
    return sum(
        share * expected_payoff(game, table, game.child(history, index))
        for index, share in enumerate(shares)
    )
