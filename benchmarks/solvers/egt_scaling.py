"""The excessive gap technique against CFR+ on Leduc with 3 to 35 ranks, by gradients.

Suits never matter in Leduc, so the games are built over ranks, which makes them 8 times smaller.
"""

import argparse
import time

import numpy as np

from league.solvers.cfr.solver import CFR
from league.solvers.egt import EGT
from league.solvers.sequence_form.form import SequenceForm, payoff_matrix
from league.solvers.sequence_form.treeplex import Treeplex
from league_envs import CHANCE, TERMINAL
from league_envs.games.limit_poker import NOBODY, Betting


def leduc(ranks):
    widths, parents, sizes, entries = ([], []), ([], []), [1, 1], []
    first, second, board = np.ogrid[:ranks, :ranks, :ranks]
    deals = 2 * (2 - (first == second)) * np.maximum(2 - (board == first) - (board == second), 0)
    deals = deals / deals.sum()
    showdown = np.sign(first + ranks * (first == board) - second - ranks * (second == board))

    def walk(node, sequences):
        """`sequences` [2] are each player's last one, by [own rank, board's rank or 1]."""
        if node.player == TERMINAL:
            won = min(node.stakes) * (showdown if node.folder == NOBODY else 2 * node.folder - 1)
            cells = np.broadcast_arrays(sequences[0][:, None], sequences[1][None], deals * won)
            entries.append([cell.ravel() for cell in cells])
            return
        options, mover = node.options((2, 4), 2).values(), node.player
        if mover == CHANCE:
            walk(*options, [own.repeat(ranks, axis=1) for own in sequences])
            return
        own = sequences[mover]
        starts = sizes[mover] + len(options) * np.arange(own.size).reshape(own.shape)
        sizes[mover] += len(options) * own.size
        widths[mover].extend([len(options)] * own.size)
        parents[mover].extend(own.ravel())
        for action, after in enumerate(options):
            walk(after, [starts + action if p == mover else sequences[p] for p in range(2)])

    walk(Betting(), [np.zeros((ranks, 1), int)] * 2)
    trees = tuple(map(Treeplex.of_tree, widths, parents))
    payoff = payoff_matrix(trees, *map(np.concatenate, zip(*entries, strict=True)))
    return SequenceForm(f"leduc:ranks={ranks}", trees, payoff, lambda player: [])


class Growing(EGT):
    """As in the authors' library, a step that is taken makes the next one 1.11 times as long."""

    def _try_step(self, player, step):
        if is_taken := super()._try_step(player, step):
            self._step[0] = min(1.11 * step, 0.5)
        return is_taken


class Weights2017(EGT):
    """β = 2 + Σ 2^r (M_r − 1), where M_r is the largest ℓ1 norm within r levels below a point."""

    @staticmethod
    def weigh(tree):
        norms, weights, level = np.ones(len(tree.parent)), 2.0, 0
        while True:
            below = np.bincount(tree.parent, norms, tree.size)
            deeper, level = 1 + np.maximum.reduceat(below, tree.first[:-1].astype(int)), level + 1
            if (deeper == norms).all():
                return weights
            weights, norms = weights + (deeper > norms) * 2**level * (deeper - 1), deeper


SOLVERS = {
    "cfr+": lambda form: CFR(form, "cfr+"),
    "egt": EGT,
    "egt-growing": Growing,
    "egt-2017": Weights2017,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[3, 5, 8, 15, 35])
    parser.add_argument("--gradients", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    asked = parser.parse_args()
    print(f"{'':29}" + "".join(f"{budget:>10,}" for budget in asked.gradients) + "     value")
    for ranks in asked.ranks:
        form = leduc(ranks)
        for name in asked.solvers:
            began, solver, cells = time.process_time(), SOLVERS[name](form), []
            for budget in asked.gradients:
                solver.run((budget - solver.gradients) // (2 if name == "cfr+" else 3))
                cells.append(f"{form.exploitability(solver.profile()):10.1e}")
            print(
                f"{ranks:2} ranks {form.trees[0].size:7,} {name:12}{''.join(cells)}"
                f"{form.value(solver.profile()):10.4f}{time.process_time() - began:6.1f} s",
                flush=True,
            )
