"""What purification gains on random 4×4 zero-sum games, by the support of their equilibrium.

The row player solves the top-left 3×3 game, then meets the full game's equilibrium column player.
"""

import argparse
from itertools import combinations

import numpy as np

from league.solvers.purification import threshold_behaviour
from league.solvers.sequence_form.treeplex import Treeplex


def equilibria(games):
    """Both players' strategies in each of [B, n, n] games, by trying each pair of supports."""
    count, size, _ = games.shape
    rows, columns, unsolved = np.zeros((count, size)), np.zeros((count, size)), np.arange(count)
    for width in range(1, size + 1):
        for own in map(list, combinations(range(size), width)):
            for other in map(list, combinations(range(size), width)):
                payoffs = games[unsolved] + 2  # A positive value lets each side be x / Σx.
                inverse = np.linalg.inv(payoffs[:, own][:, :, other])
                x, y = np.zeros((2, len(unsolved), size))
                x[:, own], y[:, other] = inverse.sum(axis=1), inverse.sum(axis=2)
                holds = (x >= 0) & (np.einsum("br,brc->bc", x, payoffs) >= 1 - 1e-9)
                holds &= (y >= 0) & (np.einsum("brc,bc->br", payoffs, y) <= 1 + 1e-9)
                found = holds.all(axis=1)
                rows[unsolved[found]], columns[unsolved[found]] = x[found], y[found]
                unsolved = unsolved[~found]
    return rows / rows.sum(axis=1, keepdims=True), columns / columns.sum(axis=1, keepdims=True)


def gains(count, seed=0, floors=(np.inf,)):
    """Each floor's paired gains [B], and the full games' equilibria. Infinity purifies."""
    games = np.random.default_rng(seed).uniform(-1, 1, (count, 4, 4))
    rows, columns = equilibria(games)
    raw, payoffs = equilibria(games[:, :3, :3])[0], np.einsum("brc,bc->br", games[:, :3], columns)
    choices = Treeplex.of_tree(np.full(count, 3), np.zeros(count))
    rounded = [threshold_behaviour(choices, np.append(1.0, raw), floor)[1:] for floor in floors]
    return [((r.reshape(-1, 3) - raw) * payoffs).sum(axis=1) for r in rounded], rows, columns


def interval(values):
    return f"{values.mean():+.4f} ± {values.std() / np.sqrt(len(values)):.4f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400_000)
    floors = (np.inf, 0.05, 0.15, 0.25)
    (gain, *others), rows, columns = gains(parser.parse_args().games, floors=floors)
    print(f"Purification gains {interval(gain)} (one standard error)")
    print(f"Better in {np.mean(gain > 1e-9):.1%} of games, worse in {np.mean(gain < -1e-9):.1%}")
    for floor, other in zip(floors[1:], others, strict=True):
        print(f"A threshold of {floor} gains {interval(other)}")
    row, column, support = rows[:, 3] > 0, columns[:, 3] > 0, (rows > 0).sum(axis=1)
    uses = {
        "neither": ~row & ~column,
        "row 4 only": row & ~column,
        "column 4 only": ~row & column,
        "both": row & column,
    }
    print("support" + "".join(f"{name:>20}" for name in uses))
    for size in range(1, 5):
        cells = [gain[used & (support == size)] for used in uses.values()]
        print(f"{size:7}" + "".join(f"{interval(c) if len(c) else '':>20}" for c in cells))


if __name__ == "__main__":
    main()
